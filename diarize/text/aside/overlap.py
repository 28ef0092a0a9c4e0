"""Making spans disjoint."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from diarize.spans import SetAside


def disjoint(spans: Iterable[SetAside]) -> list[SetAside]:
    """Sort spans and trim overlaps. The one that starts first, or else the longer, stays whole."""
    result: list[SetAside] = []
    for start, end, kind in sorted(spans, key=lambda span: (span.start, -span.end)):
        start = max(start, result[-1].end) if result else start
        if start < end:
            result.append(SetAside(start, end, kind))
    return result


def outside(spans: Iterable[SetAside], others: list[SetAside]) -> Iterator[SetAside]:
    """The parts of `spans` that none of `others` covers."""
    others = disjoint(others)
    ends = [other.end for other in others]
    for start, end, kind in spans:
        index = bisect_right(ends, start)
        while index < len(others) and others[index].start < end:
            if start < others[index].start:
                yield SetAside(start, others[index].start, kind)
            start, index = others[index].end, index + 1
        if start < end:
            yield SetAside(start, end, kind)


def joined(text: str, spans: Iterable[SetAside]) -> list[SetAside]:
    """Like `disjoint`, and also strip blank edges and merge neighbours of one kind."""
    result: list[SetAside] = []
    for start, end, kind in disjoint(spans):
        covered = text[start:end]
        start, end = end - len(covered.lstrip()), start + len(covered.rstrip())
        if start >= end:
            continue
        if result and result[-1].kind == kind and not text[result[-1].end : start].strip():
            start = result.pop().start
        result.append(SetAside(start, end, kind))
    return result
