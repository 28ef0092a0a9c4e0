"""What only the files of earlier releases need. It is imported when such a file is opened.

The code here decides the answers of stored models, which `tests/legacy` pins: do not tune it.
`method.find_authors` shows the steps of their stack of scorers in order.
"""
