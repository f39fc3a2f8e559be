"""Keys that are frame numbers, in an `.x` file that has no tick rate or a wrong one."""

import pytest

from fuzz.samples import X, x_binary, x_text
from tests.formats.reading import read


def sliding(ticks, name="Walk", step=1.0):
    keys = [number for index, tick in enumerate(ticks) for number in (tick, 3, index * step, 0.0, 0.0)]
    animation = X("Animation", "", [X("", "Body"), X("AnimationKey", "", [2, len(ticks), *keys])])
    return X("AnimationSet", name, [animation])


def warnings(rate, *sets, write=x_text):
    stated = [] if rate is None else [X("AnimTicksPerSecond", "", [rate])]
    asset = read("a.x", write([*stated, X("Frame", "Body"), *sets]))
    return [note for note in asset.notes if note.code == "clip-tick-rate"]


@pytest.mark.parametrize("write", [x_text, x_binary])
def test_the_warning_gives_the_length_the_cause_and_what_to_add(write):
    (note,) = warnings(None, sliding([0, 2400, 4800], "Idle"), sliding([0, 12, 24]), write=write)
    assert "'Walk' lasts only 5 ms" in note.message and "no AnimTicksPerSecond" in note.message
    assert "0 to 24, look like frame numbers" in note.message
    assert "add `AnimTicksPerSecond { 30; }`" in note.hint and "0.8 s" in note.hint


def test_a_stated_rate_is_named_as_the_cause():
    (note,) = warnings(4800, sliding([0, 12, 24]))
    assert "AnimTicksPerSecond is 4,800" in note.message and "change it" in note.hint


@pytest.mark.parametrize(
    ("rate", "ticks"),
    [
        (None, [0, 1]),
        (None, range(1, 56)),
        (None, [0, 100]),
        (None, range(0, 601, 60)),
        (None, range(0, 6000, 2)),
        (None, [1001, 1012, 1024]),
        (None, range(0, 1000, 33)),  # milliseconds
        (0, [0, 12, 24]),
        (1000, [0, 12, 24]),
        (4800, [0, 50, 100]),
        (4800, range(3000)),
    ],
    ids=str,
)
def test_frame_numbers_are_warned_of(rate, ticks):
    assert len(warnings(rate, sliding(ticks))) == 1


@pytest.mark.parametrize(
    ("rate", "ticks"),
    [
        (None, [0]),
        (None, [1]),
        (None, [0, 160]),  # one frame at 30 a second
        (None, [0, 200, 400]),
        (None, range(0, 4801, 40)),  # 120 keys a second
        (None, [0, 2399, 2400, 4800]),  # a step
        (24, [0, 12, 24]),
        (60, [0, 1]),
        (1000, range(0, 1000, 4)),  # motion capture
        (4800, [0, 80, 160]),
    ],
    ids=str,
)
def test_sound_clips_are_not(rate, ticks):
    assert not warnings(rate, sliding(ticks))


def test_a_pose_that_is_held_for_a_tick_is_not():
    assert not warnings(None, sliding([0, 1], step=0.0))
