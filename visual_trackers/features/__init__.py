"""Pixels in, numbers out: sampling and description of image regions."""
