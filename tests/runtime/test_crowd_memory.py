"""A crowd grows whole or not at all."""

import contextlib
import itertools
import os
import subprocess
import sys

import numpy as np
import pytest

from sprue import SprueError
from sprue.animation import mixer, packed_clips
from tests.runtime.kit import RUN, WALK
from tests.runtime.test_crowd import make_kit

CAPPED = """
import resource, sys
import sprue

library = sprue.open(sys.argv[1])
crowd = library.crowd("hero.fo3d", 10)
crowd.play("Unarmed", "Walk")
before = crowd.matrices.copy()
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
for grow in (lambda: crowd.add(1_500_000), lambda: library.crowd("hero.fo3d", 1_500_000)):
    try:
        grow()
    except MemoryError as error:
        print(isinstance(error, sprue.SprueError), error.message)
assert (crowd.matrices == before).all()
print(crowd.add(2, {"outfit": "wizard"}))
crowd.update(0.1)
print(crowd.matrices.shape[0])
"""
CHANGES = {
    "add": lambda crowd: crowd.add(40, {1: 2, 2: 1}),
    "remove": lambda crowd: crowd.remove([0, 3, 4]),
    "set_layers": lambda crowd: crowd.set_layers({1: 2, 2: 1}, which=[0, 3]),
    "play": lambda crowd: crowd.play(*RUN, phase=0.5),
    "copy": lambda crowd: crowd.copy(),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on the address space")
def test_too_many_members_for_the_memory_leave_the_crowd_usable(demo_root):
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each of its threads takes address space
    done = subprocess.run([sys.executable, "-c", CAPPED, demo_root], capture_output=True, text=True, env=env)
    assert done.stdout.splitlines() == [
        "True there is not enough memory to add 1,500,000 members to a crowd of 10 hero.fo3d",
        "True there is not enough memory to add 1,500,000 members to a crowd of 0 hero.fo3d",
        "[10 11]",
        "12",
    ], done.stderr


def walking(kit):
    """Return a crowd in two outfits and in the middle of a fade, and the list of its particle events."""
    crowd, heard = kit.crowd(3, {1: 1}), []
    crowd.add(2, {1: 2, 2: 1})
    crowd.play(*WALK, phase=np.linspace(0, 1, 5), fade=1)
    crowd.update(0.1)
    crowd.on_particles(lambda event, name, ids: heard.append((event, ids.tolist())))
    return crowd, heard


def state(crowd):
    crowd.update(0.1)
    return [(group.ids.tolist(), group.layers, group.skin().tobytes()) for group in crowd.groups]


@contextlib.contextmanager
def memory_ending_at(fatal):
    """Raise a `MemoryError` from the nth call of a function that holds members or rows."""
    calls, usual = itertools.count(), sys.gettrace()

    def trace(frame, event, argument):
        module = frame.f_globals["__name__"].rpartition(".")[2]
        if module in ("members", "link_rows", "mixer", "records") and next(calls) == fatal:
            raise MemoryError

    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(usual)


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_change_that_fails_at_any_step_changes_nothing(change):
    kit = make_kit()
    twin, heard = walking(kit)
    before = state(twin), [*heard]
    change(twin)
    after = state(twin), heard
    for fatal in itertools.count():
        crowd, heard = walking(kit)
        try:
            with memory_ending_at(fatal):
                change(crowd)
            break
        except MemoryError as error:
            refusal = error
        assert (state(crowd), heard) == before
        change(crowd)
        assert (state(crowd), heard) == after
    assert fatal > 5 and isinstance(refusal, SprueError)


def no_memory(*arguments, **options):
    raise MemoryError


def test_members_can_be_removed_when_there_is_no_memory_for_a_smaller_buffer(monkeypatch):
    crowd, _ = walking(make_kit())
    kept = crowd.matrices[:1].copy()
    monkeypatch.setattr(mixer, "aligned", no_memory)
    crowd.remove([1, 2, 3, 4])
    assert np.array_equal(crowd.matrices, kept)


def test_a_clip_that_did_not_fit_in_memory_plays_once_it_does(monkeypatch):
    crowd, twin = make_kit().crowd(2), make_kit().crowd(2)
    with monkeypatch.context() as patch:
        patch.setattr(packed_clips, "aligned", no_memory)
        with pytest.raises(SprueError, match="not enough memory to start a clip"):
            crowd.play(*RUN)
    assert crowd.play(*RUN) and twin.play(*RUN) and state(crowd) == state(twin)
