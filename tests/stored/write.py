"""Write a sample of each stored format: `python -m tests.stored.write VERSION`.

A release adds a folder and never changes an earlier one. All texts here are model-written.
english.txt avoids the words that a habit's pattern has been mended for, so its scores stay exact.
"""

import hashlib
import json
import os
import re
import sys
from dataclasses import replace
from pathlib import Path

import crossdoc
import diarize
from diarize.datasets.corpus import Writing, split_by_author
from diarize.training import fit_model, splice
from recipes.comparison import fit_comparisons

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
# Relative, since a class report names its files.
CLASS = Path("examples", "class")
# The files of the models that a new calibration can name, and the options that select them.
SHIPPED = {
    "prose-2": {"preset": "prose"},
    "patchwork-2": {"preset": "patchwork"},
    "forum": {"preset": "forum"},
    "forum-neural": {"preset": "forum", "encoder": "neural"},
}


def essays():
    paths = sorted((ROOT / "tests" / "essays").glob("*.txt"))
    return [re.sub(r"⟦[^|]*\||⟧", "", path.read_text(encoding="utf-8")) for path in paths]


def tiny_model():
    """Each essay stands for an author. The comparison is its own, so no corpus has a part."""
    writings = []
    for author, essay in enumerate(essays()):
        prose = tuple(line for line in essay.splitlines() if len(line.split()) > 30)
        for paragraphs in (prose, prose[::-1], prose[1:]):
            writings.append(Writing("essays", str(author), "en", paragraphs))
    comparison = fit_comparisons(split_by_author(writings, 2, 0), {"essays": 1}, 100)[None]
    problems = [
        replace(problem, group=str(number % 3))
        for number, problem in enumerate(splice(writings, 90, folds=1))
    ]
    return fit_model(problems, name="tiny", comparisons={None: comparison})


def write_json(path, value):
    path.write_text(json.dumps(value) + "\n")


def write_shipped(folder):
    """For each shipped model: its digests, a calibration, and a check with that calibration."""
    folder.mkdir()
    honest = [*essays(), diarize.read(ROOT / "examples" / "essays" / "one-voice.txt")]
    text = diarize.read(ROOT / "examples" / "essays" / "two-voices.txt")
    digests = {}
    for name, options in SHIPPED.items():
        path = folder / f"{name}.calibration.json"
        diarize.calibrate(honest, **options).save(path)
        check = diarize.find_intrusions(text, 0.25, calibration=path, **options)
        write_json(folder / f"{name}.check.json", check.to_dict())
        data = (Path(diarize.__file__).parent / "models" / f"{name}.model").read_bytes()
        digests[name] = {"identity": check.model, "sha256": hashlib.sha256(data).hexdigest()}
    write_json(folder / "digests.json", digests)


def write_answers(folder, name):
    """What the tiny model and the shipped prose model make of one of the texts beside this file."""
    text = diarize.read(HERE / f"{name}.txt")
    models = {"tiny": folder / "tiny.model", "prose": "prose"}
    answers = {
        model: {
            "check": diarize.find_intrusions(text, preset=preset).to_dict(),
            "breaches": diarize.find_breaches(text, preset=preset).to_dict(),
        }
        for model, preset in models.items()
    }
    write_json(folder / f"{name}_answers.json", answers)


def main(folder):
    os.chdir(ROOT)
    folder.mkdir()
    model = tiny_model()
    model.save(folder / "tiny.model")
    diarize.calibrate(essays(), preset=model).save(folder / "calibration.json")
    text = diarize.read(ROOT / "examples" / "essays" / "two-voices.txt")
    paths = sorted((ROOT / "examples" / "crossdoc-class").glob("*.txt"))
    texts = [diarize.read(path) for path in paths]
    results = {
        "segmentation": diarize.segment(text),
        "intrusion_check": diarize.find_intrusions(text),
        "breaches": diarize.find_breaches(text),
        "clustering": crossdoc.cluster([*texts, texts[0]]),
        "ranking": crossdoc.rank_links(texts, top=3),
        "verification": crossdoc.verify(texts[0], essays()[:1]),
        "attribution": crossdoc.attribute(texts[0], {"A": essays()[:1], "B": texts[1:3]}),
        "class_report": diarize.check_class(CLASS / "submissions", known=CLASS / "earlier"),
        "tiny_check": diarize.find_intrusions(
            text, 0.25, preset=model, calibration=folder / "calibration.json"
        ),
    }
    for name, result in results.items():
        write_json(folder / f"{name}.json", result.to_dict())
    write_shipped(folder / "shipped")
    for path in HERE.glob("*.txt"):
        write_answers(folder, path.stem)


if __name__ == "__main__":
    main(HERE / sys.argv[1])
