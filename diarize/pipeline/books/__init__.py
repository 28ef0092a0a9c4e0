"""Texts too long to be compared block by block: cut in windows, linked across the whole."""
