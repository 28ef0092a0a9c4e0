"""The recipe of the scorers for long texts."""
