"""Sixteen floats that kernels treat as one number: one for each of sixteen joints, or one 4×4 matrix.

Numba's own vectoriser stops at 256 bits and cannot shuffle. LLVM maps this type to one AVX-512 register, two
of AVX2 or four of NEON, so it stays portable. Loads and stores count floats from the start of a contiguous
array, and check nothing.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16

_FEATURES = binding.get_host_cpu_features().flatten() if config.CPU_FEATURES is None else config.CPU_FEATURES
PART = LANES if "+avx512f" in _FEATURES else LANES // 2
"""How many lanes to take at a time in work that needs many vectors, so that they all stay in registers.

LLVM drops the arithmetic on the lanes that `store_part` does not write.
"""

Vector = Any
"""Stands for the type in annotations. It exists only in compiled code."""

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_VECTOR, _QUAD = ir.VectorType(_FLOAT, LANES), ir.VectorType(_FLOAT, 4)
_FLAGS = ("nsz", "arcp", "contract", "afn")


class _VectorType(types.Type):  # type: ignore[misc]
    """The vector as Numba's type system knows it."""


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_vector = _VectorType("Vector")
register_model(_VectorType)(_VectorModel)


def _lowered(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn a function that emits LLVM into one that compiled code can call.

    Arguments are cast to `parameters`. `None` stands for a contiguous array, which arrives as a pointer.
    """

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data if wanted is None else value
                for wanted, kind, value in zip(parameters, signature.args, arguments, strict=True)
            ]
            return emit(builder, *values) or context.get_dummy_value()

        def typed(*given: Any) -> Any:
            return result(*(wanted or kind for wanted, kind in zip(parameters, given, strict=True))), generate

        by_arity: dict[int, Callable[..., Any]] = {
            1: lambda context, a: typed(a),
            2: lambda context, a, b: typed(a, b),
            3: lambda context, a, b, c: typed(a, b, c),
            4: lambda context, a, b, c, d: typed(a, b, c, d),
        }
        return intrinsic(by_arity[len(parameters)])

    return decorate


def _at(builder: Any, floats: Any, offset: Any, kind: Any) -> Any:
    return builder.bitcast(
        builder.gep(builder.bitcast(floats, _FLOAT.as_pointer()), [offset]), kind.as_pointer()
    )


def _pick(builder: Any, a: Any, b: Any, lanes: Iterable[int]) -> Any:
    picked = list(lanes)
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INDEX, len(picked)), picked))


def _splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(_VECTOR, ir.Undefined), value, _INDEX(0))
    return _pick(builder, first, first, [0] * LANES)


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, vectors, fastmath=_FLAGS)


@_lowered(_vector, None, types.intp)
def load(builder: Any, floats: Any, offset: Any) -> Any:
    """Read sixteen floats."""
    return builder.load(_at(builder, floats, offset, _VECTOR), align=4)


@_lowered(_vector, None, types.intp)
def load_part(builder: Any, floats: Any, offset: Any) -> Any:
    """Read `PART` floats into the first lanes. Any other lanes repeat them."""
    part = builder.load(_at(builder, floats, offset, ir.VectorType(_FLOAT, PART)), align=4)
    return _pick(builder, part, part, (i % PART for i in range(LANES)))


@_lowered(_vector, None, types.intp)
def load_quad(builder: Any, floats: Any, offset: Any) -> Any:
    """Read four floats, and repeat them four times."""
    quad = builder.load(_at(builder, floats, offset, _QUAD), align=4)
    return _pick(builder, quad, quad, [0, 1, 2, 3] * 4)


@_lowered(types.float32, None, types.intp)
def load_number(builder: Any, floats: Any, offset: Any) -> Any:
    """Read one float."""
    return builder.load(_at(builder, floats, offset, _FLOAT))


@_lowered(types.int32, None, types.intp)
def load_index(builder: Any, indices: Any, offset: Any) -> Any:
    """Read one of an array of 32-bit integers."""
    return builder.load(_at(builder, indices, offset, _INDEX))


@_lowered(_vector, None, types.intp)
def load_triples(builder: Any, floats: Any, offset: Any) -> Any:
    """Read sixteen floats, and return as quads those that start at the floats 0, 3, 6 and 9."""
    numbers = builder.load(_at(builder, floats, offset, _VECTOR), align=4)
    return _pick(builder, numbers, numbers, (i // 4 * 3 + i % 4 for i in range(LANES)))


@_lowered(_vector, None, types.intp, types.intp, types.intp)
def gather(builder: Any, floats: Any, offset: Any, stride: Any, count: Any) -> Any:
    """Read `count` floats that lie `stride` apart. The lanes past those repeat the last."""
    found, last = ir.Constant(_VECTOR, ir.Undefined), builder.sub(count, count.type(1))
    for i in range(LANES):
        index = builder.select(builder.icmp_signed("<", last, last.type(i)), last, last.type(i))
        number = builder.load(_at(builder, floats, builder.add(offset, builder.mul(index, stride)), _FLOAT))
        found = builder.insert_element(found, number, _INDEX(i))
    return found


@_lowered(types.void, None, types.intp, _vector)
def store(builder: Any, floats: Any, offset: Any, value: Any) -> None:
    """Write sixteen floats."""
    builder.store(value, _at(builder, floats, offset, _VECTOR), align=4)


@_lowered(types.void, None, types.intp, _vector)
def store_part(builder: Any, floats: Any, offset: Any, value: Any) -> None:
    """Write the first `PART` floats."""
    part = _pick(builder, value, value, range(PART))
    builder.store(part, _at(builder, floats, offset, part.type), align=4)


@_lowered(types.void, None, types.intp, _vector)
def store_quad(builder: Any, floats: Any, offset: Any, value: Any) -> None:
    """Write the first four floats."""
    builder.store(_pick(builder, value, value, range(4)), _at(builder, floats, offset, _QUAD), align=4)


@_lowered(types.void, None, types.intp, _vector)
def store_rows(builder: Any, floats: Any, offset: Any, matrix: Any) -> None:
    """Write the top three rows of a matrix, which are twelve floats."""
    rows = _pick(builder, matrix, matrix, range(12))
    builder.store(rows, _at(builder, floats, offset, rows.type), align=4)


@_lowered(types.void, None, types.intp)
def prefetch(builder: Any, floats: Any, offset: Any) -> None:
    """Ask for a cache line that will be needed soon. Any address is harmless."""
    address = _at(builder, floats, offset, ir.IntType(8))
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, _INDEX(0), _INDEX(3), _INDEX(1)])


@_lowered(types.float32, _vector, types.int32)
def lane(builder: Any, value: Any, index: Any) -> Any:
    """The number in one lane."""
    return builder.extract_element(value, index)


@_lowered(_vector, _vector)
def magnitude(builder: Any, value: Any) -> Any:
    """The absolute value of each lane."""
    return _call(builder, "fabs", value)


@_lowered(_vector, _vector)
def square_root(builder: Any, value: Any) -> Any:
    """The square root of each lane."""
    return _call(builder, "sqrt", value)


@_lowered(_vector, _vector, _vector, _vector)
def multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """The sum a · b + c. Unlike the operators, it rounds alike wherever it is used."""
    return _call(builder, "fmuladd", a, b, c)


@_lowered(_vector, _vector, _vector)
def with_sign(builder: Any, value: Any, sign: Any) -> Any:
    """The magnitudes of one vector with the signs of another."""
    return _call(builder, "copysign", value, sign)


@_lowered(_vector, _vector, _vector)
def greater(builder: Any, a: Any, b: Any) -> Any:
    """The greater of each pair."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_lowered(_vector, _vector)
def last_column(builder: Any, matrix: Any) -> Any:
    """A matrix with its first three columns zeroed."""
    zero = ir.Constant(_VECTOR, [0.0] * LANES)
    return _pick(builder, matrix, zero, (i if i % 4 == 3 else LANES + i for i in range(LANES)))


splat = _lowered(_vector, types.float32)(_splat)
"""One number in every lane."""


def permute(pattern: Iterable[int]) -> Any:
    """A function of two vectors that fills each lane: 0 to 15 pick from the first, 16 to 31 the second.

    Lanes past the end of the pattern mean nothing.
    """
    lanes = [*pattern, *[0] * LANES][:LANES]
    return _lowered(_vector, _vector, _vector)(lambda builder, a, b: _pick(builder, a, b, lanes))


def shuffle(*pattern: int) -> Any:
    """A function of two vectors that fills each quad alike: 0 to 3 pick from the first, 4 to 7 the second."""
    return permute(quad + pick % 4 + pick // 4 * LANES for quad in range(0, LANES, 4) for pick in pattern)


def _arithmetic(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    """Define an operator between two vectors, and between a vector and a number, which becomes float32."""
    both = _lowered(_vector, _vector, _vector)(lambda b, x, y: getattr(b, instruction)(x, y, flags=_FLAGS))
    forms: dict[tuple[bool, bool], Callable[..., Any]] = {
        (True, True): lambda a, b: both(a, b),
        (True, False): lambda a, b: both(a, splat(b)),
        (False, True): lambda a, b: both(splat(a), b),
    }
    options = {"forceinline": True}
    overload(operation, jit_options=options)(lambda a, b: forms.get((a == _vector, b == _vector)))


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")
_arithmetic(operator.truediv, "fdiv")


@_lowered(_vector, _vector, _vector)
def lesser(builder: Any, a: Any, b: Any) -> Any:
    """The lesser of each pair. As with `greater`, a NaN in the first gives the second."""
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_lowered(_vector, _vector, _vector, _vector, _vector)
def if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """For each lane, `then` if a < b, and else `otherwise`."""
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@_lowered(_vector, _vector)
def floor(builder: Any, value: Any) -> Any:
    """Round each lane down."""
    return _call(builder, "floor", value)


@_lowered(types.float32, _vector)
def largest(builder: Any, value: Any) -> Any:
    """The greatest number in a vector that holds no NaN."""
    for step in (8, 4, 2, 1):
        other = _pick(builder, value, value, (i ^ step for i in range(LANES)))
        value = builder.select(builder.fcmp_ordered(">", value, other), value, other)
    return builder.extract_element(value, _INDEX(0))


# Pixels and offsets are 32-bit integers, which travel in the lanes as they are, bit for bit.
_WORDS = ir.VectorType(_INDEX, LANES)


@_lowered(_vector, _vector, _vector, _vector)
def offsets(builder: Any, columns: Any, rows: Any, strides: Any) -> Any:
    """The words `row · stride + column`, from numbers that are not negative, rounded down."""
    columns, rows, strides = (builder.fptosi(numbers, _WORDS) for numbers in (columns, rows, strides))
    return builder.bitcast(builder.add(builder.mul(rows, strides), columns), _VECTOR)


@_lowered(_vector, _vector, _vector)
def add_words(builder: Any, a: Any, b: Any) -> Any:
    """The sum of each pair of words."""
    return builder.bitcast(builder.add(builder.bitcast(a, _WORDS), builder.bitcast(b, _WORDS)), _VECTOR)


@_lowered(_vector, _vector, _vector)
def look_up(builder: Any, table: Any, indices: Any) -> Any:
    """The lanes of a table that some numbers name. They lie from 0 to under 16, and are rounded down."""
    indices, found = builder.fptosi(indices, _WORDS), ir.Constant(_VECTOR, ir.Undefined)
    for i in map(_INDEX, range(LANES)):
        entry = builder.extract_element(table, builder.extract_element(indices, i))
        found = builder.insert_element(found, entry, i)
    return found


@_lowered(types.UniTuple(_vector, 2), None, types.intp, _vector)
def gather_pairs(builder: Any, words: Any, start: Any, where: Any) -> Any:
    """The words at sixteen offsets from `start`, and the words that follow those."""
    where, pair = builder.bitcast(where, _WORDS), ir.IntType(64)
    base = _at(builder, words, start, _FLOAT)
    halves = [ir.Constant(ir.VectorType(pair, LANES // 2), ir.Undefined)] * 2
    for i in range(LANES):
        offset = builder.zext(builder.extract_element(where, _INDEX(i)), start.type)
        loaded = builder.load(_at(builder, base, offset, pair), align=4)
        halves[i // 8] = builder.insert_element(halves[i // 8], loaded, _INDEX(i % 8))
    low, high = (builder.bitcast(half, _VECTOR) for half in halves)
    return cgutils.pack_array(builder, [_pick(builder, low, high, range(k, 2 * LANES, 2)) for k in (0, 1)])


@_lowered(types.UniTuple(_vector, 4), _vector)
def unpack(builder: Any, words: Any) -> Any:
    """The four bytes of each word as numbers, lowest first."""
    words = builder.bitcast(words, _WORDS)
    shifted = (builder.lshr(words, _WORDS([8 * k] * LANES)) for k in range(4))
    masked = (builder.and_(word, _WORDS([255] * LANES)) for word in shifted)
    return cgutils.pack_array(builder, [builder.sitofp(word, _VECTOR) for word in masked])


@_lowered(_vector, types.UniTuple(_vector, 4))
def pack(builder: Any, numbers: Any) -> Any:
    """Words from four bytes each, lowest first. The numbers lie from 0 to under 256, and are rounded down."""
    words = _WORDS([0] * LANES)
    for k, number in enumerate(cgutils.unpack_tuple(builder, numbers)):
        words = builder.or_(words, builder.shl(builder.fptosi(number, _WORDS), _WORDS([8 * k] * LANES)))
    return builder.bitcast(words, _VECTOR)
