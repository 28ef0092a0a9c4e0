"""The methods by name."""

from diarize.errors import InputError
from diarize.methods.base import Labeller
from diarize.methods.baselines import EqualParts, LastFifth, NoBorder, RandomBorders
from diarize.methods.changepoints import COSTS, SEARCHES, Changepoints
from diarize.methods.karas import ALL_TERMS, Karas
from diarize.methods.kuznetsov import Kuznetsov
from diarize.methods.pqplaginn import PQPlagInn
from diarize.methods.signals import SIGNALS
from diarize.methods.sittar import Sittar

_NAMED: dict[str, Labeller] = {
    **{search: Changepoints(search) for search in SEARCHES},
    "kernel": Changepoints("pelt", "rbf"),
    "kuznetsov": Kuznetsov(),
    "sittar": Sittar(),
    "karas": Karas(),
    "karas-all": Karas(ALL_TERMS),
    "pqplaginn": PQPlagInn(),
    "equal-parts": EqualParts(),
    "random": RandomBorders(),
    "no-border": NoBorder(),
    "last-fifth": LastFifth(),
}
NAMES = tuple(_NAMED)
"""The names that `method=` and the bench take, beside "default"."""


def by_name(name: object) -> Labeller:
    """An untuned method. A search takes a cost and a signal, as in "pelt+rbf+relational"."""
    head, *choices = str(name).split("+")
    if not isinstance(name, str) or head not in _NAMED:
        raise InputError(f"unknown method {name!r}: choose from default, {', '.join(NAMES)}")
    method = _NAMED[head]
    if not choices:
        return method
    if not isinstance(method, Changepoints):
        raise InputError(f"the method {head} takes no cost or signal")
    costs, signals = ([c for c in choices if c in known] for known in (COSTS, SIGNALS))
    if len(costs) > 1 or len(signals) > 1 or len(costs + signals) < len(choices):
        raise InputError(
            f"unknown method {name!r}: {head} takes one cost ({', '.join(COSTS)}) and one signal "
            f"({', '.join(SIGNALS)})"
        )
    return Changepoints(method.search, *costs or [method.cost], *signals or [method.signal])


def every_method() -> list[Labeller]:
    searches = [Changepoints(a, b, c) for a in SEARCHES for b in COSTS for c in SIGNALS]
    return list(dict.fromkeys([*_NAMED.values(), *searches]))
