"""Frames, labels and results, to and from files and messages."""
