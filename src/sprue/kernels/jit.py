"""How kernels are compiled and cached."""

import contextlib
import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache

from sprue.core.files import cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

# All of fastmath except the licence to assume that no NaN or infinity occurs, which would void range checks.
_OPTIONS = {"fastmath": {"nsz", "arcp", "contract", "afn", "reassoc"}, "error_model": "numpy", "nogil": True}

# Numba's cache notices edits to a kernel's own file only, so the folder is named after all of them.
_SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


class _DisposableCache(FunctionCache):  # type: ignore[misc]
    """A kernel cache in which a damaged file or a full disk only costs a compilation, and fails no call."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged file can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):  # it reads the index again, which may still be damaged
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and its code is cached on disk."""
    compiled, usual = numba.njit(**_OPTIONS)(function), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_dir() / "kernels" / _SOURCES.hexdigest()[:16])
    try:
        with contextlib.suppress(RuntimeError):  # no folder can be written to
            compiled._cache = _DisposableCache(function)
    finally:
        numba.config.CACHE_DIR = usual
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. LLVM inlines it, and it counts no references."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(**options, **_OPTIONS)(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why the first run is slow."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.said = True
            logging.getLogger("sprue").info("Compiling kernels for this computer. Later runs start at once.")

    def on_end(self, ended: Any) -> None:
        """Do nothing."""


event.register("numba:compile", _CompileNotice())
