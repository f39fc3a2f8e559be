"""The libraries that are installed only with an extra of `pyproject.toml`, on some systems or on all."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import NamedTuple

from sprue.core.errors import MissingLibraryError


class Extra(NamedTuple):
    """An extra, and the module that it installs."""

    name: str
    module: str

    def load(self, feature: str, otherwise: str = "") -> ModuleType:
        """Import the module, or say how to get it. `otherwise` is a way to do without it."""
        try:
            return import_module(self.module)
        except ImportError as error:
            message = f"{feature} needs {self.module}, which is not installed"
            hint = f'run pip install "sprue[{self.name}]"' + (f"; or {otherwise}" if otherwise else "")
            raise MissingLibraryError(message, hint) from error

    def origin(self) -> str | None:
        """Return the module's file without importing it, or `None` if it is not installed."""
        try:
            return spec.origin if (spec := find_spec(self.module)) else None
        except (ImportError, ValueError):
            return None


DRACO = Extra("draco", "DracoPy")
MESHOPT = Extra("meshopt", "meshopt")
KTX2 = Extra("ktx2", "opengl_basisu")
EMBREE = Extra("cover", "embreex")
WGPU, GLFW = Extra("gpu", "wgpu"), Extra("gpu", "glfw")


@cache
def installed_decoders() -> str:
    """Return a text that changes when one of these libraries is installed or removed."""
    return repr([extra.origin() for extra in (DRACO, MESHOPT, KTX2, EMBREE)])
