import pytest

import diarize
from diarize.cli import main
from diarize.datasets.loading import load
from diarize.datasets.splicing import KINDS
from diarize.models.core import network_parts
from diarize.models.model import Model
from diarize.models.presets import load_model
from diarize.training import fit_model, read_corpus, splice
from tests.support.made_corpus import write_corpus
from tests.support.made_problems import made, made_set


@pytest.fixture(scope="module")
def corpus_file(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="module")
def writings(corpus_file):
    return read_corpus([corpus_file])


@pytest.fixture(scope="module")
def standard(writings):
    return splice(writings, 100, seed=1, varied=False)


def test_splice_then_train_gives_a_model_that_works(corpus_file, tmp_path):
    splices, model = tmp_path / "splices", tmp_path / "own.model"
    assert main(["splice", str(corpus_file), "-o", str(splices), "--count", "50"]) == 0
    assert {problem.kind for problem in load(splices)} == set(KINDS)
    assert main(["train", str(splices), "-o", str(model)]) == 0
    unseen = made([0, 0, 0, 1, 1, 0, 0], seed=99)
    result = diarize.segment(unseen.text, 2, preset=model, language="en")
    assert result.model.startswith("own-")
    trained, shipped = Model.load(model).core, load_model("prose").core
    assert trained.outliers.trees != shipped.outliers.trees
    assert network_parts(trained.network) == network_parts(shipped.network.only(["en"]))
    assert [(s.start, s.end, s.author) for s in result.segments] == list(unseen.truth)


def test_training_is_reproducible(standard):
    assert fit_model(standard[:20]).identity == fit_model(standard[:20]).identity


def test_training_needs_documents_by_several_authors(standard):
    with pytest.raises(diarize.InputError, match="several authors"):
        fit_model([problem for problem in standard if problem.kind == "honest"])


@pytest.mark.parametrize("task", ["intrusions", "breaches"])
def test_one_pan_task_alone_is_enough_to_train_on(task):
    model = fit_model(made_set(task), like="patchwork")
    assert diarize.segment(made([1, 0, 1], seed=50).text, 2, preset=model).n_authors == 2
