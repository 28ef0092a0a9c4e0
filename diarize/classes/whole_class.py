"""What the tests are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from diarize.classes.essays import Essay
from diarize.classes.reference import HonestClasses

if TYPE_CHECKING:
    from diarize.classes.writers import Writers


@dataclass(frozen=True)
class WholeClass:
    """Every submission of one class that could be read, and their comparisons as whole texts."""

    essays: Sequence[Essay]
    writers: "Writers"
    false_alarm_rate: float
    reference: HonestClasses
