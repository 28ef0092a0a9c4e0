import os
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

import diarize
from diarize import InputError, evaluation
from diarize.features.syntax import syntax_rates
from diarize.legacy.sentences import syntax_views
from diarize.text.annotation import Annotation, Word, _pieces, resolve_annotator
from tests.support.made_problems import made, made_set
from tests.support.tiny_stanza import TREEBANKS, tiny_stanza, treebank  # noqa: F401

SENTENCE = "The dog didn't see 1,000 cats."


@pytest.fixture
def models(request):
    return request.getfixturevalue("tiny_stanza")


@pytest.fixture
def annotator(models):
    return resolve_annotator(models, "en")


def own_pipeline(models, processors):
    import stanza

    options = {"tokenize_pretokenized": True, "download_method": None, "verbose": False}
    return stanza.Pipeline("en", dir=str(models), processors=processors, **options)


def test_words_point_into_our_sentences(annotator):
    (words,) = annotator.annotate([SENTENCE]).sentences
    assert [SENTENCE[w.start : w.end] for w in words] == [
        "The",
        "dog",
        "did",
        "n't",
        "see",
        "1,000",
        "cats",
        ".",
    ]
    assert [words[i].tag for i in (0, 1, 4, 7)] == ["DET", "NOUN", "VERB", "PUNCT"]
    assert (words[0].head, words[0].relation, annotator.name) == (1, "det", "stanza:pos+depparse")


def test_tags_and_heads_are_right_on_unseen_text(annotator):
    gold = [rows for rows in treebank("test") if all(r[1].isalpha() or r[1] in ".," for r in rows)]
    found = annotator.annotate([" ".join(row[1] for row in rows) for rows in gold]).sentences
    pairs = [
        pair
        for rows, words in zip(gold, found, strict=True)
        for pair in zip(rows, words, strict=True)
    ]
    assert len(gold) > 256, "more than one batch"
    assert np.mean([row[3] == word.tag for row, word in pairs]) > 0.8
    assert np.mean([int(row[6]) - 1 == word.head for row, word in pairs]) > 0.6


def test_odd_sentences_keep_their_places(annotator):
    sentences = ["", "a" * 300_000, " ", "the cat and " * 100, "😀 \ud800", SENTENCE]
    found = annotator.annotate(sentences).sentences
    assert [len(words) for words in found] == [0, 1, 0, 300, 2, 8]
    assert found[1][0].end == 300_000
    assert all(word.head == -1 or word.head >= 240 for word in found[3][240:])
    assert annotator.annotate([]) == Annotation((), parsed=True)


def greek_words(sentence):
    return [token[0] for _, tokens in _pieces([sentence], "el") for token in tokens]


def test_greek_prepositions_are_cut_from_their_articles():
    words = greek_words("Στην στοά, απ' ό,τι είδα, πάμε στους 1.000.")
    assert " ".join(words) == "Σ την στοά , απ' ό,τι είδα , πάμε σ τους 1.000 ."


@pytest.mark.skipif(not TREEBANKS.is_dir(), reason="the treebanks are not unpacked")
def test_greek_is_cut_as_its_treebank_is():
    blocks = (TREEBANKS / "el_gdt-ud-test.conllu").read_text(encoding="utf-8").strip()
    agree = [
        greek_words(re.search(r"# text = (.*)", block)[1])
        == re.findall(r"^\d+\t([^\t]+)", block, re.MULTILINE)
        for block in blocks.split("\n\n")
    ]
    # The others have abbreviations, dates and the like.
    assert np.mean(agree) > 0.85


def test_a_folders_name_stays_text_in_the_advised_command(tmp_path):
    pytest.importorskip("stanza", reason="needs the extra stanza")
    folder = tmp_path / "Ann's $HOME `x` %PATH% !é"
    folder.mkdir()
    with pytest.raises(InputError, match="no Stanza tagger") as caught:
        resolve_annotator(folder, "en")
    literal = re.search(r'model_dir=(.*)\)"', str(caught.value))[1]
    command = f'"{sys.executable}" -c "import os; assert os.path.isdir({literal})"'
    assert subprocess.run(command, shell=True).returncode == 0


def test_a_pipeline_of_ones_own(models):
    pipeline = own_pipeline(models, "tokenize,pos")
    tagger = resolve_annotator(pipeline, "en")
    annotation = tagger.annotate([SENTENCE])
    assert (tagger.name, annotation.parsed) == ("stanza:pos", False)
    assert list(syntax_views(annotation)) == ["tag pairs"]
    assert resolve_annotator(tagger, "en") is tagger
    with pytest.raises(InputError, match="is for 'en', and the text is in 'nl'"):
        resolve_annotator(pipeline, "nl")
    with pytest.raises(InputError, match="no tagger"):
        resolve_annotator(own_pipeline(models, "tokenize"), "en")


