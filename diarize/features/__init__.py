"""Feature vectors for any spans of a text."""

from diarize.features.vectors import extract

__all__ = ["extract"]
