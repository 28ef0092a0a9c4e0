"""A batch in a few sentences."""

from collections import Counter
from collections.abc import Sequence

from diarize.batch.rows import Tally
from diarize.report.wording import count, rate

_VERDICTS = ("suspicious", "consistent", "inconclusive", "error")
_EARLIER_VERDICTS = ("different", "same", "inconclusive", "unmatched")
_UNMATCHED_NAMED = 50


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def _counts(tally: Counter[str | None], verdicts: Sequence[str]) -> str:
    words = {"error": "not checked"}
    return ", ".join(f"{tally[name]:,} {words.get(name, name)}" for name in verdicts if tally[name])


def _false_alarms(judged: int, limit: float) -> list[str]:
    if judged <= 1:
        return [f"Up to {rate(limit)} of honest documents raise a false alarm."] * judged
    amount = f"{judged * limit:.2g}" if judged * limit < 10 else f"{judged * limit:,.0f}"
    return [
        f"At a rate of {rate(limit)}, expect up to {amount} false alarm{'s' * (amount != '1')} "
        f"on average among {count(judged, 'judged document')}, even if all are honest."
    ]


def summary(tally: Tally, false_alarm_rate: float) -> list[str]:
    own: Counter[str | None] = Counter()
    earlier: Counter[str | None] = Counter()
    flagged = 0
    for (verdict, earlier_verdict), size in tally.items():
        own[verdict] += size
        earlier[earlier_verdict] += size
        flagged += size * (verdict == "suspicious" or earlier_verdict == "different")
    documents, verdicts = count(tally.total(), "document"), _counts(own, _VERDICTS)
    alarms = _false_alarms(own["suspicious"] + own["consistent"], false_alarm_rate)
    if not any(earlier):
        return [f"{documents}: {verdicts}.", *alarms]
    further = f"That comparison has false alarms of its own, up to {rate(false_alarm_rate)} more."
    return [
        f"{documents}: {flagged:,} flagged by one or both of two tests.",
        f"Within each document: {verdicts}.",
        *alarms,
        f"Against earlier work: {_counts(earlier, _EARLIER_VERDICTS)}.",
        *[further] * any(earlier[name] for name in ("different", "same", "inconclusive")),
    ]


def unmatched_summary(submissions: Sequence[str], earlier: Sequence[str]) -> list[str]:
    """For the files on either side that found no match."""
    sentences = []
    if submissions:
        sentences.append(f"No earlier work was found for: {listed(submissions, _UNMATCHED_NAMED)}.")
    if earlier:
        sentences.append(f"No submission was found for: {listed(earlier, _UNMATCHED_NAMED)}.")
    if sentences:
        sentences.append(
            "Students are matched by the name of their own folder or file. If that is only part "
            'of the name, give --student-pattern, such as "^([^_]+)_" for ann_essay.docx.'
        )
    return sentences
