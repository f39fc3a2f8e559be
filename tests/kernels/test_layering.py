"""Any sequence of calls on any tracks gives the pose of the NumPy twin, and none makes the pose jump."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sprue.assets import Channel, ChannelPath
from sprue.assets.quaternions import about, product
from sprue.assets.transforms import ROTATION
from tests.kernels import layering_twin
from tests.kernels.test_pose import assert_same_pose, form_of_clips  # noqa: F401 - the fixture applies here too
from tests.runtime.kit import Kit, asset, close, random_rig

RNG = np.random.default_rng(3)
RIG = random_rig(RNG, 24)


def swaying(duration):
    """Keys for every joint, within about 60° of its rest, so that no two poses are half a turn apart."""
    times, channels = np.linspace(0, duration, 5), []
    for joint in range(1, len(RIG)):
        turns = product(RIG.trs[joint, ROTATION], about(RNG.uniform(-0.5, 0.5, (5, 3))))
        values = RNG.uniform(-0.3, 0.3, (5, 3)), turns, RNG.uniform(0.95, 1.05, (5, 3))
        channels += [Channel(joint, path, times, values[path]) for path in ChannelPath]
    return channels


BODY = asset(RIG, A=swaying(1.0), B=swaying(0.7), C=swaying(1.9), D=swaying(1.2))
PART = st.sampled_from([0.25, 0.6, 1.0, 1.0])
OPTIONS = st.fixed_dictionaries(
    {"track": st.integers(0, 2), "fade": st.sampled_from([0.3, 1.1])},
    optional={
        "weight": PART,
        "speed": st.sampled_from([0.5, 2]),
        "mask": st.dictionaries(st.sampled_from(RIG.names[1:]), PART | st.just(0.0), min_size=1, max_size=3),
        "additive": st.sampled_from([True, "B", "rest"]),
    },
)
CALLS = st.one_of(
    st.tuples(st.just("play_clip"), st.tuples(st.sampled_from("ABCD")), OPTIONS),
    st.tuples(st.just("play_clip"), st.tuples(st.just("B")), OPTIONS.map(lambda o: o | {"once": True})),
    st.tuples(st.just("blend"), st.tuples(st.just({"A": 0, "B": 1, "C": 3}), st.floats(-1, 4)), OPTIONS),
    st.tuples(
        st.just("blend"),
        st.tuples(st.just({"A": (0, 0), "B": (1, 0), "C": (0, 1), "D": (2, 2)}), st.tuples(PART, PART)),
        OPTIONS,
    ),
    st.tuples(st.just("stop"), st.tuples(st.integers(0, 2), st.just(0.4)), st.just({})),
)
SCRIPTS = st.lists(st.tuples(CALLS, st.sampled_from([0, 0.0713, 0.237, 0.911])), min_size=1, max_size=8)


@pytest.fixture
def kit():
    return Kit({"body.glb": BODY})


def started(kit):
    hero = kit.instance(path="body.glb")
    hero.play_clip("D", fade=0)
    return hero


def test_the_pose_is_the_twins(kit):
    @settings(max_examples=60, deadline=None)
    @given(SCRIPTS)
    def check(script):
        hero = started(kit)
        for (call, arguments, options), seconds in script:
            getattr(hero, call)(*arguments, **options)
            hero.update(seconds)
            assert_same_pose(hero.matrices, layering_twin.pose(BODY, hero.snapshot()))

    check()


def test_no_request_that_fades_moves_the_pose_at_once_and_the_size_of_steps_does_not_matter(kit):
    @settings(max_examples=60, deadline=None)
    @given(SCRIPTS)
    def check(script):
        hero, other = started(kit), started(kit)
        for (call, arguments, options), seconds in script:
            before, newest = hero.matrices, hero.snapshot().tracks.get(options.get("track"), ())[:1]
            for each in hero, other:
                getattr(each, call)(*arguments, **options)
            is_adjustment = (
                newest and newest[0].faded == hero.snapshot().tracks[options["track"]][0].faded > 0
            )
            if not is_adjustment:
                close(hero.matrices, before, 2e-4)
            hero.update(seconds)
            for _ in range(7):
                other.update(seconds / 7)
            close(other.matrices, hero.matrices, 2e-4)

    check()
