"""Reading PDF: from drawn glyphs to lines, and from lines to paragraphs."""
