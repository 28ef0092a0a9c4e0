"""The recipe of the scorer for text by language models."""
