"""Group essays by author, and check one against known writing: python examples/crossdoc_class.py

The essays are model-written, in five deliberately distinct voices.
"""

from pathlib import Path

import crossdoc
import diarize

here = Path(__file__).parent
essays = {path.name: diarize.read(path) for path in sorted(here.glob("crossdoc-class/*.txt"))}

result = crossdoc.cluster(essays.values(), names=essays)
for group in result.groups:
    print(f"{group.probability:.3f}:", ", ".join(result.names[text] for text in group.texts))
print("The strongest link:", *result.links[0].evidence, sep="\n  ")

earlier = [diarize.read(here / "essays" / "one-voice.txt")]
check = crossdoc.verify(essays["allotments.txt"], earlier)
print(f"allotments.txt against one-voice.txt: {check.verdict}, {check.probability:.3f}")
