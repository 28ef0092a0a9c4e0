"""What the tests are given: every submission that could be read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from diarize.batch.work import Options
from diarize.classes.essays import Essay
from diarize.classes.reference import HonestClasses, load_reference
from diarize.options import Progress

if TYPE_CHECKING:
    from diarize.classes.writers import Writers


def no_progress(step: str, done: int, total: int) -> None:
    """A `Progress` that shows nothing."""


@dataclass(frozen=True)
class Cohort:
    """The `essays` of one class. The template among the `options` includes what was found.

    `linking` is the preset for comparing whole texts.
    """

    essays: Sequence[Essay]
    options: Options
    progress: Progress = no_progress
    reference: HonestClasses = field(default_factory=load_reference)
    linking: Any = "prose"

    @cached_property
    def writers(self) -> "Writers":
        """The comparisons of whole texts, which two tests share."""
        # Slow to load, and `check` has no need of it.
        from diarize.classes.writers import compare_writers

        return compare_writers(self.essays, self.options, self.linking, self.progress)
