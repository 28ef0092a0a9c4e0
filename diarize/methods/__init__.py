"""Changepoint algorithms, published methods and baselines, for `method=` and for the bench."""

import lazy_loader

# The public names are in `__init__.pyi`. They load on first use, which keeps `--help` fast.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
