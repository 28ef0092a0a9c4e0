import json
import random
from collections import Counter

import pytest

import diarize
from diarize.cli import main
from diarize.datasets.loading import load
from diarize.datasets.plans import Plan
from diarize.datasets.splicing import KINDS, splice_folds
from diarize.datasets.turns import author_sizes, check_tiling
from diarize.datasets.variations import with_variations
from diarize.models.model import Model
from diarize.training import fit_model, read_corpus, splice
from tests.support.made_problems import made, made_set, paragraph


def record(author, number):
    """Each paragraph starts with a word that names its document."""
    rng = random.Random(f"{author} {number}")
    paragraphs = [f"W{author}x{number} {paragraph(author % 3, rng, 4).strip()}" for _ in range(12)]
    return {"author": author, "language": "en", "paragraphs": paragraphs}


@pytest.fixture(scope="module")
def corpus_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "made.jsonl"
    path.write_text("\n".join(json.dumps(record(a, n)) for a in range(12) for n in range(3)))
    return path


@pytest.fixture(scope="module")
def writings(corpus_file):
    return read_corpus([corpus_file])


@pytest.fixture(scope="module")
def standard(writings):
    return splice(writings, 100, seed=1, varied=False)


def sources(text):
    return [tuple(p.split()[0].split("x")) for p in text.strip().split("\n\n")]


def test_every_kind_is_made_of_what_it_says(standard):
    assert {problem.kind for problem in standard} == set(KINDS)
    for problem in standard:
        check_tiling(problem.truth, len(problem.text))
        documents = set(sources(problem.text))
        authors = {author for author, _ in documents}
        assert len(authors) == len(author_sizes(problem.truth))
        expected = {"honest": (1, 1), "shifted": (1, 2), "patched": (1, 2), "intruded": (2, 2)}
        if problem.kind == "mixed":
            assert 2 <= len(authors) <= 4
            assert len(documents) == len(problem.truth)
        else:
            assert (len(authors), len(documents)) == expected[problem.kind]
        for turn in problem.truth:
            assert len({author for author, _ in sources(problem.text[turn.start : turn.end])}) == 1


def test_intrusions_are_at_most_three_tenths(standard):
    for problem in (problem for problem in standard if problem.kind == "intruded"):
        words = Counter()
        for turn in problem.truth:
            words[turn.author] += len(problem.text[turn.start : turn.end].split())
        assert 80 <= min(words.values()) <= 0.3 * words.total()


def test_no_author_is_in_two_folds(standard):
    folds = {(author, p.group) for p in standard for author, _ in sources(p.text)}
    assert len(folds) == len({author for author, _ in folds})


def test_varied_splices_vary_and_leave_no_telltale_space(writings):
    problems = splice(writings, 100, seed=2)
    assert {"\n" in problem.text for problem in problems} == {True, False}
    assert {p.text[seam - 1] for p in problems if "\n" in p.text for seam in p.seams} == {" ", "\n"}
    assert not any(run in p.text for p in problems for run in ("  ", " \n", "\n ", "\n\n\n"))


def planned(writings, kind, plan):
    return splice_folds([writings], 20, planner=lambda host, rng: plan, kinds={kind: 1})


def test_a_passage_replaces_its_share_of_the_host_from_the_same_place(writings):
    text_of = {writing.paragraphs[0].split()[0]: writing.paragraphs for writing in writings}
    problems = planned(writings, "intruded", Plan(replaced_share=0.2))
    assert len(problems) == 20
    for problem in problems:
        assert 0.08 <= min(author_sizes(problem.truth).values()) / len(problem.text) <= 0.4
        for place, own in enumerate(problem.text.split("\n\n")):
            assert abs(text_of[own.split()[0]].index(own) - place) <= 2


