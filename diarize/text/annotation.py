"""Parts of speech and dependency trees from Stanza, for sentences that are already split."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from diarize.errors import InputError
from diarize.languages import either, load_language

# Words are cut as in the Universal Dependencies treebanks: "didn't" is "did" and "n't".
_TOKEN = r"\w{1,40}(?=n't\b)|n't\b|'(?:s|re|ve|ll|d|m)\b|\d+(?:[.,:]\d+)+|\w+|\.{3}|\S"
# The parser's memory grows with the square of a sentence, and the tagger's with its longest word.
_MAX_TOKENS, _MAX_LETTERS = 120, 40
_PIECES_AT_ONCE = 256
_PROCESSORS = ("pos", "lemma", "depparse")


class Word(NamedTuple):
    """A token with its Universal Dependencies annotation.

    Attributes:
        start: The offset of its first character in its sentence.
        end: The offset after its last character.
        tag: Its part of speech (UPOS).
        head: The index of its head among the sentence's words; -1 for a root or without a parser.
        relation: Its dependency relation, or "" without a parser.
    """

    start: int
    end: int
    tag: str
    head: int = -1
    relation: str = ""


@dataclass(frozen=True)
class Annotation:
    """The words of each sentence, and whether they have heads and relations."""

    sentences: tuple[tuple[Word, ...], ...]
    parsed: bool


@runtime_checkable
class Annotator(Protocol):
    """Tags, and perhaps parses, sentences for the syntactic features."""

    @property
    def name(self) -> str:
        """What a model records. Annotators of one name must yield the same features."""

    def annotate(self, sentences: Sequence[str]) -> Annotation: ...


def _pieces(sentences: Sequence[str], language: str) -> Iterator[tuple[int, list[re.Match[str]]]]:
    """Each sentence's index with its tokens, in several pieces if it is too long to parse."""
    pattern = re.compile(
        f"{either(load_language(language).treebank_tokens)}|{_TOKEN}", re.IGNORECASE
    )
    for index, sentence in enumerate(sentences):
        tokens = list(pattern.finditer(sentence))
        for first in range(0, len(tokens), _MAX_TOKENS):
            yield index, tokens[first : first + _MAX_TOKENS]


class StanzaAnnotator:
    """An `Annotator` that runs a `stanza.Pipeline` on our own sentences and tokens."""

    def __init__(self, pipeline: Any) -> None:
        if "pos" not in pipeline.processors:
            raise InputError("the Stanza pipeline has no tagger: add 'pos' to its processors")
        self._pipeline = pipeline
        self._parses = "depparse" in pipeline.processors
        self.name = "stanza:pos+depparse" if self._parses else "stanza:pos"
        self.language = str(pipeline.processors["pos"].config["lang"]).split("-")[0]

    def annotate(self, sentences: Sequence[str]) -> Annotation:
        words: list[list[Word]] = [[] for _ in sentences]
        pieces = list(_pieces(sentences, self.language))
        for first in range(0, len(pieces), _PIECES_AT_ONCE):
            batch = pieces[first : first + _PIECES_AT_ONCE]
            for (index, tokens), found in zip(batch, self._run(batch), strict=True):
                before = len(words[index])
                words[index] += [
                    Word(
                        *token.span(),
                        word.upos or "X",
                        before + word.head - 1 if self._parses and word.head else -1,
                        (word.deprel or "dep") if self._parses else "",
                    )
                    for token, word in zip(tokens, found.words, strict=True)
                ]
        return Annotation(tuple(map(tuple, words)), self._parses)

    def _run(self, batch: list[tuple[int, list[re.Match[str]]]]) -> list[Any]:
        import stanza

        # A ready-made document bypasses the pipeline's tokenizer, which would split anew.
        document = stanza.Document(
            [
                [{"id": n, "text": token[0][:_MAX_LETTERS]} for n, token in enumerate(tokens, 1)]
                for _, tokens in batch
            ]
        )
        return self._pipeline(document, processors=_PROCESSORS if self._parses else "pos").sentences


def _literal(text: str) -> str:
    """A Python string literal that is safe between double quotes in both sh and cmd.exe."""
    path = text.replace(os.sep, "/")
    escaped = re.sub(r"[^\w /:.,()-]", lambda match: f"\\U{ord(match[0]):08x}", path)
    return f"'{escaped}'"


@lru_cache(maxsize=4)
def _load(folder: str | None, language: str) -> StanzaAnnotator:
    try:
        import stanza
        from stanza.resources.common import DEFAULT_MODEL_DIR
    except ImportError as error:
        raise InputError(
            'the annotator needs the extra "stanza": run pip install ".[stanza]" in the '
            "project's folder"
        ) from error
    models = Path(folder or DEFAULT_MODEL_DIR)
    where = f", model_dir={_literal(folder)}" if folder else ""
    fetch = f"stanza.download({_literal(language)}, processors='pos,lemma,depparse'{where})"
    present = [name for name in _PROCESSORS if (models / language / name).is_dir()]
    if "pos" not in present:
        raise InputError(
            f'{models} has no Stanza tagger for {language!r}: python -c "import stanza; {fetch}"'
        )
    try:
        pipeline = stanza.Pipeline(
            language,
            dir=str(models),
            processors=["tokenize", *(_PROCESSORS if "depparse" in present else ["pos"])],
            tokenize_pretokenized=True,
            lemma_use_identity="lemma" not in present,
            download_method=None,
            logging_level="CRITICAL",
        )
    # Stanza and torch raise many kinds of error on a missing or damaged file.
    except Exception as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(
            f"the Stanza models in {models} cannot be loaded ({type(error).__name__}: {cause}); "
            f'to fetch them anew: python -c "import stanza; {fetch}"'
        ) from error
    return StanzaAnnotator(pipeline)


def resolve_annotator(annotator: object, language: str) -> Annotator | None:
    """The annotator that the option `annotator=` names.

    Args:
        annotator: None, "stanza", a folder of Stanza models, a `stanza.Pipeline` or an `Annotator`.
        language: The code of the language to annotate.

    Raises:
        InputError: The option is invalid, or Stanza or its models for `language` are missing.
    """
    if annotator is None:
        return None
    if isinstance(annotator, str | os.PathLike):
        if annotator == "stanza":
            return _load(None, language)
        if os.path.isdir(annotator):
            return _load(os.path.abspath(annotator), language)
    # Importing Stanza is slow, and a caller who has a pipeline has done so already.
    elif (stanza := sys.modules.get("stanza")) and isinstance(annotator, stanza.Pipeline):
        annotator = StanzaAnnotator(annotator)
    if not isinstance(annotator, Annotator) or isinstance(annotator, type):
        raise InputError(
            "annotator must be 'stanza', a folder of Stanza models or a stanza.Pipeline, "
            f"not {annotator!r}"
        )
    if isinstance(annotator, StanzaAnnotator) and annotator.language != language:
        raise InputError(
            f"the Stanza pipeline is for {annotator.language!r}, and the text is in {language!r}"
        )
    return annotator
