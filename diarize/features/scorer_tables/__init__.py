"""The table of features that each scorer reads."""
