"""Several threads give the very numbers that one does, whatever the order of their jobs."""

import gc
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from sprue.animation.team import team
from sprue.kernels import sharing
from tests.runtime.kit import WALK, Y
from tests.runtime.test_crowd import KIT


def walking(count, threads, aims=False):
    crowd = KIT.crowd(count, {1: np.arange(count) % 3})
    crowd.play(*WALK, phase=np.linspace(0, 1, count))
    crowd.threads = threads
    if aims:
        crowd.aim("j9", Y, which=crowd.ids[::2])
    return crowd


def test_crowds_of_several_kinds_and_sizes_on_several_callers():
    def run(kinds):
        pairs = [(walking(count, threads, aims), walking(count, 1, aims)) for count, threads, aims in kinds]
        for _ in range(300):
            for shared, alone in pairs:
                shared.update(0.01)
                alone.update(0.01)
                assert np.array_equal(shared.matrices, alone.matrices)
        return len(pairs)

    kinds = [(64, 2, False), (333, 4, False), (700, 2, True), (201, 3, False)]
    with ThreadPoolExecutor(2) as callers:
        assert sum(callers.map(run, [kinds[:3], kinds[3:]])) == 4


def test_a_helper_takes_rows_and_then_lets_go_of_the_crowd():
    crowd, deadline = KIT.crowd(20_000), time.monotonic() + 60
    crowd.threads = 2
    crowd.play(*WALK)
    crowd.update(0.01)
    while not team()._board[sharing._TAKEN_BY_HELPERS]:
        assert time.monotonic() < deadline
        crowd.update(0.01)
    matrices = weakref.ref(crowd._rows.top.matrices)
    del crowd
    while gc.collect() or matrices() is not None:
        assert time.monotonic() < deadline
