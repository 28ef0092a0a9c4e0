"""The table of features that each scorer of the stack reads."""
