"""The neural stage beside the base model, on authors that are new to both and to the adapters.

python -m diarize.training.linking linking.model --folds FOLDS
python -m diarize.training.linking_neural linking.model FOLDS
python benchmarks/crossdoc_neural.py FOLDS [pan] [classes] [verify]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from crossdoc_accuracy import Models, classes, verify

from crossdoc.evaluation import NAMES, compare, solve
from diarize.linking.model import load_model
from diarize.training.encodings import cached
from diarize.training.linking_sources import FOLDS
from diarize.training.pieces import heard_authors
from diarize.training.recipes import prose_writings


def with_cache(path):
    model = load_model(path, "neural")
    listener = replace(model.listener, encoders=cached(model.listener.encoders))
    return replace(model, listener=listener)


def pan(models, _):
    def answer(problem):
        return solve(problem, preset=models.presets[problem.group])

    for name in NAMES:
        print(compare({name: answer}, name).to_markdown())


if __name__ == "__main__":
    heard = frozenset(heard_authors(prose_writings()))
    for label, load in (("base", load_model), ("neural", with_cache)):
        presets = {fold: load(Path(sys.argv[1], f"{fold}.model")) for fold in FOLDS}
        for part in (pan, classes, verify):
            if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
                print(f"{label}, {part.__name__}")
                part(Models(presets, heard), np.random.default_rng(1))
