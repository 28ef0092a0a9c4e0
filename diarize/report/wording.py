"""Numbers and verdicts in words, the same on a page and in a terminal."""

from string import ascii_uppercase

from diarize.linking.results import Verification
from diarize.results import Breaches, IntrusionCheck, Segmentation

CAUTION = "A change of style is a reason to look, not proof."


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Gives "1 passage" and "1,200 passages"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(probability: float) -> str:
    """Never 0% or 100%, since nothing that is estimated from style is certain."""
    if probability < 0.01:
        return "under 1%"
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def rate(share: float) -> str:
    """A rate that the user chose, so not rounded to a whole percent."""
    return f"{share * 100:g}%"


def p_value(check: IntrusionCheck | Verification) -> str:
    """Two digits, or more where two would fall on the wrong side of the false-alarm rate."""
    if check.p_value is None:
        return ""
    limit = check.false_alarm_rate
    roundings = (f"{check.p_value:.{digits}g}" for digits in range(2, 18))
    return next(shown for shown in roundings if (float(shown) > limit) == (check.p_value > limit))


def author_label(result: Segmentation, author: int) -> str:
    """Letters, so that "Author 1" on a page is never taken for author 1 of the JSON."""
    if result.author_names and (name := result.author_names[author]):
        return name
    rounds, letter = divmod(author, len(ascii_uppercase))
    return f"Author {ascii_uppercase[letter]}{rounds + 1 if rounds else ''}"


def check_headline(check: IntrusionCheck, passages: int) -> str:
    if check.verdict == "inconclusive":
        return "Inconclusive: this text could not be judged, which says nothing against its writer."
    if check.verdict == "consistent":
        return "Consistent: the style varies no more than is usual for one writer."
    what = "the style varies"
    if passages:
        what = f"{count(passages, 'passage')} {'differs' if passages == 1 else 'differ'} in style"
    return f"Worth a closer look: {what} more than is usual for one writer."


def segmentation_headline(result: Segmentation) -> str:
    authors, parts = count(result.n_authors, "author"), count(len(result.segments), "part")
    chances = result.n_authors_probabilities
    ending = f", in {parts}." if result.n_authors > 1 else "."
    if len(chances) < 2:
        return f"The text is taken to have {authors}{ending}"
    chance = percent(chances[result.n_authors])
    return f"The style suggests {authors} (probability {chance}){ending}"


def breaches_headline(result: Breaches) -> str:
    if not result.breaches:
        return "No change of author was found."
    return f"The style suggests a change of author in {count(len(result.breaches), 'place')}."


def verification_headline(result: Verification) -> str:
    if result.probability is None:
        return "Inconclusive: the texts could not be compared, which says nothing against anyone."
    if result.verdict == "different":
        return "Worth a closer look: this reads less like the known writing than is usual."
    is_rare = result.p_value is not None and result.p_value <= result.false_alarm_rate
    is_lowered = result.probability < result.prior
    if is_rare and is_lowered:
        return "Unlike the known writing, but not enough to outweigh the prior that was given."
    if is_rare:
        return "Not shown to differ: less alike than is usual, but another writer is no likelier."
    if is_lowered:
        return "Not shown to differ: a writer's own texts can be this unlike each other."
    if result.probability < 0.5:
        return "Like the known writing, but not enough to outweigh the prior that was given."
    return "Same: this reads like the known writing."


def verification_figures(result: Verification) -> list[str]:
    if result.probability is None or result.p_value is None:
        return []
    return [
        f"Compared with {count(result.known_words, 'word')} in {count(result.known_texts, 'text')}"
        f". If one writer had a chance of {rate(result.prior)} before reading, it is now "
        f"{percent(result.probability)}.",
        f"Of texts by a known writer, {percent(result.p_value)} differ at least this much (p = "
        f"{p_value(result)}). Up to {rate(result.false_alarm_rate)} of them are called different.",
    ]
