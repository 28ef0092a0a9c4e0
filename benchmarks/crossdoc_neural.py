"""The neural stage beside the base model, on authors that are new to both and to the adapters.

python -m diarize.training.linking linking.model --folds FOLDS
python -m diarize.training.linking_neural linking.model FOLDS
python benchmarks/crossdoc_neural.py FOLDS [pan] [classes] [verify]
"""

import sys
from dataclasses import replace
from itertools import compress
from pathlib import Path

import crossdoc_accuracy as accuracy
import numpy as np

from crossdoc.evaluation import NAMES, compare, load, solve
from crossdoc.texts import prose_of
from diarize.linking.model import load_model
from diarize.training.encodings import cached
from diarize.training.linking_neural import unheard
from diarize.training.linking_sources import FOLDS
from diarize.training.pieces import heard_authors
from diarize.training.prose_corpora import author_writings


def with_cache(path):
    model = load_model(path, "neural")
    listener = replace(model.listener, encoders=cached(model.listener.encoders))
    return replace(model, listener=listener)


def without_heard(problem):
    prose = [prose_of(text, language=problem.language)[0] for text in problem.texts]
    kept = unheard(prose, problem.truth)
    fields = ("documents", "texts", "truth")
    return replace(problem, **{key: tuple(compress(getattr(problem, key), kept)) for key in fields})


def pan(models, _):
    def answer(problem):
        return solve(problem, preset=models.presets[problem.group])

    for name in NAMES:
        problems = map(without_heard, load(name))
        print(compare({name: answer}, problems).to_markdown())


def classes(models, rng):
    accuracy.classes(models, rng, count=10)


def verify(models, rng):
    accuracy.verify(models, rng, corpora=("essays-en", "students-en", "opinion-nl"))


if __name__ == "__main__":
    heard = frozenset(heard_authors(author_writings()))
    for label, loaded in (("neural", with_cache), ("base", load_model)):
        presets = {fold: loaded(Path(sys.argv[1], f"{fold}.model")) for fold in FOLDS}
        for part in (verify, pan, classes):
            if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
                print(f"{label}, {part.__name__}")
                part(accuracy.Models(presets, heard), np.random.default_rng(1))
