"""Measuring methods on labelled documents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from diarize.evaluation.bench import Entrant
    from diarize.evaluation.comparing import compare
    from diarize.evaluation.comparison import Comparison
    from diarize.evaluation.datasets import load
    from diarize.evaluation.plotting import plot
    from diarize.evaluation.problem import Problem

__all__ = ["Comparison", "Entrant", "Problem", "compare", "load", "plot"]

# Loaded on first use: training imports this package, and the bench imports training.
_MODULES = {
    "Comparison": "comparison",
    "Entrant": "bench",
    "Problem": "problem",
    "compare": "comparing",
    "load": "datasets",
    "plot": "plotting",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
