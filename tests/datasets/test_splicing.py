from collections import Counter

import pytest

from diarize.cli import main
from diarize.datasets.augmentation import with_variations
from diarize.datasets.problem import author_sizes, check_tiling
from diarize.datasets.splicing import KINDS, Plan, splice_folds
from diarize.training import read_corpus, splice
from tests.support.made_corpus import write_corpus
from tests.support.made_problems import made


@pytest.fixture(scope="module")
def corpus_file(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"))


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


def test_splices_never_land_among_other_files(corpus_file, capsys):
    assert main(["splice", str(corpus_file), "-o", str(corpus_file.parent)]) == 2
    assert "new or empty folder" in capsys.readouterr().err
