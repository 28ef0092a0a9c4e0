"""Write a sample of each stored format: `python -m tests.stored.write VERSION`.

In place of VERSION, the absolute path of a new folder writes a trial there.

A release adds a folder and never changes an earlier one. All texts here are model-written.
english.txt avoids the words that a habit's pattern has been mended for, so its scores stay exact.
"""

import hashlib
import json
import os
import random
import sys
from dataclasses import replace
from pathlib import Path

import crossdoc
import diarize
from diarize.datasets.corpus import Writing
from diarize.datasets.problem import Problem
from diarize.evaluation import compare
from diarize.models import presets
from diarize.models.archive import write_archive
from diarize.models.model import Model
from diarize.spans import Turn
from diarize.training import fit_model, splice
from diarize.writers import load_model
from diarize.writers.model import Trials
from tests.stored.answers import essays, linking_answers, long_answers, model_answers
from tests.support.made_problems import made_set

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
# Relative, since a class report names its files.
CLASS = Path("examples", "class")
# The files of the models that a new calibration can name, and the options that select them.
SHIPPED = {
    **{Path(file).stem: {"preset": preset} for preset, file in presets._FILES.items()},
    **{
        Path(file).stem: {"preset": preset, "encoder": "neural"}
        for preset, file in presets._NEURAL_FILES.items()
    },
}


def essay_writings():
    """Each essay stands for an author."""
    writings = []
    for author, essay in enumerate(essays()):
        prose = tuple(line for line in essay.splitlines() if len(line.split()) > 30)
        for paragraphs in (prose, prose[::-1], prose[1:]):
            writings.append(Writing("essays", str(author), "en", paragraphs))
    return writings


def spliced(writings, count):
    return [
        replace(problem, group=str(number % 3))
        for number, problem in enumerate(splice(writings, count, folds=1))
    ]


def tiny_model():
    return fit_model(spliced(essay_writings(), 90), name="tiny")


def threads():
    """Posts of two sentences, a line each, from the essays in turn."""
    sentences = [writing.text.replace("\n", " ").split(". ") for writing in essay_writings()[::3]]
    for seed in range(320):
        rng, text, truth = random.Random(seed), "", []
        for author in rng.sample(range(3), rng.randint(1, 3)):
            start = len(text)
            for _ in range(rng.randint(2, 3)):
                text += ". ".join(rng.sample(sentences[author], 2)) + ".\n"
            truth.append(Turn(start, len(text), len(truth)))
        yield Problem(f"thread-{seed}", text, "diarization", tuple(truth), "en", group=str(seed))


def tiny_linking_model():
    """The shipped one, cut down to one language and a tenth of the trials."""
    model = load_model()
    trials = {name: Trials(t.scores[::10], t.sizes[::10]) for name, t in model.trials.items()}
    network, cohorts = model.network.only(["en"]), {"en": model.cohorts["en"]}
    return replace(model, network=network, cohorts=cohorts, trials=trials)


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


def write_models(folder):
    """The other kinds of model that a user can store, and what every model answers."""
    tiny = Model.load(folder / "tiny.model")
    problems = spliced(essay_writings(), 60)
    trained = {
        "tiny-patchwork": fit_model(problems, like="patchwork", name="tiny-patchwork", prose=tiny),
        "tiny-forum": fit_model(list(threads()), like="forum", name="tiny-forum", prose=tiny),
    }
    # These borrow the network from tiny.model, which is whole. Each copy would add 4 MB.
    whole = [folder / "tiny.model"]
    for name, model in trained.items():
        write_archive(folder / f"{name}.model", "model", model.to_parts(), whole)
        diarize.calibrate(essays(), preset=model).save(folder / f"{name}.calibration.json")
    tiny_linking_model().save(folder / "linking.model", whole)
    write_json(folder / "linking_answers.json", linking_answers(folder / "linking.model"))
    compare(["equal-parts", "random"], made_set("diarization")).save(folder / "comparison")


def write_model_answers(folder):
    """For the files of this release, by their paths from the root of the repository."""
    names = [name for name, options in SHIPPED.items() if "encoder" not in options]
    shipped = [Path("diarize", "models", f"{name}.model") for name in names]
    paths = [*shipped, *(Path(os.path.relpath(p)) for p in sorted(folder.glob("tiny*.model")))]
    write_json(folder / "model_answers.json", {p.as_posix(): model_answers(p) for p in paths})
    long = [path for path in paths if path.stem.startswith("prose") or path.stem == "tiny"]
    write_json(folder / "long_answers.json", {p.as_posix(): long_answers(p) for p in long})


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
    write_models(folder)
    write_model_answers(folder)


if __name__ == "__main__":
    main(HERE / sys.argv[1])
