"""Scores to answers: the HMM, the number of authors, intrusions and breaches."""
