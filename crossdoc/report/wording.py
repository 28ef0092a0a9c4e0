"""A collection's result in words, the same on a page and in a terminal."""

from crossdoc.results import Clustering, Ranking
from diarize.report.wording import LIKENESS_CAUTION, count, percent

CAUTION = LIKENESS_CAUTION


def strength(result: Ranking, value: float) -> str:
    return percent(value) if result.method == "default" else f"score {value:.2f}"


def headline(result: Ranking) -> str:
    documents = count(len(result.names), "document")
    if len(result.names) - len(result.unjudged) < 2:
        return f"{documents}: too few could be judged to compare any."
    if not isinstance(result, Clustering):
        if not result.links:
            return f"{documents}: no links."
        return (
            f"{documents}: the strongest link has {strength(result, result.links[0].probability)}."
        )
    if not result.groups:
        return f"{documents}: no two are alike enough in style to be grouped."
    grouped = sum(len(group.texts) for group in result.groups)
    return (
        f"{documents}: {grouped:,} fall into {count(len(result.groups), 'group')} "
        "that may each have one writer."
    )