@pytest.mark.parametrize("mixing", ["parts", "wholes"])
def test_writers_of_parts_never_return(writings, mixing):
    problems = planned(writings, "mixed", Plan(mixing=mixing))
    assert {len(problem.truth) for problem in problems} == {2, 3, 4}
    assert all(len(problem.truth) == len(author_sizes(problem.truth)) for problem in problems)


def test_the_seed_decides_the_splices(writings):
    assert splice(writings, 9, seed=3) == splice(writings, 9, seed=3) != splice(writings, 9, seed=4)


def test_variations_keep_their_text_under_its_author_and_their_group():
    original = made([0] * 8 + [1, 2] + [0] * 8 + [2, 1, 1])
    first, *variations = with_variations([original], seed=0)
    assert first == original
    assert {problem.task for problem in variations} == {"intrusions", "diarization"}
    author_of = {
        p: t.author for t in first.truth for p in first.text[t.start : t.end].split("\n\n")
    }
    for problem in variations:
        assert problem.group == original.group
        check_tiling(problem.truth, len(problem.text))
        for start, end, author in problem.truth:
            assert {author_of[p] for p in problem.text[start:end].strip().split("\n\n")} == {author}


def test_splice_then_train_gives_a_model_that_works(corpus_file, tmp_path):
    splices, model = tmp_path / "splices", tmp_path / "own.model"
    assert main(["splice", str(corpus_file), "-o", str(splices), "--count", "150"]) == 0
    assert {problem.kind for problem in load(splices)} == set(KINDS)
    assert main(["train", str(splices), "-o", str(model)]) == 0
    unseen = made([0, 0, 0, 1, 1, 0, 0], seed=99)
    result = diarize.segment(unseen.text, 2, preset=model, language="en")
    assert result.model.startswith("own-")
    assert "candidates" in Model.load(model).scorers
    assert [(s.start, s.end, s.author) for s in result.segments] == list(unseen.truth)


def test_training_is_reproducible(standard):
    assert fit_model(standard[:30]).identity == fit_model(standard[:30]).identity


def test_training_needs_documents_by_several_authors(standard):
    with pytest.raises(diarize.InputError, match="several authors"):
        fit_model([problem for problem in standard if problem.kind == "honest"])


@pytest.mark.parametrize("task", ["intrusions", "breaches"])
def test_one_pan_task_alone_is_enough_to_train_on(task):
    model = fit_model(made_set(task), like="patchwork")
    assert diarize.segment(made([1, 0, 1], seed=50).text, 2, preset=model).n_authors == 2


def test_a_corpus_may_be_a_folder_for_each_author(tmp_path):
    for author in ("a", "b"):
        (tmp_path / author).mkdir()
        (tmp_path / author / "essay.txt").write_text("One thing.\r\n\r\nAnother.", "utf-16")
    assert [(w.author, len(w.paragraphs)) for w in read_corpus([tmp_path])] == [("a", 2), ("b", 2)]


@pytest.mark.parametrize(
    "line",
    [
        "not json",
        '{"text": "No author."}',
        '{"author": null, "text": "None."}',
        '{"author": 1, "text": ""}',
    ],
)
def test_a_bad_corpus_line_is_named(tmp_path, capsys, line):
    (tmp_path / "c.jsonl").write_text(json.dumps(record(0, 0)) + "\n" + line)
    assert main(["splice", str(tmp_path / "c.jsonl"), "-o", str(tmp_path / "out")]) == 2
    assert "c.jsonl, line 2" in capsys.readouterr().err


def test_one_name_typed_in_two_ways_is_one_author(tmp_path):
    records = [{"author": name, "text": "One thing."} for name in ("Zo\u00eb", "Zoe\u0308 ")]
    (tmp_path / "c.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert {writing.author for writing in read_corpus(tmp_path / "c.jsonl")} == {"Zo\u00eb"}


def test_splices_never_land_among_other_files(corpus_file, capsys):
    assert main(["splice", str(corpus_file), "-o", str(corpus_file.parent)]) == 2
    assert "new or empty folder" in capsys.readouterr().err
