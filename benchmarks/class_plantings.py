"""Honest classes, with something planted in them."""

import json
import re
from dataclasses import replace

from diarize.datasets.corpus import by_author
from diarize.datasets.loading import data_folder
from recipes.drawn_classes import ESSAY_WORDS

PAIRS, CLIENTS = 7, 3


def _generated(name):
    lines = (data_folder() / "generated" / f"{name}.jsonl").read_bytes().splitlines()
    return [record for record in map(json.loads, lines) if record["language"] == "en"]


def model_essays():
    """By the maker that the held-out scorer has not seen."""
    return [
        record["text"]
        for record in _generated("biscope")
        if (record["kind"], record["domain"].lower()) == ("model", "essay")
        and record["generator"].startswith("gemini")
    ]


def rewordings(least_kept, most_kept):
    """People's texts of 100 words or more, each with a model's rewording of it."""
    records = [*_generated("imbd"), *_generated("l2r")]
    originals = {
        r[key]: r["text"] for r in records if r["kind"] == "human" for key in ("id", "topic")
    }
    return [
        (original, record["text"])
        for record in records
        if record["kind"] == "polished"
        and least_kept <= (record.get("kept") or 0) < most_kept
        and record["topic"]
        and len((original := originals.get(record["topic"], "")).split()) >= 100
    ]


def _inserted(text, passage):
    paragraphs = text.split("\n\n")
    paragraphs.insert((len(paragraphs) + 1) // 2, " ".join(passage.split()))
    return "\n\n".join(paragraphs)


def _run_of_words(text, count, rng):
    """From the start of a sentence, whatever quotations and citations they hold."""
    words = text.split()
    starts = [0, *(n + 1 for n, word in enumerate(words[:-count]) if re.search(r"[.?!]$", word))]
    start = rng.choice(starts)
    return " ".join(words[start : start + count])


def with_copies(drawn, rng, reworded=None, words=(100, 100), from_outside=False):
    """The class without earlier work, and the pairs of students who share a passage.

    The second of a pair has between so many `words` of the first's essay, or with `from_outside`
    both have them of an outsider's. With `reworded`, they have the two texts of one of its pairs.
    """
    texts = list(drawn.texts)
    count = min(PAIRS, len(texts) // 2)
    pairs = rng.permutation(len(texts))[: 2 * count].reshape(-1, 2).tolist()
    for number, (first, second) in enumerate(pairs):
        size = rng.integers(words[0], words[1] + 1)
        if reworded:
            original, copy = reworded[rng.integers(len(reworded))]
            texts[first] = _inserted(texts[first], original)
        elif from_outside:
            copy = _run_of_words(drawn.outsiders[first][number].text, size, rng)
            texts[first] = _inserted(texts[first], copy)
        else:
            copy = _run_of_words(texts[first], size, rng)
        texts[second] = _inserted(texts[second], copy)
    return replace(drawn, texts=texts, earlier=[[] for _ in texts]), pairs


def _with_texts(drawn, texts, rng):
    """The class with `texts` as the essays of students with earlier work, and those students."""
    clients = rng.permutation([n for n, own in enumerate(drawn.earlier) if own]).tolist()
    handed_in = dict(zip(clients, texts, strict=False))
    texts = [handed_in.get(student, own) for student, own in enumerate(drawn.texts)]
    return replace(drawn, texts=texts), list(handed_in)


def with_one_ghostwriter(drawn, writings, rng, count=CLIENTS):
    """One student leaves the class, and writes for `count` others.

    Gives the class, and for each of those the writer's name. None if nobody has so many texts.
    """
    usable = by_author(w for w in writings if len(w.text.split()) in ESSAY_WORDS)
    works = [usable.get((own.corpus, own.author), []) for own in drawn.writings]
    if not (able := [student for student, own in enumerate(works) if len(own) >= count]):
        return None
    ghost = rng.choice(able)
    others = [w.text for w in works[ghost] if w is not drawn.writings[ghost]]
    essays = [drawn.texts[ghost], *(others[n] for n in rng.permutation(len(others)))][:count]
    rest = drawn.part(n for n in range(len(drawn.texts)) if n != ghost)
    planted, clients = _with_texts(rest, essays, rng)
    return planted, dict.fromkeys(clients, drawn.authors[ghost])


def with_three_ghostwriters(drawn, writings, rng):
    """As `with_one_ghostwriter`, but three students leave, and each writes for one other."""
    order = rng.permutation(len(drawn.texts))
    ghosts = drawn.part(order[:CLIENTS])
    planted, clients = _with_texts(drawn.part(order[CLIENTS:]), ghosts.texts, rng)
    return planted, dict(zip(clients, ghosts.authors, strict=False))
