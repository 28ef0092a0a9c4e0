"""A small made-up corpus with known authors."""

import json
import random

from tests.support.made_problems import paragraph


def record(author, number):
    """Each paragraph starts with a word that names its document."""
    rng = random.Random(f"{author} {number}")
    paragraphs = [f"W{author}x{number} {paragraph(author % 3, rng, 4).strip()}" for _ in range(12)]
    return {"author": author, "language": "en", "paragraphs": paragraphs}


def write_corpus(folder):
    """Three documents by each of twelve authors."""
    path = folder / "made.jsonl"
    path.write_text("\n".join(json.dumps(record(a, n)) for a in range(12) for n in range(3)))
    return path
