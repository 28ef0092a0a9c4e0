"""A real but tiny Stanza tagger and parser, trained once on UD English-EWT and then cached.

`python -m tests.support.tiny_stanza` prints the folder, which `annotator=` takes.
"""

import json
import os
import subprocess
import sys
import tempfile
from hashlib import md5
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import pytest

from diarize.datasets.loading import data_folder

TREEBANKS = data_folder() / "treebanks"
_SHARED = "--mode train --shorthand en_tiny --save_name tiny.pt --cpu"
_NETWORK = (
    "--lang en --no_pretrain --num_layers 1 --hidden_dim 64 "
    "--char_hidden_dim 32 --char_emb_dim 16 --word_emb_dim 32 --transformed_dim 32 "
    "--deep_biaff_hidden_dim 64 --tag_emb_dim 16 --dropout 0.1 --word_dropout 0.1 "
    "--optim adam --no_second_optim --lr 0.01 --word_cutoff 2"
)
_MODELS = {
    "pos": f"tagger {_NETWORK} --batch_size 32 --max_steps 400 --eval_interval 400",
    "lemma": "lemmatizer --dict_only",
    "depparse": f"parser {_NETWORK} --batch_size 400 --max_steps 300 --eval_interval 300 "
    "--no_checkpoint",
}


def treebank(part):
    """Sentences as rows of CoNLL-U columns, less what the tiny models do not learn."""
    sentences = []
    text = (TREEBANKS / f"en_ewt-ud-{part}.conllu").read_text(encoding="utf-8")
    for block in text.strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n")]
        sentences.append([[*r[:4], "_", "_", *r[6:8], "_", "_"] for r in rows if r[0].isdigit()])
    return sentences


def _write(path, sentences):
    blocks = ("".join("\t".join(row) + "\n" for row in rows) + "\n" for rows in sentences)
    path.write_text("".join(blocks), encoding="utf-8")
    return str(path)


def _train(folder):
    sentences = [rows for rows in treebank("dev") if len(rows) <= 40]
    files = ["--train_file", _write(folder / "train.conllu", sentences)]
    files += ["--eval_file", _write(folder / "eval.conllu", sentences[:20])]
    listed = {"packages": {"default": dict.fromkeys(_MODELS, "tiny")}}
    for processor, options in _MODELS.items():
        module, *own = options.split()
        target = folder / "models" / "en" / processor
        command = [sys.executable, "-m", f"stanza.models.{module}", *_SHARED.split(), *own, *files]
        done = subprocess.run(
            [*command, "--save_dir", str(target), "--output_file", "predicted.conllu"],
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            cwd=folder,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr[-3000:]
        listed[processor] = {"tiny": {"md5": md5((target / "tiny.pt").read_bytes()).hexdigest()}}
    (folder / "models" / "resources.json").write_text(json.dumps({"en": listed}))


def tiny_models():
    recipe = md5(repr((version("stanza"), _SHARED, _MODELS)).encode()).hexdigest()[:8]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "diarize-tests"
    folder = cache / f"stanza-{recipe}"
    if not folder.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            _train(Path(scratch))
            if not folder.is_dir():
                Path(scratch, "models").rename(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_stanza():
    if find_spec("stanza") is None:
        pytest.skip("the extra 'stanza' is not installed")
    if not TREEBANKS.is_dir():
        pytest.skip("the treebanks are not unpacked")
    return tiny_models()


if __name__ == "__main__":
    print(tiny_models())
