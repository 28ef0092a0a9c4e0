"""From files to sentences: `reading.read` gives a text, and `document.prepare` its sentences."""
