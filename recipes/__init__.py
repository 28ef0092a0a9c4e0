"""How each shipped model is made from the corpora. Not part of the wheel."""
