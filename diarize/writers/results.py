"""What a comparison with known writing returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from diarize.results import Evidence, Reference, StoredResult, are_probabilities

# The probability at which a person is named.
NAMING_THRESHOLD = 0.75


@dataclass(frozen=True, eq=False, kw_only=True)
class Verification(StoredResult):
    """Whether a text is by the author of some known writing.

    Attributes:
        verdict: "same", "different" or "inconclusive".
        probability: That of one author, given `prior`. None if the texts cannot be judged.
        p_value: The share of comparable texts that look at least this unlike their own author's
            other writing. None if the texts cannot be judged.
        stranger_p_value: The share of comparable strangers' texts that look at least this alike.
            Also None for texts of an unfamiliar kind without a background.
        prior: The probability of one author before reading.
        false_alarm_rate: The rate at which both p-values were tested.
        words: The number of words judged in the text.
        known_words: The number of usable words of known writing.
        known_texts: The number of usable known texts.
        background_texts: The number of usable texts in the background.
        reference: The trials behind `p_value`.
        evidence: Habits that the text shares with the known writing, or in which it differs.
    """

    _type = "verification"

    verdict: Literal["same", "different", "inconclusive"]
    probability: float | None = None
    p_value: float | None = None
    stranger_p_value: float | None = None
    prior: float
    false_alarm_rate: float
    words: int
    known_words: int
    known_texts: int
    background_texts: int = 0
    reference: Reference | None = None
    evidence: tuple[Evidence, ...] = ()

    def _is_coherent(self) -> bool:
        has_numbers = self.probability is not None and self.p_value is not None
        chances = self.probability, self.p_value, self.prior, self.false_alarm_rate
        return (
            super()._is_coherent()
            and are_probabilities((*chances, self.stranger_p_value))
            and (has_numbers or self.verdict == "inconclusive")
        )

    def to_html(self, title: str = "Document") -> str:
        """The report as one self-contained page, headed `title`."""
        from diarize.report.pages import render

        return render("verification.html", title=title, result=self)


@dataclass(frozen=True, eq=False, kw_only=True)
class Attribution(StoredResult):
    """Which of some people wrote a text.

    Attributes:
        author: The likeliest person, or None where nobody is likely enough.
        probabilities: For each person who could be compared with, the likeliest first.
        prior: The probability before reading that one of the people wrote the text.
        words: The number of words judged in the text.
        known_words: For each person, the number of usable words of known writing.
        method: "default" or "delta". The scores of "delta" are not probabilities.
        evidence: Habits that the text shares with the likeliest person, or in which it differs.
    """

    _type = "attribution"

    author: str | None = None
    probabilities: Mapping[str, float] = field(default_factory=dict)
    prior: float
    words: int
    known_words: Mapping[str, int]
    method: str = "default"
    evidence: tuple[Evidence, ...] = ()

    @property
    def someone_else(self) -> float:
        """The probability that none of the people in `probabilities` wrote the text."""
        return max(1 - sum(self.probabilities.values()), 0.0)

    def _is_coherent(self) -> bool:
        chances = list(self.probabilities.values())
        return (
            super()._is_coherent()
            and are_probabilities([*chances, sum(chances), self.prior])
            and self.probabilities.keys() <= self.known_words.keys()
            and self.author in (None, *self.probabilities)
        )

    def to_html(self, title: str = "Document") -> str:
        """The report as one self-contained page, headed `title`."""
        from diarize.report.pages import render

        return render("attribution.html", title=title, result=self)
