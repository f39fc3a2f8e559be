"""Check, bake, compose, animate, render and export modular game models."""

import lazy_loader

__version__ = "2.0.0"

# `__init__.pyi` lists the public names. Each is imported on first use, so that `sprue --help` and
# `sprue.nnl` do not wait for Numba. No module of this package may have one of those names.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
