"""Training on a transformer that the user names: here a tiny one, made on the spot."""

import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

import diarize
from diarize.cli import main
from diarize.datasets.pan import write_problem
from diarize.models.archive import SHIPPED
from diarize.models.model import Model
from diarize.models.presets import load_model
from tests.support.made_problems import made, made_set

torch = pytest.importorskip("torch", reason="needs the extra neural")
transformers = pytest.importorskip("transformers", reason="needs the extra neural")

from diarize.neural.encoder import (  # noqa: E402
    Encoder,
    clipped,
    windows,
)
from diarize.neural.transformer import REVISIONS, Transformer  # noqa: E402
from diarize.training import adapters  # noqa: E402
from diarize.training.frozen import discriminants  # noqa: E402
from diarize.training.progress import no_progress_bar  # noqa: E402
from recipes.tiny_transformer import tiny_bert  # noqa: E402

TEXT = made([0, 0, 1, 1], seed=99).text
THREADS = [(["bad gab", "mad lab", "spun vest", "rust pest"], [0, 1, 0])] * 4


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_bert(tmp_path_factory.mktemp("bert"), 0)


@pytest.fixture(scope="module")
def problems(tmp_path_factory):
    folder = tmp_path_factory.mktemp("problems")
    for problem in made_set("diarization", 12):
        write_problem(folder, problem)
    return str(folder)


@pytest.fixture(scope="module", params=[[], ["--steps", "2"]], ids=["frozen", "fine-tuned"])
def model(request, bert, problems, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DIARIZE_DATA", str(folder))
        command = ["train", problems, "--encoder", bert, "-o", str(folder / "own.model")]
        assert main([*command, *request.param]) == 0
    return folder / "own.model"


def test_a_model_carries_its_adapter_and_needs_no_further_option(model):
    assert load_model(model).encoders is not None
    assert [s.author for s in diarize.segment(TEXT, 2, preset=model).segments] == [0, 1]


def test_a_copy_of_the_transformer_serves_as_well(model, bert, tmp_path):
    copy = shutil.copytree(bert, tmp_path / "copy")
    assert diarize.segment(TEXT, preset=model, encoder=copy) == diarize.segment(TEXT, preset=model)


def test_another_transformer_is_refused(model, tmp_path):
    with pytest.raises(diarize.InputError, match="not the encoder that this model was trained on"):
        diarize.segment(TEXT, preset=model, encoder=tiny_bert(tmp_path, 1))


def test_a_folder_without_a_transformer_says_what_to_do(model, tmp_path):
    with pytest.raises(diarize.InputError, match="must hold a transformer"):
        diarize.segment(TEXT, preset=model, encoder=tmp_path)


def test_a_vector_does_not_depend_on_its_batch_and_covers_all_of_a_long_sentence(model):
    embed = load_model(model).encoders.embed
    sentences = ["bad gab.", "spun vest " * 40 + "rust.", "spun vest " * 40 + "mad.", "[SEP]", ""]
    together = embed(sentences, "en")
    alone = np.concatenate([embed([sentence], "en") for sentence in sentences])
    assert np.allclose(together, alone, atol=1e-3)
    assert not np.allclose(together[1], together[2], atol=1e-3)


def test_a_head_prefers_a_steady_habit_to_a_louder_trait_that_moves_with_the_subject():
    rng = np.random.default_rng(0)
    documents = np.repeat(np.arange(600), 16)
    authors = documents // 3
    habit = rng.normal(0, 1, 200)[authors] + rng.normal(0, 1, len(authors))
    beat = rng.normal(0, 1.2, 200)[authors] + rng.normal(0, 1, 600)[documents]
    axes = discriminants(np.column_stack([habit, beat]), authors * 0, authors, documents)
    assert abs(axes[0, 0]) > 3 * abs(axes[0, 1])


@pytest.mark.parametrize("seed", range(10))
def test_every_gap_lies_inside_a_window_that_fits(bert, seed):
    transformer = Transformer(bert, 2)
    sizes = np.random.default_rng(seed).integers(1, 90, 30)
    units = clipped(transformer, [[5] * size for size in sizes])
    runs = windows(transformer, units)
    assert {gap for run in runs for gap in run[:-1]} == set(range(len(units) - 1))
    assert all(sum(len(units[i]) + 1 for i in run) - 1 <= transformer.max_tokens for run in runs)


def test_fine_tuning_learns_and_goes_on_from_its_checkpoint(bert, tmp_path):
    run = {"steps": 100, "seed": 0, "checkpoint": tmp_path / "run.pt"}
    asked = []

    def stopping(steps, title):
        yield from steps[:60]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        adapters.fit_change_adapter(Transformer(bert, 2), THREADS, progress=stopping, **run)
    run["progress"] = lambda steps, title: asked.append(steps) or no_progress_bar(steps, title)
    adapter = adapters.fit_change_adapter(Transformer(bert, 2), THREADS, **run)
    assert asked == [range(51, 101)]
    assert (Encoder(adapter, bert).changes(THREADS[0][0]) > 0).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--steps", "5"], "needs an --encoder"),
        (["--encoder", "neural", "--steps", "5"], "leave --steps out"),
        (["--encoder", "any", "--like", "forum"], "give --steps"),
    ],
)
def test_options_that_do_not_go_together(problems, tmp_path, capsys, options, cause):
    assert main(["train", problems, "-o", str(tmp_path / "own.model"), *options]) == 2
    assert cause in " ".join(capsys.readouterr().err.split())


def test_a_cached_transformer_asks_the_hub_nothing_and_another_its_pinned_revision(bert, tmp_path):
    asked = []

    class EmptyHub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(404)

        do_GET = do_HEAD

    cached, missing = REVISIONS
    for name, commit in ((cached, REVISIONS[cached]), ("own/bert", "1" * 40)):
        repository = tmp_path / f"models--{name.replace('/', '--')}"
        shutil.copytree(bert, repository / "snapshots" / commit)
        (repository / "refs").mkdir()
        (repository / "refs" / "main").write_text("1" * 40)
    code = (
        "import sys; from diarize.neural.transformer import Transformer\n"
        "for name in sys.argv[1:]: print(Transformer(name, 2).width)"
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), EmptyHub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_OFFLINE": "0",
            "no_proxy": "127.0.0.1",
        }
        command = [sys.executable, "-c", code, cached, "own/bert", missing]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        server.shutdown()
    assert done.stdout.split() == ["16", "16"], done.stderr
    about_models = [path for path in asked if "roberta" in path or "own/bert" in path]
    assert about_models
    assert all(missing in path and REVISIONS[missing] in path for path in about_models)


def test_every_shipped_transformer_has_a_pinned_revision():
    encoders = Model.load(SHIPPED / "forum-neural.model").encoders
    assert {adapter.base for adapter in encoders.adapters.values()} <= set(REVISIONS)


def test_a_copy_without_its_tokenizer_is_refused(bert, tmp_path):
    shutil.copytree(bert, tmp_path / "copy", ignore=shutil.ignore_patterns("tokenizer*", "vocab*"))
    with pytest.raises(diarize.InputError, match="tokenizer's files are missing"):
        Transformer(str(tmp_path / "copy"), 2)
