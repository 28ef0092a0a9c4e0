"""From a prepared document to an answer, and from any method's answer to a result.

`authors.find_authors` shows the steps of the default method in order.
"""
