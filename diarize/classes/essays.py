"""What the tests are given: each essay after its own check, and a class of them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.batch.inputs import InputFile
from diarize.classes.reference import HonestClasses
from diarize.classes.results import SharedPassage
from diarize.report.excerpts import Excerpt
from diarize.results import Evidence, IntrusionCheck
from diarize.writers import Verification

if TYPE_CHECKING:
    from diarize.features.table import Table
    from diarize.writers import EarlierMatch


@dataclass(frozen=True)
class Sharing:
    """The p-value of a submission's largest overlap, and the passages that are enough to flag."""

    p_value: float
    passages: tuple[SharedPassage, ...] = ()


@dataclass(frozen=True)
class Essay:
    """One submission that could be read.

    Attributes:
        name: The student's, or the document's.
        check: The check of its own style.
        words: Its length.
        excerpts: The passages of the check, as a reader looks them up.
        text: None in a batch that is too large to hold its texts.
        sharing: None if there is nothing to compare its wording with.
        earlier: The student's earlier work.
        doubt: Why earlier work that might be the student's is not used.
        comparison: With the earlier work, if a worker was asked for it.
        properties: What its files say of themselves.
        notes: Which of its files were used.
        unread: By file name, why a file or most of it is missing from the text.
    """

    name: str
    check: IntrusionCheck
    words: int
    excerpts: tuple[Excerpt, ...] = ()
    text: str | None = None
    sharing: Sharing | None = None
    earlier: tuple[InputFile, ...] = ()
    doubt: str | None = None
    comparison: Verification | None = None
    properties: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    unread: dict[str, str] = field(default_factory=dict)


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
    verification: Verification | None = None
    obstacle: str = ""
    words: int = 0
    texts: int = 0
    notes: tuple[str, ...] = ()


class ModelLike(NamedTuple):
    """The positions of the essays in a language model's manner, which makes any two alike.

    Attributes:
        apart: Those that read like a model's, if they are much of the class. They form a group of
            their own, since beside them people's essays would look odd and alike too.
        unlinked: Those that may be a model's, however few. No two of them are linked.
    """

    apart: Collection[int] = ()
    unlinked: Collection[int] = ()


@dataclass(frozen=True)
class LanguageGroup:
    """How some essays in one language compare. Its keys and lists give positions in the class.

    Attributes:
        members: The essays.
        links: Members by members: a z-score of likeness in style, or NaN.
        obstacle: Why a member would have no links.
        shared_subject: For two places in `members`, a warning if they are close in subject.
        earlier: For each essay that has earlier work.
        divided: The essays that have one most suspect passage.
        passages: A row for each of those against the class, or None if they are too few.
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
