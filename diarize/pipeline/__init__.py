"""From a prepared document to an answer, and from any method's answer to a result.

`default.method_of` chooses how a model is run.
"""
