"""Numbers and verdicts in words, the same on a page and in a terminal."""

from collections.abc import Sequence
from string import ascii_uppercase

from diarize.records import AuthorKind
from diarize.report.excerpts import Excerpt
from diarize.report.protocols import (
    AttributionLike,
    BreachesLike,
    CheckLike,
    SegmentationLike,
    VerificationLike,
)

CAUTION = "A change of style is a reason to look, not proof."
LIKENESS_CAUTION = "A likeness of style is a reason to look, not proof."
FLAG_CAUTION = "A flag is a reason to look, not proof."
MODEL_CAUTION = (
    "A grammar checker, a translator or permitted help can also leave a language model's manner."
)
SMALL_THINGS = "No single habit differs beyond chance: the difference lies in many small things."
SMALL_LIKENESSES = (
    "No single habit is shared beyond chance: the likeness lies in many small things."
)


def count(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: "1 passage", "1,200 passages"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def amount(number: float, noun: str) -> str:
    """Like `count`, for an expected number: "0.15 false alarms"."""
    shown = f"{number:.2g}" if number < 10 else f"{number:,.0f}"
    return f"{shown} {noun if shown == '1' else noun + 's'}"


def listed(names: Sequence[str], most: int) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def in_series(names: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def percent(probability: float) -> str:
    """A probability in percent. Never 0% or 100%, since no estimate from style is certain."""
    if probability < 0.01:
        return "under 1%"
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def rate(share: float) -> str:
    """A rate in percent. It is not rounded, since the user chose it."""
    return f"{share * 100:g}%"


def rounded(p_value: float, limit: float) -> str:
    """A p-value in two digits, or in more where two would fall on the wrong side of `limit`."""
    roundings = (f"{p_value:.{digits}g}" for digits in range(2, 18))
    return next(shown for shown in roundings if (float(shown) > limit) == (p_value > limit))


def p_value(check: CheckLike | VerificationLike) -> str:
    return "" if check.p_value is None else rounded(check.p_value, check.false_alarm_rate)


def how_common(p_value: float) -> str:
    """A p-value as a number of people, such as "about 1 in 200"."""
    if p_value < 0.001:
        return "fewer than 1 in 1,000"
    if p_value < 0.1:
        return f"about 1 in {float(f'{1 / p_value:.1g}'):,.0f}"
    return f"about {round(p_value * 10)} in 10" if p_value < 0.95 else "nearly all"


def author_kind(kind: AuthorKind) -> str:
    """The kind of author as a phrase, or "" where it is unknown."""
    return "" if kind == "unknown" else f"reads like a {kind}"


def passages_kind(excerpts: Sequence[Excerpt]) -> AuthorKind:
    """One kind of author for several passages: a language model if one is, a person if all are."""
    kinds = {excerpt.author_kind for excerpt in excerpts}
    if "language model" in kinds:
        return "language model"
    return "person" if kinds == {"person"} else "unknown"


def author_label(result: SegmentationLike, author: int) -> str:
    """An author's name, or else a letter, since "Author 1" could be taken for 1 in the JSON."""
    if result.author_names and (name := result.author_names[author]):
        return name
    rounds, letter = divmod(author, len(ascii_uppercase))
    return f"Author {ascii_uppercase[letter]}{rounds + 1 if rounds else ''}"


def check_headline(check: CheckLike, passages: int) -> str:
    if check.verdict == "inconclusive":
        return "Inconclusive: this text could not be judged, which says nothing against its writer."
    if check.verdict == "consistent":
        return "Consistent: the style varies no more than is usual for one writer."
    what = "the style varies"
    if passages:
        what = f"{count(passages, 'passage')} {'differs' if passages == 1 else 'differ'} in style"
    return f"Suspicious: {what} more than is usual for one writer."


def segmentation_headline(result: SegmentationLike) -> str:
    authors, parts = count(result.n_authors, "author"), count(len(result.segments), "part")
    chances = result.n_authors_probabilities
    ending = f", in {parts}." if result.n_authors > 1 else "."
    if len(chances) < 2:
        return f"The text is taken to have {authors}{ending}"
    chance = percent(chances[result.n_authors])
    return f"The style suggests {authors} (probability {chance}){ending}"


def breaches_headline(result: BreachesLike) -> str:
    if not result.breaches:
        return "No change of author was found."
    return f"The style suggests a change of author in {count(len(result.breaches), 'place')}."


def verification_headline(result: VerificationLike) -> str:
    if result.probability is None:
        return "Inconclusive: the texts could not be compared, which says nothing against anyone."
    if result.verdict == "different":
        return "Different: this reads less like the known writing than is usual."
    if result.verdict == "inconclusive":
        return (
            "Inconclusive: shown neither to match nor to differ, which says nothing against anyone."
        )
    if result.stranger_p_value is None:
        # A result stored by 0.1.0, whose "same" meant no more than this.
        return "Not shown to differ from the known writing."
    return "Same: this reads more like the known writing than a stranger's text does."


def verification_figures(result: VerificationLike) -> list[str]:
    if result.probability is None or result.p_value is None:
        return []
    limit = rate(result.false_alarm_rate)
    found = [
        f"Compared with {count(result.known_words, 'word')} in {count(result.known_texts, 'text')}"
        f". If one writer had a chance of {rate(result.prior)} before reading, it is now "
        f"{percent(result.probability)}.",
        f"Of texts by a known writer, {percent(result.p_value)} differ at least this much (p = "
        f"{p_value(result)}). Up to {limit} of them are called different.",
    ]
    if result.stranger_p_value is not None:
        found.append(
            f"Of texts by a stranger, {percent(result.stranger_p_value)} are at least this alike. "
            f"Up to {limit} of them are called the same."
        )
    return found


def attribution_headline(result: AttributionLike) -> str:
    if not result.probabilities:
        return "Inconclusive: the texts could not be compared, which says nothing against anyone."
    if result.author is None:
        return "Nobody is likely enough to be named."
    if result.method != "default":
        return f"Of these people, {result.author} is the nearest."
    chance = percent(result.probabilities[result.author])
    return f"This reads like {result.author} (probability {chance})."


def attribution_rows(result: AttributionLike) -> list[tuple[str, str]]:
    """Each person who was compared with, and their probability or score."""
    if result.method != "default":
        return [(name, f"score {score:.2f}") for name, score in result.probabilities.items()]
    rows = [(name, percent(chance)) for name, chance in result.probabilities.items()]
    return [*rows, ("Someone else", percent(result.someone_else))] if rows else []


def attribution_prior(result: AttributionLike) -> str:
    if result.method != "default" or not result.probabilities:
        return ""
    return f"Before reading, the chance that one of them wrote it was set at {result.prior:.0%}."
