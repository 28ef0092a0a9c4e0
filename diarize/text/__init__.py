"""Files to text: paragraphs, sentences, language, and what is set aside."""
