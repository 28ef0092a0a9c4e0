"""Reading LaTeX source."""
