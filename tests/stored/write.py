"""Write a sample of each stored format: `python tests/stored/write.py VERSION`.

A release adds a folder and never changes an earlier one. All texts here are model-written.
"""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import crossdoc
import diarize
from diarize.training import fit_model, splice
from diarize.training.corpus import Writing
from diarize.training.style_space import Sample, fit_style_space

ROOT = Path(__file__).parents[2]


def essays():
    paths = sorted((ROOT / "tests" / "essays").glob("*.txt"))
    return [re.sub(r"⟦[^|]*\||⟧", "", path.read_text(encoding="utf-8")) for path in paths]


def tiny_model():
    """Each essay stands for an author. The style space is its own, so no corpus has a part."""
    writings = []
    for author, essay in enumerate(essays()):
        prose = tuple(line for line in essay.splitlines() if len(line.split()) > 30)
        for paragraphs in (prose, prose[::-1], prose[1:]):
            writings.append(Writing("essays", str(author), "en", paragraphs))
    space = fit_style_space([Sample.of(writing) for writing in writings], {"essays": 1})
    problems = [
        replace(problem, group=str(number % 3))
        for number, problem in enumerate(splice(writings, 90, folds=1))
    ]
    return fit_model(problems, name="tiny", spaces={None: {"en": space}})


def main(folder):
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
        "tiny_check": diarize.find_intrusions(
            text, 0.25, preset=model, calibration=folder / "calibration.json"
        ),
    }
    for name, result in results.items():
        (folder / f"{name}.json").write_text(json.dumps(result.to_dict()) + "\n")


if __name__ == "__main__":
    main(Path(__file__).with_name(sys.argv[1]))
