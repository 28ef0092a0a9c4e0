"""Texts by language models and by people, as sentences with a label each."""

import json
import re
from collections import defaultdict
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

LANGUAGE = "en"
# A polished text counts as a model's if no more than this share of its word triples is left.
MOST_KEPT = 0.15
_FIRST_YEAR_OF_CHAT = 2023
_MAKERS = {
    "gpt": "OpenAI",
    "text-davinci": "OpenAI",
    "gemini": "Google",
    "llama": "Meta",
    "mistral": "Mistral",
    "qwen": "Alibaba",
    "deepseek": "DeepSeek",
}
# Blanked and not removed, so that the offsets of `model_spans` hold.
_LAYOUT = re.compile(
    r"(?im)\A\s*(?:sure|certainly|here(?:'s| is| are))\b[^\n]{0,200}[:!.]\s*$"
    r"|^\s*(?:#+|title:).*$|^\s*(?:[-*•]|\d+\.)\s|\*+"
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
        return self.kind != "polished" or self.kept <= MOST_KEPT


def _maker(generator: str) -> str:
    return next((m for start, m in _MAKERS.items() if generator.lower().startswith(start)), "")


def _labelled(corpus: str, record: dict) -> LabelledText:
    text = _LAYOUT.sub(lambda match: re.sub(r"\S", " ", match[0]), record["text"])
    document = prepare(text, language=LANGUAGE, ignore=record.get("prompt_spans") or ())
    by_model = np.full(len(text), record["kind"] in ("model", "paraphrased", "polished"))
    for start, end in record["model_spans"] or ():
        by_model[start:end] = True
    shares = [by_model[slice(*document.sentences[index])].mean() for index in document.judged]
    return LabelledText(
        "/".join(filter(None, (corpus, record.get("domain")))),
        record["kind"],
        _maker(record["generator"]),
        str(record.get("writer") or record["topic"] or record["id"]),
        document.prose,
        np.array(document.opens_paragraph, dtype=bool),
        np.array(shares) > 0.5,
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


def read_generated() -> Iterator[LabelledText]:
    """The English texts of the `generated` corpora."""
    for path in sorted((data_folder() / "generated").glob("*.jsonl")):
        for record in _with_kept([*map(json.loads, path.read_bytes().splitlines())]):
            # A few texts have no words, or none outside quotations.
            with suppress(InputError):
                if (
                    record["language"] == LANGUAGE
                    and (text := _labelled(path.stem, record)).sentences
                ):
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


def from_writing(writing: Writing) -> LabelledText:
    document = prepare(writing.text, language=LANGUAGE)
    opens = np.array(document.opens_paragraph, dtype=bool)
    is_model = np.zeros_like(opens)
    return LabelledText(
        writing.corpus, "human", "", writing.author, document.prose, opens, is_model
    )
