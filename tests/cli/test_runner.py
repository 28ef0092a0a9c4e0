import os
import shutil
import subprocess
import sys

import pytest

from diarize.cli import main
from diarize.cli.runner import run_program
from diarize.cli.terminal import say
from tests.support.drawn_results import ESSAYS

COMMAND = """
from diarize.cli.terminal import print_json, progress, say
from diarize.errors import InputError

def add_arguments(parser):
    parser.add_argument("code")

def run(args):
    exec(args.code)
    return 0
"""
LAUNCH = (
    "import sys; from diarize.cli.runner import run_program;"
    "sys.exit(run_program('toy', '', {'do': ''}, None))"
)


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A program of one command, which runs the code that it is given."""
    (tmp_path / "toy" / "cli").mkdir(parents=True)
    (tmp_path / "toy" / "cli" / "do.py").write_text(COMMAND)
    monkeypatch.syspath_prepend(tmp_path)

    def launch(code, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.run([sys.executable, "-c", LAUNCH, "do", code], cwd=tmp_path, **streams)

    return launch


def test_help_lists_the_commands_without_loading_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "diarize", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "calibrate" in done.stdout
    assert "argparse" in done.stderr
    assert "numpy" not in done.stderr


@pytest.mark.parametrize("command", ["segment", "check", "breaches", "calibrate"])
def test_each_command_has_help(command, capsys):
    assert main([command, "--help"]) == 0
    assert "--preset" in capsys.readouterr().out


@pytest.mark.parametrize("argv", [[], ["nothing"], ["segment"], ["segment", "a", "--js"]])
def test_a_wrong_command_line_is_one_line(argv, capsys):
    assert main(argv) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "--help" in line


@pytest.mark.usefixtures("toy")
@pytest.mark.parametrize(
    ("code", "status", "message"),
    [
        ("raise InputError('two\\nlines \\x1b[2J')", 2, "toy: error: two lines \ufffd[2J"),
        ("open('no/such')", 2, "toy: error: no/such: No such file or directory"),
        ("raise MemoryError", 2, "toy: error: out of memory; split the input into parts"),
        ("raise KeyboardInterrupt", 130, "toy: interrupted"),
    ],
)
def test_what_stops_a_command_is_one_line(code, status, message, capsys):
    assert run_program("toy", "", {"do": ""}, ["do", code]) == status
    assert capsys.readouterr().err == message + "\n"


def test_a_fault_is_not_taken_for_a_suspicious_file(toy):
    done = toy("1 / 0")
    assert done.returncode == 2
    assert b"ZeroDivisionError" in done.stderr


@pytest.mark.parametrize("code", ["say('x')", "print_json({})", "print('x')"])
def test_a_closed_pipe_ends_the_command_quietly(toy, code):
    reader, writer = os.pipe()
    os.close(reader)
    done = toy(code, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_terminal_without_greek_gets_escapes(toy):
    screen, terminal = pytest.importorskip("pty").openpty()
    done = toy("say('\\u03b1')", stdout=terminal, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    os.close(terminal)
    assert (done.returncode, os.read(screen, 100).strip()) == (0, b"\\u03b1")
    os.close(screen)


def test_redirected_output_is_utf_8_whatever_the_code_page(toy):
    code = "print('\\xe9'); say('\\u03b1'); raise InputError('\\u03b2')"
    done = toy(code, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.stdout.decode().split(), done.stderr.decode()[-2]) == (["é", "α"], "β")


def test_text_is_never_markup_or_a_code(capsys):
    say("[bold]a[/] :smile: \x1b]0;t\x07\x9b\u202eb\r\n\udcff")
    assert capsys.readouterr().out == "[bold]a[/] :smile: \ufffd]0;t\ufffd\ufffd\ufffdb \ufffd\n"


def test_the_progress_bar_is_for_a_terminal_and_leaves_stdout_alone(toy):
    code = "for n in progress([1, 2], 'Working'): print(n)"
    assert toy(code).stderr == b""
    screen, terminal = pytest.importorskip("pty").openpty()
    done = toy(code, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    assert b"Working" in os.read(screen, 10_000)
    os.close(screen)
    assert done.stdout == b"1\n2\n"


def run_without_openmp(line, folder):
    if sys.platform != "linux":
        pytest.skip("hides a library from Linux's loader")
    if os.path.exists(os.path.join(sys.base_prefix, "lib", "libgomp.so.1")):
        pytest.skip("this Python brings an OpenMP that cannot be hidden, as conda's does")
    (folder / "libgomp.so.1").touch()
    return subprocess.run(
        [sys.executable, "-m", *line.split()],
        cwd=shutil.copytree(ESSAYS, folder / "essays"),
        env=os.environ | {"LD_LIBRARY_PATH": str(folder)},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    "line", ["diarize segment two-voices.txt", "diarize check one-voice.txt", "crossdoc links ."]
)
def test_the_presets_answer_without_openmp(line, tmp_path):
    done = run_without_openmp(line, tmp_path)
    assert done.returncode == 0
    assert done.stdout
    assert "OpenMP" not in done.stderr


def test_without_openmp_one_line_says_what_to_install(tmp_path):
    done = run_without_openmp("diarize train sample --output own.model", tmp_path)
    (message,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert "needs OpenMP: install the package libgomp1" in message
