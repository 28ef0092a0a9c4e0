"""docs/api.md, made from the docstrings: a summary to read in the file, and mkdocstrings' lines."""

import dataclasses
import inspect
import os
from importlib import import_module

from tests.support.paths import ROOT

PAGE = ROOT / "docs" / "api.md"
_HEAD = """\
<!-- Made from the docstrings by `python -m tests.test_public_surface`. -->

# API reference

These are all the public names, which [the two promises](index.md#two-promises) cover. Anything else
may change. [The Python interface](library.md) explains how they work together. `help()` on a name
gives its parameters and examples, and so does this page in the built manual.
"""


def _call(name, function, hidden):
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name not in hidden.get(name, ())
    ]
    return f"{name}{inspect.Signature(parameters)}"


def _members(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith(("diarize", "crossdoc"))]
    fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    names = dict.fromkeys([*fields, *(name for base in ours for name in vars(base))])
    return [name for name in names if not name.startswith("_")]


def _summary(name, value, in_part, hidden):
    if not callable(value):
        return f"- `{name}`: {', '.join(f'`{item}`' for item in value)}"
    first = " ".join(inspect.getdoc(value).split("\n\n")[0].split())
    source = os.path.relpath(inspect.getsourcefile(inspect.unwrap(value)), PAGE.parent)
    title = name if inspect.isclass(value) else _call(name, value, hidden)
    line = f"- `{title}`  \n  {first} [Source]({source.replace(os.sep, '/')})."
    members = inspect.isclass(value) and (in_part.get(name, "").split() or _members(value))
    return f"{line}  \n  Has {', '.join(f'`{member}`' for member in members)}." if members else line


def _directive(path, in_part):
    members = in_part.get(path.rpartition(".")[2], "").split()
    options = f"\n    options:\n      members: [{', '.join(members)}]" if members else ""
    return f"::: {path}{options}"


def api_page(packages, returned, in_part, hidden):
    """The arguments are the tables at the top of `tests/test_public_surface.py`."""
    sections = {
        f"`{package}`": [(package, name) for name in import_module(package).__all__]
        for package in packages
    }
    sections["Types that the calls return"] = [
        (home, name) for home, names in returned.items() for name in names
    ]
    parts, first_paths = [_HEAD], {}
    for title, names in sections.items():
        found = [(home, name, getattr(import_module(home), name)) for home, name in names]
        found = [entry for entry in found if not inspect.ismodule(entry[2])]
        found.sort(key=lambda entry: inspect.isclass(entry[2]))
        # A name that two packages export is documented under the first.
        paths = [f"{home}.{name}" for home, name, _ in found]
        paths = [
            path
            for path, (*_, value) in zip(paths, found, strict=True)
            if first_paths.setdefault(id(value), path) == path
        ]
        parts += [
            f"## {title}\n",
            "".join(_summary(name, value, in_part, hidden) + "\n" for _, name, value in found),
            "".join(_directive(path, in_part) + "\n" for path in paths),
        ]
    return "\n".join(parts)
