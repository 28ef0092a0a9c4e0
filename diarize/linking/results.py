"""What a comparison with known writing returns."""

from dataclasses import dataclass
from typing import Literal

from diarize.results import Evidence, Reference, StoredResult, are_probabilities


@dataclass(frozen=True, eq=False, kw_only=True)
class Verification(StoredResult):
    """Whether a text is by the author of some known writing.

    `probability` is that of one author, given `prior`. `p_value` is the share of comparable
    texts that look at least this unlike their own author's other writing.
    """

    _type = "verification"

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

    def _is_coherent(self) -> bool:
        has_numbers = self.probability is not None and self.p_value is not None
        chances = self.probability, self.p_value, self.prior, self.false_alarm_rate
        return (
            super()._is_coherent()
            and are_probabilities(chances)
            and (has_numbers or self.verdict == "inconclusive")
        )

    def to_html(self, title: str = "Document") -> str:
        """The report as one self-contained page, headed `title`."""
        from diarize.report.pages import render

        return render("verification.html", title=title, result=self)
