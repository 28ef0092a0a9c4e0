"""What a model answers on fixed texts, as plain data. All texts here are model-written.

`write.py` stores these answers, and the tests compute them again. Only public calls are used, so
that the code of an earlier release can run this module.
"""

import random
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import crossdoc
import diarize

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"
IN_A_CHAT_MANNER = (
    "Community gardens play a crucial role in fostering resilience and promoting sustainable "
    "lifestyles. By cultivating shared spaces, residents not only enhance food security but also "
    "gain invaluable insights into the intricate dynamics of nature.",
    "Furthermore, these initiatives cultivate collaboration and a profound sense of belonging. "
    "Addressing challenges such as limited funding requires a comprehensive approach that "
    "prioritizes education. Ultimately, embracing this endeavor empowers communities to shape a "
    "more vibrant future.",
)


def essays():
    paths = sorted((HERE.parent / "essays").glob("*.txt"))
    return [re.sub(r"⟦[^|]*\||⟧", "", path.read_text(encoding="utf-8")) for path in paths]


def example(name):
    return str(diarize.read(EXAMPLES / "essays" / f"{name}.txt"))


def class_texts():
    return [diarize.read(path) for path in sorted(EXAMPLES.glob("crossdoc-class/*.txt"))]


def with_generated_text():
    paragraphs = example("one-voice").strip().split("\n\n")
    return "\n\n".join([*paragraphs[:4], " ".join(IN_A_CHAT_MANNER), *paragraphs[4:]])


def babble(sample, words, seed):
    """Any amount of text in a sample's voice: each word follows another as it did there."""
    rng, following, tokens = random.Random(seed), defaultdict(list), sample.split()
    for word, after in zip(tokens, [*tokens[1:], tokens[0]], strict=True):
        following[word].append(after)
    word, paragraphs = tokens[-1], []
    while words > 0:
        found = []
        while len(found) < 90 or not word.endswith("."):
            found.append(word := rng.choice(following[word]))
        paragraphs.append(" ".join(found))
        words -= len(found)
    return tuple(paragraphs)


def two_samples():
    voices = example("one-voice").split("\n\n")[1:5], example("two-voices").split("\n\n")[-4:]
    return [" ".join(paragraphs).replace('"', "") for paragraphs in voices]


@cache
def long_text():
    """Four turns by two voices, long enough for the book search."""
    samples = two_samples()
    return "\n\n".join(part for turn in range(4) for part in babble(samples[turn % 2], 2600, turn))


def _segments(result):
    return {
        "model": result.model,
        "segments": [[s.start, s.end, s.author, s.confidence] for s in result.segments],
        "kinds": list(result.author_kinds),
        "names": list(result.author_names),
        "counts": result.to_dict()["n_authors_probabilities"],
    }


def _breaches(result):
    return [[b.offset, b.probability, [e.feature for e in b.evidence]] for b in result.breaches]


def _check(result):
    return {
        "verdict": result.verdict,
        "p_value": result.p_value,
        "candidates": [
            [c.start, c.end, c.probability, c.author_kind, [e.feature for e in c.evidence]]
            for c in result.candidates
        ],
    }


def model_answers(preset):
    """A calibration's scores are the verdict's statistics, which no p-value's floor hides."""
    one, two, generated = example("one-voice"), example("two-voices"), with_generated_text()
    honest = [one, *essays(), *class_texts()[:2]]
    calibration = diarize.calibrate([*honest, two, generated], preset=preset)
    return {
        "statistics": [document.score for document in calibration.known],
        "checks": [
            _check(diarize.find_intrusions(text, preset=preset))
            for text in (*honest[:2], two, generated)
        ],
        "segmentations": [
            _segments(diarize.segment(text, k, preset=preset))
            for text, k in ((one, None), (two, None), (two, 3), (generated, None))
        ],
        "breaches": _breaches(diarize.find_breaches(two, preset=preset)),
    }


def long_answers(preset):
    sections = diarize.calibrate([long_text()], preset=preset).known
    return {
        "sections": [[section.words, section.score] for section in sections],
        "segmentation": _segments(diarize.segment(long_text(), preset=preset)),
        "breaches": _breaches(diarize.find_breaches(long_text(), preset=preset)),
    }


def linking_answers(preset):
    texts = class_texts()
    ranking = crossdoc.rank_links(texts, preset=preset)
    verifications = [
        crossdoc.verify(texts[0], known, preset=preset)
        for known in ([example("one-voice")], texts[1:3], essays())
    ]
    return {
        "model": ranking.model,
        "links": sorted([link.first, link.second, link.probability] for link in ranking.links),
        "labels": list(crossdoc.cluster(texts, preset=preset).labels),
        "verifications": [[v.verdict, v.probability, v.p_value] for v in verifications],
    }
