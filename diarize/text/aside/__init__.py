"""Finding what is openly someone else's, or no prose, and cutting it out."""
