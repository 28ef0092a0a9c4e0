"""The recipe of the linking model."""
