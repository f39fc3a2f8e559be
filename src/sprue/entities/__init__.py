"""Models, Objects and Entities, which are declared in Lua, and their typed attributes."""

import lazy_loader

# Checking and writing Lua files needs no Numba, so the names of `__init__.pyi` are imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
