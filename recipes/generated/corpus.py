"""Texts by language models and by people, as sentences with a label each."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.corpus import Writing
from diarize.datasets.loading import data_folder
from diarize.errors import InputError
from diarize.text.document import prepare
from recipes.prose_corpora import Prose

LANGUAGE = "en"
# A polished text counts as a model's if no more than this share of its word triples is left.
MOST_KEPT = 0.15
_FIRST_YEAR_OF_CHAT = 2023
_MAKERS = {
    "gpt": "OpenAI",
    "chatgpt": "OpenAI",
    "text-davinci": "OpenAI",
    "gemini": "Google",
    "gemma": "Google",
    "llama": "Meta",
    "mistral": "Mistral",
    "ministral": "Mistral",
    "qwen": "Alibaba",
    "qwq": "Alibaba",
    "deepseek": "DeepSeek",
    "kimi": "Moonshot",
    "glm": "Zhipu",
    "minimax": "MiniMax",
    "mimo": "Xiaomi",
}
# So many words are read for each source, kind and maker. The key is the start of a source's name.
_MOST_WORDS = {
    "recent/debates": 400_000,
    "recent/essays": 220_000,
    "recent/stories": 25_000,
    "biscope/essay": 180_000,
    "outfox": 200_000,
    "hart": 100_000,
    "semeval24c": 60_000,
    "coauthor": 100_000,
    "l2r": 5_000,
    "imbd": 8_000,
    "": 25_000,
}
# Blanked and not removed, so that the offsets of `model_spans` hold.
_LAYOUT = re.compile(
    r"(?im)\A\s*(?:sure|certainly|here(?:'s| is| are))\b[^\n]{0,200}[:!.]\s*$"
    r"|^\s*(?:#+|title:).*$|^\s*(?:[-*•]|\d+\.)\s|\*+"
    # The label of an answer or a question in a debate.
    r"|\b[AQ]\d[:.]"
)


@dataclass(frozen=True, eq=False)
class LabelledText:
    """`is_model` and `opens_paragraph` have an entry for each sentence."""

    source: str
    # As in the corpus: "human", "model", "paraphrased", "polished", "seeded" or "hybrid".
    kind: str
    maker: str
    # Texts of one group share a topic or a writer, and so a fold.
    group: str
    sentences: tuple[str, ...]
    opens_paragraph: NDArray[np.bool_]
    is_model: NDArray[np.bool_]
    kept: float = 0.0

    @property
    def is_for_training(self) -> bool:
        return self.kind != "hybrid" and (self.kind != "polished" or self.kept <= MOST_KEPT)

    @property
    def allows_commercial_use(self) -> bool:
        """Of `generated` the terms allow the models' own texts, and of `recent` the essays."""
        if self.source.startswith("recent/"):
            return self.source == "recent/essays"
        return self.kind in ("model", "paraphrased")


def _maker(generator: str) -> str:
    return next((m for start, m in _MAKERS.items() if generator.lower().startswith(start)), "")


def _labelled(source: str, record: dict) -> LabelledText:
    text = _LAYOUT.sub(lambda match: re.sub(r"\S", " ", match[0]), record["text"])
    document = prepare(text, language=LANGUAGE, ignore=record.get("prompt_spans") or ())
    by_model = np.full(len(text), record["kind"] in ("model", "paraphrased", "polished"))
    for start, end in record.get("model_spans") or ():
        by_model[start:end] = True
    spans = [by_model[slice(*document.sentences[index])] for index in document.judged]
    is_model = np.array([2 * np.count_nonzero(span) > len(span) for span in spans], dtype=bool)
    # The person's opening of a seeded text is no part of the folds, so it is dropped.
    rows = np.flatnonzero(is_model | (record["kind"] == "hybrid"))
    return LabelledText(
        source,
        record["kind"],
        _maker(record["generator"]),
        str(record.get("writer") or record["topic"] or record.get("id", source)),
        tuple(document.prose[row] for row in rows),
        np.array(document.opens_paragraph, dtype=bool)[rows],
        is_model[rows],
        record.get("kept") or 0.0,
    )


def _triples(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))


def _with_kept(records: list[dict]) -> list[dict]:
    """Where a polished text's original is unknown, `kept` counts the triples of any person's."""
    unmatched = [r for r in records if r["kind"] == "polished" and r.get("kept") is None]
    people: dict[str, set] = defaultdict(set)
    for record in records if unmatched else ():
        if record["kind"] == "human":
            people[record["domain"]] |= _triples(record["text"])
    for record in unmatched:
        own = _triples(record["text"])
        record["kept"] = len(own & people[record["domain"]]) / max(len(own), 1)
    return records


def _records() -> Iterator[tuple[str, dict]]:
    """Each English record in which a model had a part, with its source, in a fixed random order."""
    for folder in ("generated", "recent"):
        for path in sorted((data_folder() / folder).glob("*.jsonl")):
            records = _with_kept([*map(json.loads, path.read_bytes().splitlines())])
            for index in np.random.default_rng(0).permutation(len(records)):
                record = records[index]
                if folder == "recent":
                    yield (
                        f"recent/{path.stem}",
                        record | {"text": "\n\n".join(record["paragraphs"])},
                    )
                elif record["language"] == LANGUAGE and record["kind"] != "human":
                    yield "/".join(filter(None, (path.stem, record.get("domain")))), record


def read_generated() -> Iterator[LabelledText]:
    """A sample of the texts of `generated` and `recent`, balanced among sources and makers."""
    words = Counter[tuple[str, str, str]]()
    for source, record in _records():
        key = source, record["kind"], _maker(record["generator"])
        if words[key] < next(n for start, n in _MOST_WORDS.items() if source.startswith(start)):
            words[key] += record["text"].count(" ")
            # A few texts have no words, or none outside quotations.
            with suppress(InputError):
                if (text := _labelled(source, record)).sentences:
                    yield text


def _opening(text: str) -> str:
    return "".join(filter(str.isalpha, text[:400]))[:100]


@cache
def _late_proposals() -> set[str]:
    """The openings of the proposals that a chat model may have helped with."""
    lines = (data_folder() / "students" / "proposals-en.jsonl").read_bytes().splitlines()
    late = (r for r in map(json.loads, lines) if int(r["year"]) >= _FIRST_YEAR_OF_CHAT)
    return {_opening(" ".join(record["paragraphs"])) for record in late}


def predates_chat(writing: Writing) -> bool:
    return writing.corpus != "proposals-en" or _opening(writing.text) not in _late_proposals()


def from_writing(writing: Writing, prose: Prose) -> LabelledText:
    opens = np.array(prose.opens_paragraph, dtype=bool)
    is_model = np.zeros_like(opens)
    return LabelledText(
        writing.corpus, "human", "", writing.author, prose.sentences, opens, is_model
    )
