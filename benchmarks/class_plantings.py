"""Honest classes, with something planted in them."""

import json
import re
from dataclasses import replace

from diarize.datasets.corpus import by_author
from diarize.datasets.loading import data_folder

PAIRS = 7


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


def _hundred_words(text, rng):
    """From the start of a sentence, whatever quotations and citations they hold."""
    words = text.split()
    starts = [0, *(n + 1 for n, word in enumerate(words[:-100]) if re.search(r"[.?!]$", word))]
    start = rng.choice(starts)
    return " ".join(words[start : start + 100])


def with_copies(drawn, rng, reworded=None):
    """The class without earlier work, and the pairs of students who share a passage."""
    texts = list(drawn.texts)
    count = min(PAIRS, len(texts) // 2)
    pairs = rng.permutation(len(texts))[: 2 * count].reshape(-1, 2).tolist()
    for first, second in pairs:
        if reworded:
            original, copy = reworded[rng.integers(len(reworded))]
            texts[first] = _inserted(texts[first], original)
        else:
            copy = _hundred_words(texts[first], rng)
        texts[second] = _inserted(texts[second], copy)
    return replace(drawn, texts=texts, earlier=[[] for _ in texts]), pairs


def with_ghostwriter(drawn, writings, rng):
    """One student leaves the class and writes for three others. None if nobody has three texts."""
    authors = {name: [w.text for w in own] for (_, name), own in by_author(writings).items()}
    able = [n for n, name in enumerate(drawn.authors) if len(authors[name]) >= 3]
    if not able:
        return None
    ghost = rng.choice(able)
    others = [text for text in authors[drawn.authors[ghost]] if text != drawn.texts[ghost]]
    essays = [drawn.texts[ghost], *(others[n] for n in rng.permutation(len(others))[:2])]
    kept = [n for n in range(len(drawn.texts)) if n != ghost]
    texts, earlier = [drawn.texts[n] for n in kept], [drawn.earlier[n] for n in kept]
    clients = rng.permutation([n for n, own in enumerate(earlier) if own])[:3].tolist()
    for client, essay in zip(clients, essays, strict=False):
        texts[client] = essay
    names = [drawn.authors[n] for n in kept]
    return (
        replace(drawn, texts=texts, earlier=earlier, authors=names),
        clients,
        drawn.authors[ghost],
    )
