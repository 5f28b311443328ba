"""Sketches, counts and tops."""
