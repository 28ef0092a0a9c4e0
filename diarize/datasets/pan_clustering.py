"""Folders of author clustering problems, in the format of PAN 2016 and PAN 2017.

`info.json` lists the problems, each a folder of `.txt` files. An answer, like the truth under
`truth/`, is a folder of the same name with `clustering.json` and `ranking.json`.
"""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from diarize.datasets.pan import is_list_of, naming_errors, read_json
from diarize.errors import InputError
from diarize.files import PathLike, write_whole
from diarize.text.language import language_code
from diarize.text.reading import read


@dataclass(frozen=True)
class ClusteringProblem:
    """Texts to group by author.

    Attributes:
        name: Unique in its set.
        documents: The texts' file names.
        texts: The texts, in the same order.
        truth: An author's number for each text. A method is given None.
        language: An ISO 639 code. Detected when left out.
        genre: For the breakdown by genre.
        group: Problems that draw on one pool of texts have one group.
    """

    name: str
    documents: tuple[str, ...]
    texts: tuple[str, ...]
    truth: tuple[int, ...] | None = None
    language: str | None = None
    genre: str = ""
    group: str = ""


def read_problems(folder: PathLike, *, with_truth: bool = True) -> list[ClusteringProblem]:
    path = Path(folder, "info.json")
    with naming_errors(path):
        entries = read_json(path, list)
        if not entries or not is_list_of(entries, dict):
            raise InputError('expected a list of problems, such as [{"folder": "problem001"}]')
        described = [_described(entry) for entry in entries]
    problems = []
    for name, language, genre in described:
        paths = sorted(Path(folder, name).glob("[!.]*.txt"))
        if not paths:
            raise InputError(f"{Path(folder, name)} holds no .txt documents")
        documents = tuple(path.name for path in paths)
        truth = read_labels(Path(folder, "truth", name), documents) if with_truth else None
        group = f"{language}-{genre}" if language and genre else name
        texts = tuple(map(_read_text, paths))
        problems.append(ClusteringProblem(name, documents, texts, truth, language, genre, group))
    return problems


def _described(entry: dict[str, Any]) -> tuple[str, str | None, str]:
    name, language = entry.get("folder"), entry.get("language")
    if not isinstance(name, str) or name in ("", "..") or Path(name).name != name:
        raise InputError(f'"folder" must be a plain folder name, not {name!r}')
    return name, language_code(language) if language else None, str(entry.get("genre") or "")


def _read_text(path: Path) -> str:
    # A blank document still needs its place in the answer.
    with naming_errors(path):
        is_blank = path.stat().st_size < 1000 and not path.read_bytes().strip(
            b"\xef\xbb\xbf \t\r\n"
        )
    return "" if is_blank else read(path)


def _position(positions: dict[str, int], name: object) -> int:
    if not isinstance(name, str) or name not in positions:
        raise InputError(f"{name!r} is no document of this problem")
    return positions[name]


def read_labels(folder: Path, documents: Sequence[str]) -> tuple[int, ...]:
    path, positions = folder / "clustering.json", {name: i for i, name in enumerate(documents)}
    labels: dict[int, int] = {}
    with naming_errors(path):
        for label, members in enumerate(read_json(path, list)):
            if not is_list_of(members, dict):
                raise InputError('expected a list of clusters, each a list of {"document": NAME}')
            for member in members:
                if labels.setdefault(_position(positions, member.get("document")), label) != label:
                    raise InputError(f"{member['document']} is in two clusters")
        if missing := [name for name in documents if positions[name] not in labels]:
            raise InputError(f"{missing[0]} is in no cluster")
    return tuple(labels[index] for index in range(len(documents)))


def read_ranking(folder: Path, documents: Sequence[str]) -> list[tuple[int, int, float]]:
    """The links of ranking.json, in its order; none if there is no such file."""
    path, positions = folder / "ranking.json", {name: i for i, name in enumerate(documents)}
    links: list[tuple[int, int, float]] = []
    with naming_errors(path):
        for link in read_json(path, list) if path.exists() else []:
            if not isinstance(link, dict) or "score" not in link:
                raise InputError('expected a list of {"document1", "document2", "score"}')
            if not isinstance(score := link["score"], int | float) or not abs(score) < math.inf:
                raise InputError(
                    f"the score of link {len(links) + 1} must be a finite number, not {score!r}"
                )
            first, second = (_position(positions, link.get(f"document{n}")) for n in (1, 2))
            links.append((first, second, score))
    return links


def write_answer(
    folder: Path,
    documents: Sequence[str],
    labels: Sequence[int],
    links: Sequence[tuple[int, int, float]],
) -> None:
    clusters = defaultdict(list)
    for name, label in zip(documents, labels, strict=True):
        clusters[label].append({"document": name})
    ranking = [
        {"document1": documents[first], "document2": documents[second], "score": score}
        for first, second, score in links
    ]
    for name, content in (("clustering.json", list(clusters.values())), ("ranking.json", ranking)):
        write_whole(folder / name, json.dumps(content, indent=1) + "\n", private=False)
