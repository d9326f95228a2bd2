"""Fitting the weights of `fusion` to labelled footage."""
