"""How training reports the progress of its long loops."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

# Takes a loop's items and its title, and yields the items, as `tqdm.tqdm` does.
ProgressBar = Callable[[Sequence[Any], str], Iterable[Any]]


def no_progress_bar(items: Sequence[Any], title: str) -> Iterable[Any]:
    """The `ProgressBar` that shows nothing."""
    return items
