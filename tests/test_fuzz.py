"""Damaged input gives a usable answer or an `InputError`, and nothing else.

The runs are seeded. `FUZZ_EXAMPLES=5000` makes each one longer.
"""

import copy
import io
import json
import os
import random
import re
import zipfile
from contextlib import suppress

import pytest

import diarize
from diarize import InputError
from diarize.batch.zips import list_members, read_member
from diarize.datasets.pan import read_problems
from diarize.datasets.problem import check_tiling
from diarize.models import archive
from diarize.models.model import Model
from diarize.text.document import prepare
from diarize.text.formats.pdf import reader as pdf_reader
from diarize.text.reading import read_bytes
from diarize.training import read_corpus
from tests.support.office_files import odt, paragraph, run, word
from tests.support.pdf_files import FULL, lines, pdf
from tests.support.stored_samples import KINDS, STORED, sample

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "60"))
RELEASE = STORED / "0.1.0"
ODD_VALUES = [
    *(None, True, 0, 1, -1, 7, 10**6, 10**30, 10**400, 0.5, -0.5, 1e308),
    *(float("nan"), float("inf"), "", "x", "../x", "a\0b", "\ud800", [], [[]], [0], ["x"], {}),
]


def draws(share=1):
    return (random.Random(seed) for seed in range(max(int(EXAMPLES * share), 1)))


def changed(value, rng):
    """A copy of JSON data with one value replaced, dropped or doubled."""
    root = holder = [copy.deepcopy(value)]
    key = 0
    while isinstance(inner := holder[key], dict | list) and inner and rng.random() < 0.93:
        holder, key = inner, rng.choice(list(inner if type(inner) is dict else range(len(inner))))
    chance = rng.random()
    if chance < 0.15 and holder is not root:
        del holder[key]
    elif chance < 0.25 and isinstance(holder, list):
        holder.insert(key, holder[key])
    else:
        holder[key] = rng.choice(ODD_VALUES)
    return root[0]


def damaged(data, rng):
    """Some bytes overwritten, cut out or doubled, mostly near the ends, where the indexes lie."""
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at = int(rng.betavariate(0.3, 0.2) * (len(data) - 1))
        size = rng.choice([1, 1, 2, 4])
        piece = data[at : at + size]
        data[at : at + size] = rng.choice(
            [rng.randbytes(size), b"\0" * size, b"\xff" * size, b"", piece * 2]
        )
    return bytes(data)


@pytest.mark.parametrize("kind", KINDS)
def test_stored_results(kind):
    stored = sample(RELEASE.name, kind)
    for rng in draws():
        with suppress(InputError):
            result = KINDS[kind].from_dict(changed(stored, rng))
            json.dumps(result.to_dict(), allow_nan=False)
            assert "</html>" in result.to_html()


def test_calibrations():
    stored = sample(RELEASE.name, "calibration")
    for rng in draws():
        with suppress(InputError):
            calibration = diarize.Calibration.from_bytes(json.dumps(changed(stored, rng)).encode())
            rank = calibration.rank(0.5, 700, "en", 1)
            assert calibration.documents <= 4
            assert rank is None or 0 < rank.p_value <= 1


def test_a_damaged_model_is_refused_or_is_the_same_model(tmp_path):
    path, whole = tmp_path / "damaged.model", (RELEASE / "tiny.model").read_bytes()
    identity = Model.load(RELEASE / "tiny.model").identity
    for rng in draws():
        path.write_bytes(damaged(whole, rng))
        with suppress(InputError):
            assert Model.load(path).identity == identity


def test_the_manifest_of_a_model(tmp_path):
    path = tmp_path / "odd.model"
    archive.write_archive(path, "model", {"part": b"content"})
    with zipfile.ZipFile(path) as file:
        manifest = json.loads(file.read("manifest.json")) | {"borrowed": {"part": path.name}}
    for rng in draws():
        with zipfile.ZipFile(path, "w") as file:
            file.writestr("manifest.json", json.dumps(changed(manifest, rng)))
            file.writestr("part", b"content")
        with suppress(InputError):
            assert archive.read_archive(path, "model") in ({"part": b"content"}, {})


@pytest.mark.parametrize(
    "files",
    [
        {
            "problem-1.meta": {"type": "diarization", "numAuthors": 2, "language": "en"},
            "problem-1.truth": {"authors": [[{"from": 0, "to": 9}], [{"from": 10, "to": 29}]]},
            "groups.json": [["problem-1.txt"]],
        },
        {"problem-1.truth": {"borders": [10, 20]}},
        {"problem-1.truth": {"changes": True, "positions": [10]}},
        {"truth-problem-1.json": {"changes": [1, 0]}},
    ],
    ids=["2016", "2017", "2018", "2022"],
)
def test_pan_folders(tmp_path, files):
    (tmp_path / "problem-1.txt").write_bytes(b"One line.\nAnd more.\nThe last.\n")
    for rng in draws():
        victim = rng.choice(list(files))
        for name, content in files.items():
            (tmp_path / name).write_text(
                json.dumps(changed(content, rng) if name == victim else content)
            )
        try:
            (problem,) = read_problems(tmp_path)
        except InputError:
            continue
        check_tiling(problem.truth, len(problem.text))


