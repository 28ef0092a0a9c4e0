"""Numbers in words, the same on a page and in a terminal."""


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Gives "1 passage" and "1,200 passages"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(probability: float) -> str:
    """Never 0% or 100%, since nothing that is estimated from style is certain."""
    if probability < 0.01:
        return "under 1%"
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"
