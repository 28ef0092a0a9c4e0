"""What the tests are given: a class's essays, and how they compare."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from diarize.classes.essays import Essay
from diarize.classes.reference import HonestClasses
from diarize.results import Evidence

if TYPE_CHECKING:
    from diarize.features.table import Table
    from diarize.writers import EarlierMatch, Verification


@dataclass(frozen=True)
class EarlierComparison:
    """One essay against its student's earlier work. It has a `match`, `verification` or `obstacle`.

    Attributes:
        match: The comparison within the class, where enough students have earlier work.
        verification: Otherwise, the answer of `verify`.
        obstacle: Why they could not be compared.
        words: The usable words of the earlier work.
        texts: The number of its usable texts.
        notes: What was left out.
    """

    match: "EarlierMatch | None" = None
    verification: "Verification | None" = None
    obstacle: str = ""
    words: int = 0
    texts: int = 0
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class LanguageGroup:
    """How the essays in one language compare. Its keys and lists give positions in the class.

    Attributes:
        members: The essays.
        links: Members by members: a z-score of likeness in style, or NaN.
        obstacle: Why a member would have no links.
        shared_subject: For two places in `members`, a warning if they are close in subject.
        earlier: For each essay that has earlier work.
        divided: The essays whose most suspect passage was set against the classmates'.
        passages: A row for each of those.
    """

    members: list[int]
    links: NDArray[np.float64]
    obstacle: str = ""
    shared_subject: Callable[[int, int], tuple[Evidence, ...]] | None = None
    earlier: Mapping[int, EarlierComparison] = field(default_factory=dict)
    divided: list[int] = field(default_factory=list)
    passages: "Table | None" = None


@dataclass(frozen=True)
class WholeClass:
    """Every submission of one class that could be read. Texts are compared within a language."""

    essays: Sequence[Essay]
    groups: Sequence[LanguageGroup]
    false_alarm_rate: float
    reference: HonestClasses

    def earlier(self, position: int) -> EarlierComparison | None:
        """None for an essay without earlier work."""
        return next((own.earlier[position] for own in self.groups if position in own.earlier), None)
