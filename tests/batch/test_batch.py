import csv
import os
import struct
import zipfile
import zlib
from pathlib import Path

import pytest

from diarize.batch import zips
from diarize.batch.inputs import collect
from diarize.batch.names import short_names
from diarize.batch.outputs import Output, check_outputs, write_csv
from diarize.batch.reports import page_names
from diarize.errors import InputError
from tests.support import drawn_results as drawn

CLUTTER = [
    *(".DS_Store", "__MACOSX/._a.txt", "Icon\r", "deep/Icon\uf00d", "Icon_", ".git/config"),
    *("Thumbs.db", "ehthumbs.db", "Desktop.ini", "$RECYCLE.BIN/a.txt", "a.txt:Zone.Identifier"),
    *("~$essay.docx", "~WRL0001.tmp", "a.txt~"),
]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content="Some words."):
    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
    with open(name, "w", encoding="utf-8") as file:
        file.write(content)


def pack(members, compression=zipfile.ZIP_DEFLATED, change=lambda member: None):
    with zipfile.ZipFile("class.zip", "w", compression) as archive:
        for name, content in members:
            archive.writestr(name, content)
        for member in archive.infolist():
            change(member)
    return collect(["class.zip"])


def tables(*paths):
    return [Output.table(path, ["file"]) for path in paths]


def names(files):
    return [file.name.replace(os.sep, "/") for file in files]


def test_a_folder_is_searched_in_order_without_clutter_or_doubles():
    for name in ["b.txt", "a.txt", "deep/c.doc", *CLUTTER]:
        write(f"class/{name}")
    os.symlink("..", "class/deep/loop")
    found = collect(["class/b.txt", "class", "class/../class/a.txt"])
    assert names(found) == ["class/b.txt", "class/a.txt", "class/deep/c.doc"]


def test_what_a_wildcard_takes_in_is_left_out_but_a_name_like_it_is_not():
    for name in ("Icon\r", "~$essay.docx", "Icons.txt", "Icon.txt", "~ann.txt"):
        write(name)
    write_csv("out.txt", ["file"], [])
    write_csv("tables/out.csv", ["file"], [])
    found = collect(sorted(os.listdir()), outputs=tables("out.txt", "tables/out.csv"))
    assert names(found) == ["Icon.txt", "Icons.txt", "~ann.txt"]
    assert names(collect(["~$essay.docx"])) == ["~$essay.docx"]


def test_earlier_outputs_are_left_out_but_a_document_never_is():
    write("class/report.html", drawn.check().to_html())
    for name in ("essay.html", "essay.txt", "out.csv"):
        write(f"class/{name}")
    found = collect(["class"], outputs=tables("class/out.csv", "class/essay.txt"))
    assert names(found) == ["class/essay.html", "class/essay.txt"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("missing.txt", "cannot be read"),
        ("missing.zip", "cannot be read"),
        ("empty", "holds no documents"),
        ("broken.zip", "the zip is damaged"),
        ("pipes", "is no ordinary file"),
    ],
)
def test_what_cannot_be_read_is_listed_with_its_cause(path, cause):
    os.mkdir("empty")
    os.mkdir("pipes")
    os.mkfifo("pipes/essay.txt")
    write("broken.zip")
    (file,) = collect([path])
    with pytest.raises(InputError) as caught:
        file.read()
    assert file.cause(caught.value).startswith(cause)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_zip_keeps_twins_and_writes_nothing():
    members = [("a.txt", "First."), ("a.txt", "Second."), ("../up.txt", "Third."), ("d/", "")]
    found = pack([*members, *((name, "x") for name in CLUTTER)])
    assert [file.read() for file in found] == ["Third.", "First.", "Second."]
    assert os.listdir() == ["class.zip"]


def pack_encoded(true_names, encoding, extra=lambda name, stored: b""):
    """The names in a zip that holds these in an encoding which its flags do not state."""
    stored = [name.encode(encoding, "replace") for name in true_names]
    members = [zipfile.ZipInfo(letter * len(own)) for letter, own in zip("XY", stored, strict=True)]
    for member, name, own in zip(members, true_names, stored, strict=True):
        member.extra = extra(name, own)
    pack((member, "Words.") for member in members)
    data = Path("class.zip").read_bytes()
    for member, own in zip(members, stored, strict=True):
        data = data.replace(member.filename.encode(), own)
    Path("encoded.zip").write_bytes(data)
    return {name.removeprefix("encoded.zip/") for name in names(collect(["encoded.zip"]))}


