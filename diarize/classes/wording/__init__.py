"""Wording that texts share: the assignment's, and passages that few of them have."""
