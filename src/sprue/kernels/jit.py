"""How kernels are compiled and cached. Nothing here touches Numba's settings, events or own cache."""

import contextlib
import logging
import pickle
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite
import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from sprue.core.arrays import Floats
from sprue.core.cache import read_checked, write_checked
from sprue.core.digests import code_digest, digest
from sprue.core.errors import SprueError
from sprue.core.files import cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

# All of fastmath except the licence to assume that no NaN or infinity occurs, which would void range checks.
_OPTIONS = {"fastmath": {"nsz", "arcp", "contract", "afn", "reassoc"}, "error_model": "numpy", "nogil": True}

# A kernel holds code from other files than its own, so its cache is named after all of them.
_SOURCES = code_digest(Path(__file__).parent)


class _CheckedCache(NullCache):  # type: ignore[misc]
    """Keeps a kernel's machine code in one checked file for each signature.

    Numba's own cache runs whatever it finds. Here a damaged file or a full disk only costs a compilation.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        if stored := read_checked(self._file(signature, context.codegen())):
            with contextlib.suppress(Exception):  # a sound pickle may name a class that has since moved
                return CompileResult._rebuild(context, *pickle.loads(stored))
        _announce_compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # those are addresses in this process
            with contextlib.suppress(SprueError):
                write_checked(self._file(signature, compiled.codegen), serialize.dumps(compiled._reduce()))

    def _file(self, signature: Any, codegen: Any) -> Path:
        """Return a path that is named after everything that the machine code depends on."""
        versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        key = digest(_SOURCES, *versions, *codegen.magic_tuple(), *map(str, signature))
        return cache_dir() / "kernels" / _SOURCES[:16] / f"{self._name}-{key}.nbc"


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and its code is cached on disk."""
    compiled = numba.njit(**_OPTIONS, _nrt=True)(function)  # or a helper that calls it would turn that off
    compiled._cache = _CheckedCache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. LLVM inlines it, and it counts no references."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(**options, **_OPTIONS)(function))


@kernel
def aligned_floats(count: int) -> Floats:
    """Return, within a kernel, at least `count` unset floats that start on a cache line."""
    spare = np.empty(count + 16, np.float32)
    return spare[-np.intp(spare.ctypes.data) % 64 // 4 :]


@cache
def _announce_compiling() -> None:
    """Say once why the first run is slow."""
    logging.getLogger("sprue").info("Compiling kernels for this computer. Later runs start at once.")
