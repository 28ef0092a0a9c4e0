"""The network that encodes sentences, finds seams, and compares any two sets of sentences."""
