"""What a comparison with known writing returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

from diarize.errors import InputError
from diarize.results import Evidence, Reference, StoredResult, load_each


@dataclass(frozen=True, eq=False, kw_only=True)
class WholeTextResult(StoredResult):
    """A result about whole texts, so with no place along a text to draw."""

    # For the fields that JSON does not hold as they are.
    _loaders: ClassVar[Mapping[str, Callable[[Any], Any]]]

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any], *, text: str | None = None) -> Self:
        """Load what `to_dict` wrote."""
        plain = super().from_dict(stored)
        try:
            return replace(plain, **{key: load(stored[key]) for key, load in cls._loaders.items()})
        except (KeyError, TypeError) as error:
            raise InputError(f"the stored result is damaged: {error!r}") from error


@dataclass(frozen=True, eq=False, kw_only=True)
class Verification(WholeTextResult):
    """Whether a text is by the author of some known writing.

    `probability` is that of one author, given `prior`. `p_value` is the share of comparable
    texts that look at least this unlike their own author's other writing.
    """

    _type = "verification"
    _loaders: ClassVar = {"evidence": load_each(Evidence)}

    verdict: Literal["same", "different", "inconclusive"]
    probability: float | None = None
    p_value: float | None = None
    prior: float
    false_alarm_rate: float
    words: int
    known_words: int
    known_texts: int
    reference: Reference | None = None
    evidence: tuple[Evidence, ...] = ()

    def to_html(self, title: str = "Document") -> str:
        """The report as one self-contained page."""
        from diarize.report.pages import render

        return render("verification.html", title=title, result=self)
