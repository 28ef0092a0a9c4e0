"""The examples in docstrings run as they are printed."""

import doctest
from importlib import import_module

import pytest

import crossdoc
import diarize
from tests.support.paths import ROOT

WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for package in ("diarize", "crossdoc")
    for path in sorted((ROOT / package).rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_of_a_module_run(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testmod(
        import_module(name),
        # Without the module's own names, which a reader does not have.
        globs={"diarize": diarize, "crossdoc": crossdoc},
        optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE,
    )
    assert attempted
    assert not failed
