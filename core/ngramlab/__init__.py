"""N-gram language models for the study of word length, frequency and predictability.

The public names are listed in ``__init__.pyi``. Each is imported when first used, so that the
command line starts without loading numba or Arrow.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
