"""A comparison that release 0.1.0 saved, brought into today's format.

It holds each document's scores, but neither the answers nor the truths.
"""

import csv
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_TITLES = {
    "macro_f": "Macro F",
    "macro_precision": "Macro P",
    "macro_recall": "Macro R",
    "micro_f": "Micro F",
    "plagdet": "Plagdet",
    "micro_precision": "Micro P",
    "micro_recall": "Micro R",
    "granularity": "Granularity",
    "bcubed_f": "BCubed F",
    "bcubed_precision": "BCubed P",
    "bcubed_recall": "BCubed R",
    "win_f": "WinF",
    "window_diff": "WindowDiff",
    "win_precision": "WinP",
    "win_recall": "WinR",
    "macro_f1": "Macro F1",
    "change_precision": "Change P",
    "change_recall": "Change R",
    "accuracy": "Accuracy",
    "average_precision": "MAP",
    "r_precision": "R-precision",
    "precision_at_10": "P@10",
}
_LOWER_IS_BETTER = ("granularity", "window_diff")
_NOT_SHOWN = ("micro_precision", "micro_recall", "granularity")
_BOUNDS = {"mean": "", "low": "_low", "high": "_high"}
_OF_A_ROW = ("p_value", "seconds", "fit_seconds")
_NOT_CATEGORIES = ("method", "document", "group", "seconds", "failure")
_UNRECORDED = (
    "Saved by release 0.1.0, which did not record whether a method had seen the test texts. "
    '"trained" may also mean tuned.'
)
_NOT_POOLED = "Breakdowns are means over documents: the counts to pool were not saved."


def _records(path: Path) -> list[dict[str, str]]:
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _number(cell: str) -> float | None:
    return float(cell) if cell else None


def read_folder(folder: Path) -> dict[str, Any]:
    """What `Comparison.to_dict` of 0.1.0 gave, from the tables that its `save` wrote."""
    table = _records(folder / "table.csv")
    keys = [key for key in table[0] if key in _TITLES]
    rows = [
        {
            "method": row["method"],
            "measures": {
                key: {bound: _number(row[key + suffix]) for bound, suffix in _BOUNDS.items()}
                for key in keys
            },
            **{name: _number(row[name]) for name in _OF_A_ROW},
        }
        for row in table
    ]
    documents = [
        {**record, "failure": record["failure"] or None}
        | {key: _number(record[key]) for key in (*keys, "seconds")}
        for record in _records(folder / "documents.csv")
    ]
    lines = (folder / "table.md").read_text(encoding="utf-8").splitlines()
    manifest = json.loads((folder / "manifest.json").read_bytes())
    return {
        "format_version": manifest.pop("format_version"),
        "type": "comparison",
        "rows": rows,
        "documents": documents,
        # The notes are a list under the table, escaped for Markdown.
        "notes": [re.sub(r"\\(.)", r"\1", line[2:]) for line in lines if line.startswith("- ")],
        "manifest": manifest,
    }


def migrated(stored: Mapping[str, Any]) -> dict[str, Any]:
    """What `Comparison.to_dict` gives today, from what it gave in 0.1.0."""
    first = stored["rows"][0]
    keys = list(first["measures"])
    records = [record for record in stored["documents"] if record["method"] == first["method"]]
    unsaved = {"answers": [None] * len(records), "counts": [[]] * len(records)}
    measures = [
        {
            "key": key,
            "title": _TITLES[key],
            "lower_is_better": key in _LOWER_IS_BETTER,
            "shown": key not in _NOT_SHOWN,
            "pooled": None,
        }
        for key in keys
    ]
    cases = [
        {
            "name": record["document"],
            "group": record["group"],
            "truth": None,
            "categories": {
                name: label
                for name, label in record.items()
                if label and name not in (*_NOT_CATEGORIES, *keys)
            },
        }
        for record in records
    ]
    return {
        **stored,
        "measures": measures,
        "rows": [
            row | unsaved | {"tuned": False, "seen_test_texts": False} for row in stored["rows"]
        ],
        "cases": cases,
        "notes": [*stored["notes"], _UNRECORDED, *([_NOT_POOLED] if "macro_f1" in keys else [])],
    }
