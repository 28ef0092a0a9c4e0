"""Labelled documents: PAN's formats, corpora of known authors, and splices of those."""
