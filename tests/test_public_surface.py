"""`public_surface.txt` pins the public names, arguments and flags, and docs/api.md describes them.

After a change that is meant, `python -m tests.test_public_surface` writes both anew. A released
line that then goes away breaks someone's script, and needs an upgrade step in the changelog.
"""

import argparse
import dataclasses
import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from tests.support import api_page

PIN = Path(__file__).with_name("public_surface.txt")
PACKAGES = (
    "diarize",
    "diarize.evaluation",
    "diarize.features",
    "diarize.methods",
    "diarize.training",
    "crossdoc",
    "crossdoc.evaluation",
)
# Public calls return these, though no package exports them.
RETURNED = {
    "diarize.text.source": ["SourceText"],
    "diarize.features.table": ["Table"],
    "diarize.models.presets": ["Model"],
    "diarize.evaluation.comparison": ["Outcome", "Row"],
    "diarize.evaluation.statistics": ["Estimate"],
}
# Of these classes, only the members named are public.
IN_PART = {
    "Calibration": "description documents load model notes save",
    "Comparison": "breakdown documents manifest notes rows save "
    "to_csv to_dict to_latex to_markdown",
    "Model": "identity save",
    "Outcome": "answer case failure scores seconds",
    "Table": "names values",
}
# Strings that users pass, and the columns that they read.
VOCABULARIES = {
    "diarize preset": ("diarize.models.presets", "PRESETS"),
    "crossdoc method": ("crossdoc.methods", "METHODS"),
    "check CSV": ("diarize.classes.documents", "COLUMNS"),
    "check CSV with --known": ("diarize.classes.documents", "EARLIER_COLUMNS"),
    "read suffix": ("diarize.text.reading", "SUFFIXES"),
}
# For the recipes of the shipped models.
INTERNAL_ARGUMENTS = {"fit_model": {"comparisons", "encoders", "is_reference", "progress", "prose"}}


def call(name, function):
    """A line for the arguments whose order matters, and one for each keyword."""
    hidden = {"self", *INTERNAL_ARGUMENTS.get(function.__name__, ())}
    ordered, keywords = [], []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.name not in hidden:
            kept = keywords if parameter.kind is parameter.KEYWORD_ONLY else ordered
            kept.append(str(parameter.replace(annotation=parameter.empty)))
    return [f"{name}({', '.join(ordered)})", *(f"{name}(*, {keyword})" for keyword in keywords)]


def members(name, kind):
    if issubclass(kind, Exception):
        yield f"{name} is a {kind.__base__.__name__}"
        return
    ours = [base for base in kind.__mro__ if base.__module__.startswith(("diarize", "crossdoc"))]
    present = {n for base in ours for n in (*vars(base), *inspect.get_annotations(base))}
    if kind.__name__ in IN_PART:
        present &= set(IN_PART[kind.__name__].split())
    elif dataclasses.is_dataclass(kind) or issubclass(kind, tuple):
        if ordered := kind.__match_args__:
            yield f"{name}({', '.join(ordered)})"
        present -= set(ordered)
    for member in (member for member in present if not member.startswith("_")):
        value = getattr(kind, member, None)
        yield from call(f"{name}.{member}", value) if callable(value) else [f"{name}.{member}"]


def python_surface():
    for package in PACKAGES:
        module = import_module(package)
        for own in module.__all__:
            name, value = f"{package}.{own}", getattr(module, own)
            if inspect.ismodule(value):
                yield name
            elif inspect.isclass(value):
                yield from members(name, value)
            elif callable(value):
                yield from call(name, value)
            else:
                yield from (f"{name} has {item}" for item in value)
    for home, names in RETURNED.items():
        for name in names:
            yield from members(f"returned {name}", getattr(import_module(home), name))
    for title, (home, name) in VOCABULARIES.items():
        yield from (f"{title}: {word}" for word in getattr(import_module(home), name))


def command_surface():
    for program in ("diarize", "crossdoc"):
        for command in import_module(f"{program}.cli")._COMMANDS:
            parser = argparse.ArgumentParser(add_help=False)
            import_module(f"{program}.cli.{command}").add_arguments(parser)
            ordered = [a.metavar + (a.nargs or "") for a in parser._actions if not a.option_strings]
            yield " ".join([f"$ {program} {command}", *ordered])
            for action in (action for action in parser._actions if action.option_strings):
                flag = f"$ {program} {command} {' '.join(action.option_strings)}"
                value = "" if action.nargs == 0 else f" VALUE{action.nargs or ''}"
                has_default = action.nargs is None and action.default is not None
                default = f" = {action.default}" if has_default else ""
                yield flag + value + (" required" if action.required else default)
                yield from (f"{flag} takes {choice}" for choice in action.choices or ())


def surface():
    return sorted({*python_surface(), *command_surface()})


def test_nothing_public_is_removed_or_changed():
    assert sorted(set(PIN.read_text(encoding="utf-8").splitlines()) - set(surface())) == []


def test_nothing_becomes_public_by_accident():
    assert sorted(set(surface()) - set(PIN.read_text(encoding="utf-8").splitlines())) == []


def reference():
    return api_page.api_page(PACKAGES, RETURNED, IN_PART, INTERNAL_ARGUMENTS)


def test_the_reference_is_current():
    page = api_page.PAGE.read_text(encoding="utf-8")
    assert page == reference(), "run `python -m tests.test_public_surface`"


def test_importing_the_packages_loads_nothing_heavy():
    code = "import sys, crossdoc, diarize.evaluation; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "diarize" in loaded
    assert "numpy" not in loaded


if __name__ == "__main__":
    PIN.write_text("\n".join(surface()) + "\n", encoding="utf-8", newline="\n")
    api_page.PAGE.write_text(reference(), encoding="utf-8", newline="\n")
