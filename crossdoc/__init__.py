"""Group whole documents by author, rank the links, and check a text against known writing."""

import lazy_loader

from diarize import __version__ as __version__

# The public names are in `__init__.pyi`. They load on first use, which keeps `--help` fast.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
