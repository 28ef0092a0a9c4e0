"""Whether whole texts share an author: what `crossdoc` and `diarize` both need for that."""
