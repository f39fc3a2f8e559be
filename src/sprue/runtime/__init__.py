"""Live models: `Instance` and `Crowd`, which join an outfit to mixers and offer batches to draw."""

import lazy_loader

# Default playback needs no Numba, so the names of `__init__.pyi` are imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
