"""The features of the scorers of generated text and of forum lines."""