@pytest.mark.parametrize(
    ("encoding", "true_names"),
    [
        ("utf-8", ["δοκίμιο.txt", "Zoë.txt"]),
        ("cp737", ["Ελένη Μαρκάκη.txt", "Νίκος Δούκας/essay.txt"]),
        ("cp437", ["Daniël de Vries.txt", "Renée Smit.txt"]),
        ("cp850", ["Søren Ødegård.txt", "João Conceição.txt"]),
        ("cp852", ["Łukasz Wałęsa.txt", "Jiří Dvořák.txt"]),
        ("cp866", ["Иван Петров.txt", "Ольга Смирнова.txt"]),
        ("cp932", ["山田太郎.txt", "佐藤花子の表現.txt"]),
    ],
)
def test_a_zip_that_states_no_encoding_keeps_its_names(encoding, true_names):
    assert pack_encoded(true_names, encoding) == set(true_names)


@pytest.mark.parametrize("is_stale", [False, True])
def test_the_unicode_path_field_gives_the_name_unless_it_is_stale(is_stale):
    def field(name, stored):
        content = struct.pack("<BL", 1, zlib.crc32(stored) ^ is_stale) + name.encode()
        return struct.pack("<HH", 0x7075, len(content)) + content

    expected = {"????.txt", "Zo?.txt"} if is_stale else {"Άννα.txt", "Zoë.txt"}
    assert pack_encoded(["Άννα.txt", "Zoë.txt"], "ascii", field) == expected


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("flag_bits", 1, "encrypted"),
        ("compress_type", zipfile.ZIP_BZIP2, "unusual way"),
        ("file_size", 100_000_001, "limit of 100 MB"),
        ("file_size", 2_000_000_001, "limit of 2 GB"),
        ("file_size", 10, "damaged"),
        ("CRC", 0, "damaged"),
    ],
)
def test_a_bad_member_is_refused(field, value, cause):
    (file,) = pack([("a.txt", "word " * 1000)], change=lambda member: setattr(member, field, value))
    with pytest.raises(InputError, match=cause):
        file.read()


@pytest.mark.parametrize(("count", "length"), [(zips.MAX_FILES + 1, 1), (100, 60_000)])
def test_a_zip_with_too_large_an_index_is_refused(count, length):
    (file,) = pack(("x" * length + str(n), "") for n in range(count))
    assert "limit of 5,000 files" in file.problem


def test_page_names_are_distinct_and_stay_in_their_folder():
    titles = ["a", "a-2", "A", "../../a", "index", "con", "?", "é" * 300]
    stems = ["a", "a-2", "A-3", "a-4", "index-2", "con-2", "document", "é" * 75]
    assert page_names(titles) == [f"{stem}.html" for stem in stems]
    assert page_names(["b\udcffc"]) == ["b-c.html"]


def test_short_names_keep_the_folders_that_tell_files_apart():
    assert short_names(["/x/c.zip/one/e.txt", "/x/c.zip/two/e.txt"]) == ["one/e.txt", "two/e.txt"]
    assert short_names(["x/e.txt"]) == ["e.txt"]


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        (["new/../essay.txt"], "overwrite the input"),
        (["."], "is a folder"),
        (["essay.txt/out.csv"], "not a folder"),
        (["out", "./out"], "two outputs"),
        (["out", "out/index.html"], "two outputs"),
    ],
)
def test_outputs_that_cannot_work_are_refused(outputs, cause):
    write("essay.txt")
    with pytest.raises(InputError, match=cause):
        check_outputs(tables(*outputs), ["essay.txt"], force=True)


def test_csv_cells_are_never_formulas():
    cells = ["=1+1", "\t@x", "-2", "a;=1", "δοκίμιο", "a\nb\udcff", -2]
    write_csv("out.csv", ["file"], ({"file": cell} for cell in cells))
    expected = ["'=1+1", "' @x", "'-2", "a;'=1", "δοκίμιο", "a b\ufffd", "-2"]
    with open("out.csv", encoding="utf-8", newline="") as file:
        assert [row["\ufefffile"] for row in csv.DictReader(file)] == expected
