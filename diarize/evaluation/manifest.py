"""What it takes to repeat a comparison."""

import json
import math
import platform
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from importlib import metadata

_PACKAGES = (
    "author-diarize",
    "hmmlearn",
    "lightgbm",
    "numpy",
    "nupunkt",
    "ruptures",
    "scikit-learn",
    "scipy",
    "skchange",
    "stanza",
    "torch",
)


def versions() -> dict[str, str]:
    found = {"python": platform.python_version(), "platform": platform.platform()}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def plain_value(value: object) -> object:
    """A parameter's value as JSON can hold it."""
    is_finite = isinstance(value, float) and math.isfinite(value)
    return value if is_finite or value is None or isinstance(value, int | str) else repr(value)


def data_hash(contents: Iterable[object]) -> str:
    """SHA-256 over values that JSON can hold, in order."""
    digest = sha256()
    for content in contents:
        digest.update(json.dumps(content, sort_keys=True, default=int).encode() + b"\n")
    return digest.hexdigest()
