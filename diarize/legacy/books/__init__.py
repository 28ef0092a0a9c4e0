"""Texts too long to compare block by block. They are read in windows, then linked as a whole."""
