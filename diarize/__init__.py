"""Tell who wrote which part of a text, with no samples of the authors."""

import lazy_loader

__version__ = "0.3.0"

# The public names are in `__init__.pyi`. They load on first use, which keeps `--help` fast.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
