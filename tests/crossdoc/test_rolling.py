import csv
import json
import random
import re
from pathlib import Path

import numpy as np
import pytest

import crossdoc
from crossdoc import InputError
from crossdoc.cli import main
from diarize.writers.delta import words_of
from tests.support.crossdoc_samples import BEES, DUTCH, ESSAYS

KNOWN = {"Formal": [ESSAYS["libraries"], ESSAYS["railways"]], "Plain": [ESSAYS["allotments"]]}
TEXT = f"# Markets <b>\n\n{ESSAYS['markets']}\n\n# Bees\n\n{BEES}"


@pytest.fixture(scope="module", params=["default", "delta"])
def rolled(request):
    return crossdoc.rolling(TEXT, KNOWN, window=200, step=100, method=request.param)


def test_windows_have_their_size_and_step_and_reach_the_end(rolled):
    assert {len(TEXT[a:b].split()) for a, b in zip(rolled.starts, rolled.ends, strict=True)} == {
        200
    }
    before = [len(TEXT[:start].split()) for start in rolled.starts]
    assert before[:-1] == list(range(0, len(TEXT.split()) - 200, 100))
    assert rolled.ends[-1] == len(TEXT.rstrip())


def test_a_window_by_one_person_gets_that_name(rolled):
    seam = TEXT.index("# Bees")
    rows = rolled.to_records()
    assert {row["author"] for row in rows if row["end"] <= seam} == {"Formal"}
    assert {row["author"] for row in rows if row["start"] >= seam} == {"Plain"}
    assert [[row["score: Formal"], row["score: Plain"]] for row in rows] == rolled.scores.tolist()


def test_it_is_stored_without_the_text(rolled):
    stored = json.loads(json.dumps(rolled.to_dict()))
    loaded = crossdoc.Rolling.from_dict(stored)
    assert (loaded, loaded.authors) == (rolled, rolled.authors)
    assert "Bees" not in json.dumps(stored) + loaded.to_html()
    with pytest.raises(InputError, match="damaged"):
        crossdoc.Rolling.from_dict(stored | {"names": ["Formal"]})


def test_the_page_marks_the_headings_as_text(rolled):
    page = rolled.to_html()
    assert re.search(r"<text [^>]*>[# ]*Markets &lt;b&gt;", page)
    assert re.search(r"<text [^>]*>[# ]*Bees", page)
    assert page.count("<polyline") == 2


def test_the_plot_has_a_line_for_each_person(rolled):
    figures = pytest.importorskip("matplotlib.figure")
    ax = rolled.plot(figures.Figure().subplots())
    assert np.array_equal([line.get_ydata() for line in ax.lines], rolled.scores.T)
    assert any("Bees" in label.get_text() for label in ax.child_axes[0].get_xticklabels())


ENGLISH = "Night Stone And Of River Lamp Salt Wind Glass Field Bread Thorn"


def verse(words, weights, seed, space):
    rng = random.Random(seed)
    lines = [space.join(rng.choices(words, weights, k=3)) for _ in range(200)]
    return "\n".join(
        line + rng.choice(["", "", ":"]) + "\n" * (n % 4 == 3) for n, line in enumerate(lines)
    )


@pytest.mark.parametrize(
    ("words", "space"),
    [
        (
            ENGLISH.split(),
            " ",
        ),
        (["की", "का", "कि", "के", "को", "कू", "रात", "दिन", "नदी", "हवा", "घर", "पानी"], " "),
        (list("山水风月花鸟云雨江天人夜"), ""),
    ],
    ids=["English", "Hindi", "Chinese"],
)
def test_delta_takes_verse_in_any_script(words, space):
    habits = {"A": [4, 1, 4, 1, 4, 1] + [2] * 6, "B": [1, 4, 1, 4, 1, 4] + [2] * 6}
    known = {name: [verse(words, own, name, space)] for name, own in habits.items()}
    first, second = (verse(words, own, 2 * name, space) for name, own in habits.items())
    result = crossdoc.rolling(f"{first}\n{second}", known, window=200, step=200, method="delta")
    assert "".join(result.authors) == "AAABBB"
    assert crossdoc.attribute(second, known, method="delta", n_words=12).author == "B"


def test_words_keep_their_vowel_signs():
    assert words_of(["की, का! It's 山水"]) == [["की", "का", "it", "s", "山", "水"]]


def test_n_words_limits_the_words_that_are_compared():
    def chance(n_words):
        return crossdoc.attribute(BEES, KNOWN, method="delta", n_words=n_words).probabilities

    def scores(n_words):
        return crossdoc.rolling(BEES, KNOWN, method="delta", n_words=n_words).scores.tolist()

    assert chance(5) != chance(150)
    assert scores(5) != scores(150)


def test_a_short_text_is_one_window():
    result = crossdoc.rolling(BEES, KNOWN)
    assert (result.authors, result.window) == (("Plain",), len(BEES.split()))
    assert any("one window" in note for note in result.notes)


def test_a_window_that_is_set_aside_gets_no_name():
    seam = TEXT.index("# Bees")
    result = crossdoc.rolling(TEXT, KNOWN, window=200, step=200, method="delta", ignore=[(0, seam)])
    assert min(result.ends) > seam
    assert any("Windows left out" in note for note in result.notes)


@pytest.mark.parametrize(
    ("text", "known", "options", "cause"),
    [
        (BEES, {"Plain": KNOWN["Plain"]}, {}, "two people or more"),
        (BEES, KNOWN | {"Plain": [BEES]}, {}, "Left out as a copy"),
        (BEES, KNOWN, {"window": 20}, "100 words or more"),
        (BEES, KNOWN, {"step": 0}, "step must be"),
        (BEES, KNOWN, {"method": "svm"}, "unknown method"),
        (BEES, KNOWN, {"n_words": 50}, "delta only"),
        (BEES, KNOWN, {"method": "delta", "n_words": 1.5}, "n_words must be"),
        (BEES, KNOWN, {"language": "fi"}, "delta takes any language"),
        (DUTCH, KNOWN, {}, "100 are needed"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_bad_input_names_the_cause(text, known, options, cause):
    with pytest.raises(InputError, match=cause):
        crossdoc.rolling(text, known, **options)


def test_the_command_writes_the_page_and_spares_other_files(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, texts in KNOWN.items():
        Path("known", name).mkdir(parents=True)
        Path("known", name, "all.txt").write_text("\n".join(texts), encoding="utf-8")
    Path("book.txt").write_text(TEXT, encoding="utf-8")
    command = "rolling book.txt known --window 300 --step 100 --method delta --n-words 100"
    line = command.split()
    assert (main(line), main(line)) == (0, 0)
    page = Path("book-rolling.html")
    assert "<polyline" in page.read_text(encoding="utf-8")
    page.write_text("mine")
    assert (main(line), page.read_text()) == (2, "mine")
    capsys.readouterr()
    assert main([*line, "--json", "--csv", "out.csv"]) == 0
    result = crossdoc.Rolling.from_dict(json.loads(capsys.readouterr().out))
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        scores = [float(row["score"]) for row in csv.DictReader(file)]
    assert np.allclose(scores, result.scores.ravel(), atol=1e-4)
