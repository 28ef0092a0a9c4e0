"""A collection's result as a page and as tables."""
