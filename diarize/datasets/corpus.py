"""Documents whose authors are known."""

import json
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from diarize.errors import InputError
from diarize.text.language import detect_language, language_code
from diarize.text.normalise import normalise
from diarize.text.paragraphs import unwrap
from diarize.text.reading import SUFFIXES, read


@dataclass(frozen=True, eq=False)
class Writing:
    """One document by one author.

    Attributes:
        corpus: The name of its file or folder. Authors of different corpora are different people.
        author: The author's name within the corpus.
        language: A language code, such as "en".
        paragraphs: The text, with quotes, dashes and white space normalised.
        topic: The prompt, module or work, where the corpus names one.
    """

    corpus: str
    author: str
    language: str
    paragraphs: tuple[str, ...]
    topic: str = ""

    @property
    def text(self) -> str:
        """The paragraphs, joined by blank lines."""
        return "\n\n".join(self.paragraphs)


def _writing(
    corpus: str, author: object, text: str, language: str | None, topic: object = None
) -> Writing:
    levelled = unwrap(normalise(text)).text
    if not any(character.isalpha() for character in levelled):
        raise InputError("the document has no words")
    # "Ann" and "Ann " would otherwise be spliced as two people.
    name = unicodedata.normalize("NFC", str(author)).strip()
    if not isinstance(author, str | int) or not name:
        raise InputError("the author must be a name or a number")
    code = language_code(str(language).strip()) if language else detect_language(levelled)
    return Writing(corpus, name, code, tuple(levelled.split("\n")), str(topic or ""))


def _read_lines(path: Path) -> Iterator[Writing]:
    try:
        lines = path.read_bytes().splitlines() if path.is_file() else None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from error
    if lines is None:
        raise InputError(f"{path} does not exist")
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            body = record["paragraphs"] if "paragraphs" in record else record["text"]
            text = body if isinstance(body, str) else "\n\n".join(body)
            language, topic = record.get("language"), record.get("topic")
            yield _writing(path.stem, record["author"], text, language, topic)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f'{path}, line {number}: expected one JSON object in UTF-8, with "author" and '
                f'either "paragraphs" or "text"'
            ) from error


def _read_folder(folder: Path) -> Iterator[Writing]:
    for path in sorted(folder.glob("*.jsonl")):
        yield from _read_lines(path)
    for path in sorted(folder.glob("*/*")):
        if path.suffix.lower() in SUFFIXES and not path.name.startswith((".", "~$")):
            text = read(path)
            try:
                yield _writing(folder.resolve().name, path.parent.name, text, None)
            except InputError as error:
                raise InputError(f"{path}: {error}") from error


def read_corpus(paths: str | Path | Iterable[str | Path]) -> list[Writing]:
    """Read documents whose authors are known.

    Args:
        paths: One path or several. Each is a JSON Lines file, a folder of such files, or a folder
            with a subfolder of documents for each author. A line is an object with "author",
            either "text" or a list of "paragraphs", and optionally "language" and "topic".

    Returns:
        The documents, each with its `corpus`, `author`, `language`, `paragraphs`, `topic` and
        `text`. A language that is not given is detected.

    Raises:
        InputError: A path holds no documents, or a file or line cannot be used. The message
            names it.

    Examples:
        >>> import pathlib, tempfile
        >>> from diarize.training import read_corpus
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "essays.jsonl")
        ...     _ = path.write_text('{"author": "Student A", "text": "It rained all week."}')
        ...     (writing,) = read_corpus(path)
        >>> writing.corpus, writing.author, writing.paragraphs
        ('essays', 'Student A', ('It rained all week.',))
    """
    writings: list[Writing] = []
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        found = list(_read_folder(path) if path.is_dir() else _read_lines(path))
        if not found:
            raise InputError(f"{path} holds no documents, in .jsonl files or in authors' folders")
        writings += found
    return writings


def by_author(writings: Iterable[Writing]) -> dict[tuple[str, str], list[Writing]]:
    """Group `writings` under (corpus, author)."""
    grouped = defaultdict(list)
    for writing in writings:
        grouped[writing.corpus, writing.author].append(writing)
    return dict(grouped)


def split_by_author(writings: Sequence[Writing], n_folds: int, seed: int) -> list[list[Writing]]:
    """Split into `n_folds` that share no author, stratified by corpus and by texts written."""
    authors = list(by_author(writings).values())
    shuffled = [authors[index] for index in np.random.default_rng(seed).permutation(len(authors))]
    shuffled.sort(key=lambda own: (own[0].corpus, -min(len(own), 3)))
    return [[w for own in shuffled[fold::n_folds] for w in own] for fold in range(n_folds)]
