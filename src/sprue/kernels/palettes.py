"""Writes the palettes of a frame, from matrices that are stored or while it poses the rows.

A large crowd's matrices do not fit in the cache. Posed a few rows at a time and used at once, they never go
to memory at all, and rows that nobody sees are not posed.
"""

from typing import Any, NamedTuple

import numpy as np

from sprue.core.arrays import Array, Floats, Ints
from sprue.kernels.jit import helper, kernel
from sprue.kernels.matrix import times
from sprue.kernels.simd import load, load_index, prefetch, store_rows

ROW, BLOCK, START = range(3)
"""The columns of a job: its row, its block, and the place of its first palette."""


class Writing(NamedTuple):
    """The palettes that the rows of one mixer give."""

    jobs: Ints
    """(j, 3), in the order of their rows."""
    block_starts: Ints
    joints: Ints
    offsets: Floats
    """The joint and the (4, 4) offset of every block's bindings."""
    out: Floats
    """The (n, 3, 4) palettes of the whole frame."""


@kernel
def write_palettes(matrices: Floats, fields: tuple[Any, ...]) -> None:
    """Do all the jobs of a `Writing`, from the (n, J, 4, 4) matrices of all rows."""
    writing = Writing(*fields)
    for job in range(len(writing.jobs)):
        write_job(writing, job, matrices, writing.jobs[job, ROW])


@helper
def write_job(writing: Writing, job: int, matrices: Floats, row: int) -> None:
    """Write the top three rows of `matrices[row, joint] · offset`, for each binding of one job's block."""
    jobs, starts, joints, offsets, out = writing
    source, block = row * matrices.shape[1] * 16, load_index(jobs, job * 3 + BLOCK)
    at = np.intp(load_index(jobs, job * 3 + START)) * 12
    for b in range(load_index(starts, block), load_index(starts, block + 1)):
        store_rows(out, at, times(load(matrices, source + load_index(joints, b) * 16), offsets, b * 16, 4))
        prefetch(out, at + 512)
        at += 12


@helper
def first_job(jobs: Ints, row: int) -> int:
    """Return the first job whose row is this one or a later one."""
    low, high = 0, len(jobs)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if jobs[middle, ROW] < row else (low, middle)
    return low


@helper
def next_rows(jobs: Ints, job: int, end: int, which: Array) -> int:
    """Fill `which` with the distinct rows of the jobs from `job` up to `end`, and return how many fit."""
    count = 0
    for k in range(job, end):
        row = load_index(jobs, k * 3 + ROW)
        if count == 0 or row != which[np.uint64(count - 1)]:
            if count == len(which):
                break
            which[np.uint64(count)], count = row, count + 1
    return count
