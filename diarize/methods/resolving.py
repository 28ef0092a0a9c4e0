"""From the caller's `method=` to the method that answers."""

from diarize.errors import InputError
from diarize.pipeline.default import DefaultMethod
from diarize.pipeline.method import Method


def resolve_method(method: object, encoder: object = None, calibration: object = None) -> Method:
    """The method that `method=` names. Refuses an option that it would ignore."""
    if isinstance(method, str) and method == "default":
        return DefaultMethod()
    if encoder is not None:
        raise InputError(
            "an encoder serves the default method only; a changepoint method takes its vectors "
            "through methods.from_changepoints(search, signal='neural')"
        )
    if calibration is not None:
        raise InputError("a calibration serves the default method only")
    # The other methods import ruptures, which is slow to load.
    from diarize.methods.running import LabellerMethod

    return LabellerMethod(method)