def test_corpus_lines(tmp_path):
    record = {"author": "a", "language": "en", "paragraphs": ["One thing.", "Another."]}
    for rng in draws():
        (tmp_path / "corpus.jsonl").write_text(json.dumps(changed(record, rng)))
        with suppress(InputError):
            (writing,) = read_corpus(tmp_path / "corpus.jsonl")
            assert writing.text.encode()


def test_a_damaged_zip_never_gives_other_content(tmp_path):
    buffer, contents = io.BytesIO(), {"a.txt": b"An essay. " * 20, "β/b.txt": b"Another. " * 20}
    with zipfile.ZipFile(buffer, "w") as file:
        for method, name in zip((zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), contents, strict=True):
            file.writestr(zipfile.ZipInfo(name), contents[name], method)
    for number, rng in enumerate(draws()):
        path = tmp_path / f"{number}.zip"
        path.write_bytes(damaged(buffer.getvalue(), rng))
        with suppress(InputError):
            for position in list_members(str(path)):
                assert read_member(str(path), position) in (b"", *contents.values())


@pytest.mark.parametrize("suffix", [".docx", ".odt", ".pdf", ".rtf", ".tex"])
def test_damaged_documents(suffix):
    whole = {
        ".docx": lambda: word(paragraph(run(FULL[0]))),
        ".odt": lambda: odt(f"<text:p>{FULL[0]}</text:p>"),
        ".pdf": lambda: pdf(lines(*FULL)),
        ".rtf": lambda: rb"{\rtf1{\fonttbl{\f0 Arial;}}\f0 It {\b rose} in the caf\'e9.\par}",
        ".tex": lambda: rb"\section{Rivers} It \emph{rose}\footnote{High.} to $x$~\cite{vos}.",
    }[suffix]()
    for rng in draws():
        with suppress(InputError):
            assert read_bytes(damaged(whole, rng), f"essay{suffix}").strip()


def test_any_sound_pdf_is_rebuilt_into_paragraphs():
    """Not through `read`, which would report a fault of ours as damage to the file."""
    texts = [
        *FULL,
        "1",
        "2 A note.",
        "The end.",
        "a hy-",
        "-",
        "A    B    C",
        "Index . . . . 4",
        " ",
    ]
    for rng in draws():
        pages = [
            b"".join(
                lines(
                    *rng.choices(texts, k=rng.randint(1, 6)),
                    x=rng.choice([72, 72, 108, 320, -50]),
                    y=rng.choice([760, 640, 400, 90, 30, -10]),
                    size=rng.choice([12, 12, 9, 20, 0.01, 0, -12]),
                    leading=rng.choice([14, 14, 28, 0, -14]),
                )
                for _ in range(rng.randint(0, 4))
            )
            for _ in range(rng.randint(1, 4))
        ]
        text = pdf_reader.parse(pdf(*pages))
        assert all(0 <= start < end <= len(text) for start, end, _ in text.marked)
        assert list(text.page_starts) == sorted(text.page_starts)


def shuffled_essay(rng):
    """Stretches of real essays, cut anywhere, so that marks and lists are left half open."""
    paths = sorted(STORED.with_name("essays").glob("*.txt"))
    source = re.sub(r"⟦[^|]*\||⟧", "", "".join(p.read_text(encoding="utf-8") for p in paths))
    starts = rng.choices(range(len(source)), k=rng.randint(1, 12))
    return "".join(
        source[start : start + rng.choice([5, 60, 400, 1500])]
        + rng.choice(["", " ", "\n", "\n\n", "\r\n    ", '"'])
        for start in starts
    )


def test_what_is_set_aside_lies_in_order_and_loses_no_letter():
    for rng in draws():
        text = shuffled_essay(rng) + " The end."
        document = prepare(text, language="en")
        starts = [span.start for span in document.set_aside]
        assert starts == sorted(starts)
        covered = {
            at for span in (*document.set_aside, *document.sentences) for at in range(*span[:2])
        }
        assert all(at in covered for at, sign in enumerate(text) if sign.isalpha())


@pytest.mark.parametrize("call", [diarize.segment, diarize.find_intrusions, diarize.find_breaches])
def test_every_real_result_survives_json(call):
    choices = [{}, {}, {"preset": "patchwork"}, {"method": "kernel"}, {"method": "kuznetsov"}]
    for rng in draws(0.15):
        text = shuffled_essay(rng) + " The end."
        result = call(text, language="en", **rng.choice(choices))
        stored = json.loads(json.dumps(result.to_dict(), allow_nan=False))
        assert type(result).from_dict(stored, text=text).to_html() == result.to_html()
