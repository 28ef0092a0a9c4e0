"""Limit BLAS to one thread, so that an answer does not depend on the machine or the jobs.

The last bits of a product depend on the number of threads, and a batch's workers have one.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
# Finding the loaded libraries takes milliseconds, so it is done once, on first use.
_controller = cache(ThreadpoolController)


def on_one_thread(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """A decorator. Unlike threadpoolctl's own, it restores the limit when its calls nest."""

    @wraps(function)
    def limited(*args: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        with _controller().limit(limits=1, user_api="blas"):
            return function(*args, **options)

    return limited
