"""Comparing whole texts: verifying, attributing, linking and grouping them by writer.

Code outside this package imports only the names in `__init__.pyi`. They load on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
