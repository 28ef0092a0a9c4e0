"""Measuring methods on labelled documents."""

from typing import TYPE_CHECKING

from diarize.lazy import on_first_use

if TYPE_CHECKING:
    from diarize.evaluation.bench import Entrant
    from diarize.evaluation.comparing import compare
    from diarize.evaluation.comparison import Comparison
    from diarize.evaluation.datasets import load
    from diarize.evaluation.plotting import plot
    from diarize.evaluation.problem import Problem
    from diarize.spans import Turn
else:
    # Training imports this package, and the bench imports training.
    __getattr__, __dir__ = on_first_use(
        __name__,
        {
            "diarize.evaluation.bench": ["Entrant"],
            "diarize.evaluation.comparing": ["compare"],
            "diarize.evaluation.comparison": ["Comparison"],
            "diarize.evaluation.datasets": ["load"],
            "diarize.evaluation.plotting": ["plot"],
            "diarize.evaluation.problem": ["Problem"],
            "diarize.spans": ["Turn"],
        },
    )

__all__ = ["Comparison", "Entrant", "Problem", "Turn", "compare", "load", "plot"]
