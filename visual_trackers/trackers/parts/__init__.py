"""Pieces that several trackers are built from."""
