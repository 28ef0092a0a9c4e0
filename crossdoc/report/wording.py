"""A collection's result in words, the same on a page and in a terminal."""

from crossdoc.records import RankingLike, groups_of
from diarize.report.wording import LIKENESS_CAUTION, count, percent

CAUTION = LIKENESS_CAUTION


def strength(result: RankingLike, value: float) -> str:
    return percent(value) if result.method == "default" else f"score {value:.2f}"


def headline(result: RankingLike) -> str:
    documents = count(len(result.names), "document")
    if len(result.names) - len(result.unjudged) < 2:
        return f"{documents}: too few could be judged to compare any."
    if (groups := groups_of(result)) is None:
        if not result.links:
            return f"{documents}: no links."
        return (
            f"{documents}: the strongest link has {strength(result, result.links[0].probability)}."
        )
    if not groups:
        return f"{documents}: no two are alike enough in style to be grouped."
    grouped = sum(len(group.texts) for group in groups)
    return (
        f"{documents}: {grouped:,} fall into {count(len(groups), 'group')} "
        "that may each have one writer."
    )
