"""Learners that know nothing of images or tracking."""
