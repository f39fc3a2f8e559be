"""What kernels on several threads need to work together: atomic counters, and values passed by address."""

from hashlib import blake2b
from typing import Any

from numba import types
from numba.core import cgutils, imputils
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def add(typing: Any, counters: Any, index: Any, amount: Any) -> Any:
    """Add to a counter atomically, and return what it was."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _counter(context, builder, signature, arguments)
        return builder.atomic_rmw("add", pointer, arguments[2], "acq_rel")

    return types.int64(counters, types.intp, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def read(typing: Any, counters: Any, index: Any) -> Any:
    """Read a counter that other threads change."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_counter(context, builder, signature, arguments), "acquire", 8)

    return types.int64(counters, types.intp), emit


@intrinsic  # type: ignore[untyped-decorator]
def kind_of(typing: Any, value: Any) -> Any:
    """Return a digest of a value's type. Only values of one kind are laid out alike."""
    digest = int.from_bytes(blake2b(str(value).encode(), digest_size=7).digest())

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.get_constant(types.int64, digest)

    return types.int64(value), emit


@intrinsic  # type: ignore[untyped-decorator]
def address_of(typing: Any, value: Any) -> Any:
    """Return the address of a copy of a kernel's argument, which lasts until that kernel returns."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        copy = cgutils.alloca_once_value(builder, arguments[0])
        return builder.ptrtoint(copy, context.get_value_type(types.int64))

    return types.int64(value), emit


@intrinsic  # type: ignore[untyped-decorator]
def value_at(typing: Any, address: Any, like: Any) -> Any:
    """Return the value that `address_of` was given. It must be of the kind of `like`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = builder.load(builder.inttoptr(arguments[0], arguments[1].type.as_pointer()))
        return imputils.impl_ret_borrowed(context, builder, like, value)

    return like(types.int64, like), emit


def _counter(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])
