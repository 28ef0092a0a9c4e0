"""Print who wrote which part of a document: python examples/who_wrote_what.py [FILE]"""

import sys
from pathlib import Path

import diarize

sample = Path(__file__).parent / "essays" / "two-voices.txt"
text = diarize.read(sys.argv[1] if len(sys.argv) > 1 else sample)
result = diarize.segment(text)

print(f"Authors: {result.n_authors}")
for segment in result.segments:
    words = text[segment.start : segment.end].split()
    opening = " ".join(words[:8])
    print(f"author {segment.author}, {len(words)} words, {segment.confidence:.0%}: {opening!r}")
