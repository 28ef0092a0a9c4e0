"""The terms that models name, and that nothing non-commercial serves the preset open."""

import tomllib
from dataclasses import replace

import pytest

import crossdoc
import diarize
from diarize.classes.reference import load_reference
from diarize.cli import main
from diarize.models import archive
from diarize.models.archive import SHIPPED, read_archive
from diarize.models.core import network_parts
from diarize.models.model import Model
from diarize.models.presets import PRESETS, base_preset, load_model
from diarize.models.terms import NON_COMMERCIAL, SHARE_ALIKE, TERMS_PART
from diarize.training import fit_model, read_corpus, splice
from diarize.writers.model import load_model as load_linking_model
from recipes.prose_corpora import COMMERCIAL
from tests.support.made_corpus import write_corpus
from tests.support.paths import ROOT


@pytest.fixture
def opened(monkeypatch):
    """The names of the shipped model files that are asked for, loaded before or not."""
    names, load = set(), archive._load

    def recording(path, *others):
        if path.parent == SHIPPED:
            names.add(path.name)
        return load(path, *others)

    monkeypatch.setattr(archive, "_load", recording)
    return names


@pytest.mark.parametrize("preset", PRESETS)
def test_only_open_allows_commercial_use(preset):
    assert load_model(preset).terms == (SHARE_ALIKE if preset == "open" else NON_COMMERCIAL)


def test_a_file_that_names_no_terms_has_the_stricter_ones():
    assert TERMS_PART not in read_archive(SHIPPED / "prose-2.model", "model")
    assert Model.load(SHIPPED / "prose-2.model").terms == NON_COMMERCIAL


def test_terms_are_no_part_of_a_models_identity():
    model = load_model("open")
    assert replace(model, terms=NON_COMMERCIAL).identity == model.identity


def test_the_package_names_the_terms_of_its_models():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    texts = "".join((ROOT / name).read_text(encoding="utf-8") for name in project["license-files"])
    for terms in (SHARE_ALIKE, NON_COMMERCIAL):
        assert terms.licence in project["license"].split(" AND ")
        assert f"## {terms.licence}" in texts


def test_the_reference_of_open_holds_only_commercial_corpora():
    corpora = {one.corpus for one in load_model("open").calibration.known}
    assert corpora <= {*COMMERCIAL, "novels"}


@pytest.mark.parametrize("language", ["de", "el", "fr", "nl", "pt", "uk"])
def test_open_has_no_reference_where_its_rate_is_not_shown(language):
    assert load_model("open").calibration.rank(0.9, 500, language, 1) is None


def test_open_answers_from_its_own_file(one_voice, two_voices, opened):
    assert diarize.segment(two_voices, preset="open").n_authors == 2
    assert diarize.find_breaches(two_voices, preset="open").breaches
    assert diarize.find_intrusions(one_voice, preset="open").verdict == "consistent"
    assert opened == {"open.model"}


def test_known_writing_and_collections_take_the_linking_model_of_open(
    one_voice, two_voices, opened
):
    diarize.segment(two_voices, known={"Ann": [one_voice]}, preset="open")
    crossdoc.verify(two_voices, [one_voice], preset="open")
    crossdoc.cluster([one_voice, two_voices], preset="open")
    assert opened == {"open.model", "linking-open.model"}
    assert load_linking_model("open").terms == SHARE_ALIKE


def test_open_rejects_no_text_as_a_persons_own():
    folder = ROOT / "examples" / "crossdoc-class"
    known, *texts = map(diarize.read, sorted(folder.glob("*.txt"))[:5])
    results = [
        crossdoc.verify(text, [known], false_alarm_rate=0.4, preset="open") for text in texts
    ]
    assert "different" not in {result.verdict for result in results}
    assert any("preset open" in note for result in results for note in result.notes)


def test_a_class_takes_every_part_from_open(one_voice, two_voices, tmp_path, opened):
    for name, text in {"now/ann": two_voices, "now/bo": one_voice, "then/ann": one_voice}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.txt").write_text(text, encoding="utf-8")
    report = diarize.check_class(tmp_path / "now", known=tmp_path / "then", preset="open")
    assert opened == {"open.model", "linking-open.model"}
    assert load_reference("open").name in report.model
    assert load_reference("prose").name not in report.model
    main(["check", str(tmp_path / "now"), "--known", str(tmp_path / "then"), "--preset", "open"])
    assert opened == {"open.model", "linking-open.model"}


def test_under_open_a_method_has_the_settings_of_the_commercial_corpus(two_voices, opened):
    result = diarize.segment(two_voices, method="pelt", preset="open")
    assert any("PAN documents" in note for note in result.notes)
    with pytest.raises(diarize.InputError, match="non-commercial"):
        diarize.segment(two_voices, method="pelt+learned", preset="open")
    assert opened == {"open.model"}


def test_a_model_like_open_holds_nothing_of_prose(tmp_path, capsys, opened):
    splices, path = tmp_path / "splices", tmp_path / "own.model"
    assert main(["splice", str(write_corpus(tmp_path)), "-o", str(splices), "--count", "20"]) == 0
    assert main(["train", str(splices), "-o", str(path), "--like", "open"]) == 0
    assert opened == {"open.model"}
    assert "CC BY-SA" in " ".join("".join(capsys.readouterr()).split())
    model, base = Model.load(path), load_model("open")
    assert (model.terms, base_preset(path)) == (SHARE_ALIKE, "open")
    assert network_parts(model.core.network) == network_parts(base.core.network.only(["en"]))
    assert model.generated.to_parts() == base.generated.to_parts()
    assert model.calibration.known


def test_a_model_like_prose_inherits_its_terms_and_cannot_pass_for_open(tmp_path):
    problems = splice(read_corpus([write_corpus(tmp_path)]), 20, seed=1, varied=False)
    model = fit_model(problems)
    assert (model.terms, base_preset(model)) == (NON_COMMERCIAL, "prose")
    with pytest.raises(diarize.InputError, match="non-commercial"):
        fit_model(problems, like="open", prose=model)
