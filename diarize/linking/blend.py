"""The second stage, which joins a transformer's evidence to a linking model's own."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table

# For each network of the model that is revised, the weights of the `terms`.
Blend = Mapping[str, Mapping[str, float]]

# The weights were fitted on lengths in this range.
_LOG_WORDS = np.log((20, 3_000))


def blend_name(language: str) -> str:
    """English has a transformer of its own, and the other languages share one."""
    return "en" if language == "en" else "other"


def terms(odds: NDArray, table: Table) -> dict[str, NDArray]:
    """How far each kind of evidence can be trusted depends on the length of the texts."""
    signs = {"one": np.ones(len(odds)), "odds": odds}
    signs |= {name: table[name] for name in table.names if name.startswith("voice: ")}
    if "length: shorter" in table.names:
        shorter = table["length: shorter"]
        signs["subject"] = np.arcsinh(table["standardised: content words"])
    else:
        shorter = np.minimum(table["length: text"], table["length: known"])
    length = shorter.clip(*_LOG_WORDS) - _LOG_WORDS.mean()
    return signs | {f"{name}, by length": values * length for name, values in signs.items()}


def revised(blend: Blend | None, network: str, odds: NDArray, table: Table) -> NDArray:
    """The log odds that `network` gave to the rows of `table`, after the blend if there is one."""
    if blend is None:
        return odds
    found = terms(odds, table)
    return np.sum([weight * found[name] for name, weight in blend[network].items()], axis=0)
