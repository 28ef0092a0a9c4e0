"""Finding and cutting out what is not judged. `body.find_body` applies the rules in order."""
