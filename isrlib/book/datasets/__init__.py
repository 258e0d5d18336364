"""Public evaluation data, read from `ISRLIB_DATA` or downloaded once and checked; and a reader's own table."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
