"""Writing to a terminal, where users' text must never act as a code or as markup."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from rich.console import Console
from rich.text import Text

from diarize.printable import one_line

_Item = TypeVar("_Item")


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # Rich would exit with 1, which scripts read as "suspicious".
        raise BrokenPipeError


def console(*, stderr: bool = False) -> Console:
    """A rich console that reads no markup. Pass users' text through `one_line` first."""
    return _Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(*pieces: str | tuple[str, str], stderr: bool = False) -> None:
    """Print one line, made of strings and (string, rich style) pairs. Any text is safe here."""
    line = Text()
    for piece in pieces:
        words, style = (piece, None) if isinstance(piece, str) else piece
        line.append(one_line(words), style)
    console(stderr=stderr).print(line, soft_wrap=True)


def warn(message: str) -> None:
    """Print one line on stderr."""
    say(message, stderr=True)


def print_json(value: Mapping[str, Any]) -> None:
    """Print one line of JSON, in ASCII so that it survives any terminal or pipe."""
    print(json.dumps(value), flush=True)


@contextmanager
def progress_bar(description: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Show a bar on stderr, if that is a terminal, and give a function that moves it one step.

    The function also takes `advance`, `completed`, `total` and `description`, as rich does.
    """
    if not sys.stderr.isatty():
        yield lambda **_: None
        return
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        TextColumn,
        TimeRemainingColumn,
    )

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Progress(
        *columns,
        TimeRemainingColumn(),
        console=console(stderr=True),
        transient=True,
        # What goes to a pipe or a file must stay there.
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda **changes: bar.update(task, **(changes or {"advance": 1}))


@contextmanager
def progress_steps(first: str) -> Iterator[Callable[[str, int, int], None]]:
    """Show a bar, and give a function for the `progress` of the library's calls."""
    with progress_bar(first) as move:
        yield lambda step, done, total: move(description=step, completed=done, total=total)


def progress(items: Iterable[_Item], description: str, total: int | None = None) -> Iterator[_Item]:
    """Yield `items` under a progress bar."""
    if total is None and hasattr(items, "__len__"):
        total = items.__len__()
    with progress_bar(description, total) as step:
        for item in items:
            yield item
            step()


def say_notes(notes: Iterable[str], indent: int = 0) -> None:
    for note in notes:
        say(" " * indent, (f"Note: {note}", "dim"))