def test_features_by_hand():
    words = (
        Word(0, 2, "PRON", 2, "nsubj:pass"),
        Word(3, 6, "AUX", 2, "aux:pass"),
        Word(7, 11, "VERB", -1, "root"),
    )
    annotation = Annotation((words, (), words), parsed=True)
    rates = {
        name: counts.tolist() for name, counts in syntax_rates(annotation).items() if counts.any()
    }
    once = {name: [1, 0, 1] for name in ("verbs", "auxiliaries", "pronouns", "passive auxiliaries")}
    assert rates == once | {"words before their head": [2, 0, 2]}
    assert list(syntax_rates(annotation)) == list(syntax_rates(Annotation((), parsed=True)))
    for view in syntax_views(annotation).values():
        assert view.units.tolist() == [0, 0, 0, 2, 2, 2]
        assert len(set(view.hashes)) == 3


def test_a_missing_extra_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "stanza", None)
    with pytest.raises(InputError, match=r'pip install "\.\[stanza\]"'):
        resolve_annotator(tmp_path, "en")


def test_a_folder_without_a_parser_only_tags(models, tmp_path):
    shutil.copytree(models, tmp_path / "copy", ignore=shutil.ignore_patterns("depparse"))
    assert resolve_annotator(tmp_path / "copy", "en").name == "stanza:pos"


def test_a_damaged_model_is_an_input_error(models, tmp_path, capfd):
    shutil.copytree(models, tmp_path / "copy")
    (tmp_path / "copy/en/pos/tiny.pt").write_bytes(b"cut short")
    with pytest.raises(InputError, match="cannot be loaded"):
        resolve_annotator(tmp_path / "copy", "en")
    assert capfd.readouterr() == ("", "")


def test_the_advised_download_is_what_the_annotator_loads(models, tmp_path):
    """Stanza's own download code fetches the tiny models from a server that this test runs."""
    served, home = shutil.copytree(models, tmp_path / "served"), tmp_path / "home"
    home.mkdir()
    with pytest.raises(InputError, match="no Stanza tagger") as caught:
        resolve_annotator(home, "en")
    advice = re.search(r'python -c "(.*)"', str(caught.value))[1]
    shutil.copy(served / "resources.json", served / "resources_test.json")
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        code = (
            f"{advice}; from diarize.text.annotation import resolve_annotator; "
            "print(resolve_annotator('stanza', 'en').name)"
        )
        settings = {
            "STANZA_RESOURCES_URL": url,
            "STANZA_RESOURCES_VERSION": "test",
            "STANZA_MODEL_URL": url + "/{lang}/{filename}",
            "STANZA_RESOURCES_DIR": str(home),
            "no_proxy": "127.0.0.1",
        }
        done = subprocess.run(
            [sys.executable, "-c", code], env=os.environ | settings, capture_output=True, text=True
        )
        server.shutdown()
    assert done.stdout == "stanza:pos+depparse\n", done.stderr


def test_published_methods_use_the_annotator(models):
    problems, names = made_set("intrusions", 4), ["karas", "kuznetsov", "pqplaginn"]
    ranked = evaluation.compare(names, problems, folds=2, annotator=models)
    assert [row.failures for row in ranked.rows] == [0, 0, 0]
    assert not any("without a" in note for note in ranked.notes)
    assert ranked.manifest["options"]["annotator"] == "stanza:pos+depparse"
    found = diarize.find_intrusions(
        problems[0].text, method="kuznetsov", annotator=models, language="en"
    )
    assert "annotator is not used" in found.notes[-1]


def test_a_model_insists_on_its_annotator(models, tmp_path):
    from diarize.training import fit_model

    path, text = tmp_path / "syntax.model", made([0, 0, 1, 1]).text
    model = fit_model(made_set("diarization", 9), like="patchwork", annotator=models)
    model.save(path)
    assert "syntax: distance" in model.core.outliers.features
    assert diarize.segment(text, 2, preset=path, annotator=models, language="en").n_authors == 2
    for preset, given in [
        (path, None),
        (path, own_pipeline(models, "tokenize,pos")),
        ("prose", models),
    ]:
        with pytest.raises(InputError, match="was trained with"):
            diarize.segment(text, preset=preset, annotator=given, language="en")
