"""One call that `research_speed` times. It runs as a script: NAME FILE."""

import sys
from pathlib import Path

import crossdoc
import diarize

name, path = sys.argv[1:]
text = diarize.read(path)
if name == "tfidf":
    diarize.methods.signal(text, name)
elif name == "cost":
    import ruptures

    cost = diarize.methods.cost(text)
    ruptures.Binseg(custom_cost=cost, jump=1).fit(cost.signal).predict(n_bkps=10)
elif name == "rolling":
    known = {own.parent.name: [diarize.read(own)] for own in Path("known").glob("*/*.txt")}
    crossdoc.rolling(text, known).to_html()
else:
    words = text.split(" ")
    size = min(3_000, len(words) // 4)
    crossdoc.distances([" ".join(words[n : n + size]) for n in range(0, len(words) - 99, size)])
