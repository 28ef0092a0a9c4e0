"""Trained models and calibrations: their parts, their files, and the shipped ones."""
