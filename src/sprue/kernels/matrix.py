"""Affine 4×4 matrices as vectors, row after row."""

from sprue.core.arrays import Floats
from sprue.kernels.jit import helper
from sprue.kernels.simd import Vector, last_column, load_quad, permute, shuffle

_column_0, _column_1, _column_2 = (shuffle(k, k, k, k) for k in range(3))
_swap_pairs, _swap_neighbours = shuffle(2, 3, 0, 1), shuffle(1, 0, 3, 2)
_weave_low, _weave_high = shuffle(0, 4, 1, 5), shuffle(2, 6, 3, 7)
_join_low, _join_high = shuffle(0, 1, 4, 5), shuffle(2, 3, 6, 7)
_by_column = permute(4 * row + column for column in range(4) for row in range(3))


@helper
def times(a: Vector, b: Floats, offset: int, stride: int) -> Vector:
    """The product a · b, where the top three rows of b lie in memory, `stride` floats apart."""
    near = _column_0(a, a) * load_quad(b, offset) + last_column(a)
    far = _column_1(a, a) * load_quad(b, offset + stride) + near
    return _column_2(a, a) * load_quad(b, offset + 2 * stride) + far


@helper
def row_sums(matrix: Vector) -> Vector:
    """The sum of each row, in all four of its places."""
    halves = matrix + _swap_pairs(matrix, matrix)
    return halves + _swap_neighbours(halves, halves)


@helper
def top_row_sums(a: Vector, b: Vector, c: Vector, d: Vector) -> Vector:
    """The sums of the top three rows of each of four matrices, in the first twelve lanes."""
    ab, cd = _weave_low(a, b) + _weave_high(a, b), _weave_low(c, d) + _weave_high(c, d)
    sums = _join_low(ab, cd) + _join_high(ab, cd)
    return _by_column(sums, sums)


@helper
def transpose_quads(a: Vector, b: Vector, c: Vector, d: Vector) -> tuple[Vector, Vector, Vector, Vector]:
    """Transpose four vectors: quad q of result k holds lane 4q + k of a, b, c and d."""
    ab_low, ab_high = _weave_low(a, b), _weave_high(a, b)
    cd_low, cd_high = _weave_low(c, d), _weave_high(c, d)
    return (
        _join_low(ab_low, cd_low),
        _join_high(ab_low, cd_low),
        _join_low(ab_high, cd_high),
        _join_high(ab_high, cd_high),
    )
