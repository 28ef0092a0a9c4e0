"""`encoder="neural"`, on the real transformers."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
import ruptures

import diarize
from diarize import evaluation, methods
from diarize.cli import main
from diarize.datasets.problem import Problem, turns_from
from diarize.models.archive import SHIPPED
from diarize.models.changes import NEVER, decide
from diarize.models.model import Model
from diarize.models.presets import load_model, shipped_encoders
from tests.conftest import ESSAYS
from tests.pipeline.test_forum import CHANGES, LINES

# Model-written.
WITH_ENCODER = ["--preset", "forum", "--encoder", "neural"]
# It stands for any model that was trained with an encoder.
PROSE_NEURAL = SHIPPED / "prose-neural.model"
DUTCH = (
    "Gisteren liep ik weer eens door het park, en ik vond het er maar kaal. "
    "Vroeger zaten we daar hele middagen, met koffie en veel te veel koek. "
    "De gemeente heeft inmiddels besloten dat het groenbeheer wordt uitbesteed. "
    "Overeenkomstig de geldende richtlijnen volgt hiervoor een openbare aanbesteding."
)


@pytest.fixture(scope="module")
def extra():
    if not (find_spec("torch") and find_spec("transformers")):
        pytest.skip("needs the extra neural")


@pytest.fixture(scope="module")
def transformers(extra):
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(shipped_encoders().adapters["en"].base, "config.json")
    except OSError as error:
        pytest.skip(f"needs the model hub: {error}")


def in_new_process(code, **environment):
    script = f"import sys\n{code}\nfrom diarize.cli import main\nsys.exit(main(sys.argv[1:]))"
    command = ["segment", str(ESSAYS / "one-voice.txt"), *WITH_ENCODER]
    done = subprocess.run(
        [sys.executable, "-c", script, *command],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    return done.returncode, " ".join(done.stderr.split())


@pytest.mark.parametrize("preset", ["prose", "patchwork", "forum"])
def test_a_copy_of_a_neural_model_is_whole(preset, tmp_path):
    shipped = Model.load(SHIPPED / f"{preset}-neural.model")
    shipped.save(tmp_path / "copy.model")
    assert Model.load(tmp_path / "copy.model").identity == shipped.calibration.model


def test_a_shipped_file_taken_from_its_siblings_names_what_it_lacks(tmp_path):
    with pytest.raises(diarize.InputError, match=r"shares parts with forum\.model"):
        Model.load(shutil.copy(SHIPPED / "forum-neural.model", tmp_path))


def test_a_missing_extra_says_what_to_install():
    status, error = in_new_process("sys.modules['transformers'] = None")
    assert (status, 'needs the extra "neural"' in error) == (2, True)


def test_no_network_and_no_cache_says_what_to_do(extra, tmp_path):
    status, error = in_new_process("", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
    assert (status, "Connect to the network once" in error) == (2, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoder": "bert-base-cased"}, "diarize train --encoder"),
        ({"encoder": 5}, "must be 'neural'"),
        ({"encoder": "neural", "method": "pelt"}, "default method only"),
        ({"encoder": "neural", "preset": SHIPPED / "prose.model"}, "without an encoder"),
    ],
)
def test_an_encoder_is_never_ignored(one_voice, options, cause):
    with pytest.raises(diarize.InputError, match=cause):
        diarize.segment(one_voice, **options)


def test_a_calibration_made_without_the_encoder_is_refused(extra, one_voice):
    calibration = diarize.calibrate([one_voice], preset="forum")
    with pytest.raises(diarize.InputError, match="same preset and encoder"):
        diarize.find_intrusions(
            one_voice, preset="forum", encoder="neural", calibration=calibration
        )


def test_it_tells_two_voices_from_one(transformers, one_voice, two_voices):
    result = diarize.segment(two_voices, preset=PROSE_NEURAL)
    assert (result.n_authors, result.model.rsplit("-", 1)[0]) == (2, "prose-neural")
    assert diarize.find_intrusions(one_voice, preset=PROSE_NEURAL).verdict == "consistent"


def test_wrapping_and_line_ends_change_nothing(transformers, two_voices):
    rewrapped = two_voices.replace("\n", "\r\n").replace("'", "’")
    found = [diarize.find_intrusions(text, preset=PROSE_NEURAL) for text in (two_voices, rewrapped)]
    assert found[0].p_value == found[1].p_value
    assert np.allclose(found[0].sentence_scores, found[1].sentence_scores)


def test_a_check_says_that_it_was_used(transformers, capsys):
    assert main(["check", str(ESSAYS / "one-voice.txt"), *WITH_ENCODER]) == 0
    assert "checked with the neural encoder" in capsys.readouterr().out


def test_the_commands_take_it(transformers, capsys):
    assert main(["breaches", str(ESSAYS / "two-voices.txt"), *WITH_ENCODER, "--json"]) == 0
    assert "forum-neural" in capsys.readouterr().out


def test_naming_says_that_it_does_without(transformers, one_voice, two_voices):
    result = diarize.segment(two_voices, preset=PROSE_NEURAL, known={"Ann": [one_voice]})
    assert "Known writing was compared without the encoder." in result.notes


def test_the_bench_takes_it(transformers):
    text = "".join(f"{line}\n" for line in LINES)
    problems = [Problem("thread", text, "changes", turns_from(CHANGES, text))]
    table = evaluation.compare(["forum", "no-border"], problems, encoder="neural")
    assert "forum-neural" in str(table.manifest["methods"]["forum"])
    assert "with a neural encoder" in table.to_markdown()
    assert table["forum"].outcomes[0].answer == problems[0].truth
    for named, cause in (("no-border", "none is named"), ("default", "takes no encoder")):
        with pytest.raises(diarize.InputError, match=cause):
            evaluation.compare([named], problems, encoder="neural")


def test_dutch_is_read_by_the_multilingual_transformer(transformers):
    assert "xlm" in shipped_encoders().adapter_for("nl").base
    result = diarize.segment(DUTCH, 2, preset=PROSE_NEURAL)
    assert (result.language, [s.author for s in result.segments]) == ("nl", [0, 1])


def test_forum_finds_plain_changes_and_none_before_a_blank_line(transformers):
    scorer = load_model("forum", "neural").line_scorer
    odds = scorer.log_odds(LINES)
    assert decide(odds).tolist() == CHANGES
    spaced = scorer.log_odds([*LINES[:3], "", *LINES[3:]])
    assert np.allclose(spaced, [*odds[:2], NEVER, *odds[2:]])


def test_the_vectors_serve_a_changepoint_search(transformers, two_voices):
    rows = methods.signal(two_voices, "neural")
    assert len(rows) == len(methods.sentences(two_voices))
    method = methods.from_changepoints(ruptures.Binseg("l2", jump=1), signal="neural", penalty=1.5)
    assert diarize.segment(two_voices, 2, method=method).n_authors == 2
