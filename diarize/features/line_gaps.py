"""The change scorers' features, for each gap between the lines of a thread.

Arrays here are threads by gaps, threads by lines, or threads by lines by lines.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from diarize.features.lines import BITS, CUE_UNITS, ItemTable, Lines, shared_items
from diarize.features.matrices import cosine
from diarize.features.table import Table
from diarize.features.typing_habits import CHOICES, typing_habits

Columns = dict[str, NDArray]

_STEP_HABITS = (
    "words",
    "sentence length",
    "word length",
    "share of commas",
    "share of function words",
)
_SECOND_NEIGHBOUR_HABITS = (
    "words",
    "closing mark",
    "question marks",
    "quotation marks",
    "capital I",
    "you",
)
_DETAILED_VIEWS = ("style", "topic", "content words", "character 4-grams")


def _shifted(values: NDArray, by: int) -> NDArray:
    """The value `by` columns later, or NaN beyond the thread's end."""
    padded = np.pad(values, ((0, 0), (abs(by), abs(by))), constant_values=np.nan)
    return padded[:, abs(by) + by :][:, : values.shape[1]]


def _mean(values: NDArray) -> NDArray:
    return values.mean(axis=1, keepdims=True)


def _sparse_dots(lines: Lines, view: str, rarity: ItemTable) -> NDArray:
    bag = lines.bag(view)
    known = rarity.lexicon.columns[bag.indices]
    weights = np.append(rarity.weights[:, 0], rarity.weights.max(initial=1) + 1)[known]
    threads = np.repeat(np.arange(len(lines)) // lines.length, np.diff(bag.indptr))
    # With columns of its own for each thread, the product holds no pair across threads.
    items, columns = np.unique(threads << BITS | bag.indices, return_inverse=True)
    rows = sparse.csr_array((bag.data * weights, columns, bag.indptr), (len(lines), len(items) + 1))
    found = (rows @ rows.T).tocoo()
    dots = np.zeros((len(lines), lines.length))
    dots[found.row, found.col % lines.length] = found.data
    return dots.reshape(*lines.shape, -1)


def _dense_dots(lines: Lines, table: ItemTable) -> NDArray:
    vectors = table.embed(lines).reshape(*lines.shape, -1).astype(np.float64)
    return vectors @ vectors.mT


def _between(dots: NDArray, left: NDArray, right: NDArray) -> NDArray:
    """The cosine of the two sides of each gap, which are weights over the lines."""
    reached = left @ dots
    own = (reached * left).sum(axis=-1), (right @ dots * right).sum(axis=-1)
    return cosine((reached * right).sum(axis=-1), *own)


def _cosines(dots: NDArray) -> NDArray:
    own = dots.diagonal(axis1=1, axis2=2)
    return cosine(dots, own[:, :, None], own[:, None]) * (1 - np.eye(own.shape[1]))


def _similarities(dots: NDArray, is_detailed: bool) -> Columns:
    n = dots.shape[1]
    # Gaps by lines: 0 for the line before the gap, 1 for the one after it.
    places = np.arange(n) - np.arange(n - 1)[:, None]
    cosines = _cosines(dots)
    here, usual = cosines.diagonal(1, 1, 2), cosines.sum(axis=2) / (n - 1)
    columns = {
        "the two lines": here,
        "over their usual": here - (usual[:, 1:] + usual[:, :-1]) / 2,
        "usual in the thread": _mean(usual),
    }
    reaches = {"2 each side": 2, "4 each side": 4, "to the ends": n}
    for name, reach in (reaches if is_detailed else {"3 each side": 3}).items():
        sides = (places <= 0) & (places > -reach), (places > 0) & (places <= reach)
        columns[name] = found = _between(dots, sides[0] * 1.0, sides[1] * 1.0)
        columns[f"{name}, over the usual"] = found - _mean(found)
    if not is_detailed:
        return columns
    before, after = cosines[:, :-1], cosines[:, 1:]
    skipping = np.pad(cosines.diagonal(2, 1, 2), ((0, 0), (1, 1)), constant_values=np.nan)
    return columns | {
        "the shared amount": dots.diagonal(1, 1, 2),
        "usual of neighbours": _mean(here),
        "least of neighbours": here.min(axis=1, keepdims=True),
        "most of neighbours": here.max(axis=1, keepdims=True),
        "least in the thread": (cosines + np.eye(n)).min(axis=(1, 2))[:, None],
        "of the oddest line": usual.min(axis=1, keepdims=True),
        "previous gap": _shifted(here, -1),
        "next gap": _shifted(here, 1),
        "skipping the line before": skipping[:, :-1],
        "skipping the line after": skipping[:, 1:],
        "best earlier match of the line after": np.where(places < 0, after, -1).max(axis=2),
        "best later match of the line after": np.where(places > 1, after, -1).max(axis=2),
        "best earlier match of the line before": np.where(places < 0, before, -1).max(axis=2),
        "best later match of the line before": np.where(places > 1, before, -1).max(axis=2),
    }


def _choice(made: NDArray) -> Columns:
    """Features of one of CHOICES. `made` is 1 or -1 for the habit that a line shows, or else 0."""
    n = made.shape[1]
    last = np.maximum.accumulate(np.where(made != 0, np.arange(n), 0), axis=1)[:, :-1]
    coming = np.minimum.accumulate(np.where(made != 0, np.arange(n), n - 1)[:, ::-1], axis=1)
    coming = coming[:, ::-1][:, 1:]
    agree = np.take_along_axis(made, last, 1) * np.take_along_axis(made, coming, 1)
    return {
        "nearest either side": agree / np.maximum(coming - last, 1),
        "the two lines": made[:, 1:] + made[:, :-1],
        "mixed in the thread": np.minimum(_mean(made > 0), _mean(made < 0)),
    }


def _typing(habits: Mapping[str, NDArray], choices: Mapping[str, NDArray]) -> Columns:
    columns: Columns = {}
    for name, values in habits.items():
        columns |= {f"{name}, before": values[:, :-1], f"{name}, after": values[:, 1:]}
    for name in _STEP_HABITS:
        values = np.log(habits[name] + 0.05)
        columns[f"{name}, step"] = np.abs(np.diff(values))
        columns[f"{name}, mean"] = _mean(values)
    for name in _SECOND_NEIGHBOUR_HABITS:
        columns[f"{name}, second before"] = _shifted(habits[name], -1)[:, :-1]
        columns[f"{name}, second after"] = _shifted(habits[name], 1)[:, 1:]
    for name, made in choices.items():
        columns |= {f"{name}, {detail}": values for detail, values in _choice(made).items()}
    characters = habits["characters"]
    return columns | {
        "open quotation": habits["quotation marks"].cumsum(axis=1)[:, :-1] % 2,
        "open bracket": (habits["opening brackets"] - habits["closing brackets"]).cumsum(1)[:, :-1],
        "sentences in a line": _mean(habits["sentence ends"]),
        "shortest line": characters.min(axis=1, keepdims=True),
        "longest line": characters.max(axis=1, keepdims=True),
        "characters in the thread": characters.sum(axis=1, keepdims=True),
        "characters before": characters.cumsum(axis=1)[:, :-1],
        "characters after": characters[:, ::-1].cumsum(axis=1)[:, ::-1][:, 1:],
    }


def _cues(lines: Lines, table: ItemTable) -> dict[str, Columns]:
    rows = table.lexicon.rows(lines)
    alone = (rows @ table.weights).T.reshape(len(CUE_UNITS), 3, *lines.shape)
    shared = (shared_items(rows, lines.gaps) @ table.weights[:, 2::3]).T
    return {
        f"cue for {unit}": _cue_columns(closes, opens, both.reshape(len(opens), -1))
        for unit, (closes, opens, _), both in zip(CUE_UNITS, alone, shared, strict=True)
    }


def _cue_columns(closes: NDArray, opens: NDArray, shared: NDArray) -> Columns:
    total = closes[:, :-1] + opens[:, 1:] + shared
    columns = {
        "the line before closes": closes[:, :-1],
        "the line before opens": opens[:, :-1],
        "the line after closes": closes[:, 1:],
        "the line after opens": opens[:, 1:],
        "shared items": shared,
        "all": total,
        "all, usual": _mean(total),
        "all, over the usual": total - _mean(total),
    }
    return columns | {f"all, {by:+} gaps on": _shifted(total, by) for by in (-2, -1, 1, 2)}


def _table(families: Mapping[str, Columns], shape: tuple[int, ...]) -> Table:
    columns = {
        f"{family}: {name}": np.broadcast_to(values, shape).ravel()
        for family, own in families.items()
        for name, values in own.items()
    }
    return Table.of(columns, shape[0] * shape[1])


@dataclass(frozen=True, eq=False)
class LineGaps:
    """The gaps of a batch of threads, which are scored in two passes.

    Attributes:
        table: The features of the first pass, a row for each gap.
        dots: By view, the dot products of the lines.
        characters: The length of each line.
        choices: For each of CHOICES, which of the two habits each line shows: 1, -1 or 0.
    """

    table: Table
    dots: dict[str, NDArray]
    characters: NDArray
    choices: dict[str, NDArray]

    @classmethod
    def of(cls, lines: Lines, tables: Mapping[str, ItemTable]) -> "LineGaps":
        """Compute the features of `lines` with a model's `tables` of item weights."""
        rarity, habits, n = tables["rarity"], typing_habits(lines), lines.length
        dots = {name: _dense_dots(lines, tables[name]) for name in ("style", "topic")}
        dots |= {view: _sparse_dots(lines, view, rarity) for view in rarity.lexicon.views}
        choices = {name: np.sign(habits[a] - habits[b]) for name, (a, b) in CHOICES.items()}
        families = {
            name: _similarities(found, name in _DETAILED_VIEWS) for name, found in dots.items()
        }
        before = np.arange(1, n)
        families |= _cues(lines, tables["cues"]) | {
            "typing": _typing(habits, choices),
            "position": {"before": before, "after": n - before, "lines": np.array(n)},
        }
        table = _table(families, (lines.shape[0], n - 1))
        return cls(
            table, {name: dots[name] for name in _DETAILED_VIEWS}, habits["characters"], choices
        )

    def with_runs(self, log_odds: NDArray) -> Table:
        """Build the table of the second pass, from the first's `log_odds` for each gap.

        Each side of a gap then holds every line, weighted by the probability of no change between.
        """
        odds = log_odds.reshape(len(self.characters), -1)
        probabilities, n = expit(odds), odds.shape[1] + 1
        unbroken = np.pad(np.logaddexp(0, odds).cumsum(axis=1), ((0, 0), (1, 0)))
        joined = np.exp(-np.abs(unbroken[:, :, None] - unbroken[:, None]))
        left, right = np.tril(joined)[:, :-1], np.triu(joined)[:, 1:]
        expected = probabilities.cumsum(axis=1)
        runs = {f"log odds, {by:+} gaps on": _shifted(odds, by) for by in range(-3, 4)} | {
            "changes before": expected - probabilities,
            "changes after": expected[:, -1:] - expected,
            "changes elsewhere": expected[:, -1:] - probabilities,
            "share of changes": _mean(probabilities),
            "likelier gaps": (odds[:, None] > odds[:, :, None]).sum(axis=2),
            "below the likeliest": odds - odds.max(axis=1, keepdims=True),
        }
        for side, members in (("before", left), ("after", right)):
            runs[f"lines {side}"] = members.sum(axis=2)
            runs[f"characters {side}"] = (members * self.characters[:, None]).sum(axis=2)
        for name, made in self.choices.items():
            before, after = (np.tanh((side * made[:, None]).sum(axis=2)) for side in (left, right))
            runs[name] = before * after
        for name, dots in self.dots.items():
            runs[name] = found = _between(dots, left, right)
            runs[f"{name}, over the usual"] = found - _mean(found)
            runs[f"{name}, with the line after"] = _between(dots, left, np.eye(n)[1:])
            runs[f"{name}, with the line before"] = _between(dots, np.eye(n)[:-1], right)
        second = _table({"run": runs}, odds.shape)
        return Table(self.table.names + second.names, np.hstack([self.table.values, second.values]))
