"""Blend spaces: their weights, their shared cycle, and their markers and events."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sprue import SprueError
from sprue.animation.blend_spaces import triangulate
from sprue.model import ClipEvent
from tests.runtime.kit import Kit, X, Y, Z, asset, at, close, described, link, skeleton, slide

RIG = skeleton(Hip=("", Y), Clock=("Hip", 0 * X), Left=("Hip", -Y), Right=("Hip", -Y))
SECONDS = {"Idle": 4.0, "Walk": 2.0, "Run": 1.0, "Back": 2.0, "Side": 2.0}
PLACES = dict(zip(SECONDS, [0 * X, X, Z, 2 * Y, X + Z], strict=True))


def marked(name):
    """The hip tells which clips play, and the clock's Y how far through its cycle each is."""
    seconds = SECONDS[name]
    return [slide(RIG, "Hip", (0, PLACES[name])), slide(RIG, "Clock", (0, 0 * Y), (seconds, Y))]


def gait(seconds, lag, way=Z):
    """Feet that swing `way` while they are lifted. The left one is highest at the phase `lag`."""
    phases = np.linspace(0, 1, 65)
    channels = []
    for foot, turns in ("Left", phases - lag), ("Right", phases - lag - 0.5):
        places = np.outer(np.cos(2 * np.pi * turns).clip(0) / 5 - 1, Y) + np.outer(
            np.sin(2 * np.pi * turns) / 2, way
        )
        channels.append(slide(RIG, foot, *zip(phases * seconds, places, strict=True)))
    return channels


BODY = asset(
    RIG,
    **{name: marked(name) for name in SECONDS},
    Pose=[slide(RIG, "Hip", (0, 8 * X))],
    March=gait(2, 0),
    Dash=gait(1, 0.25),
    Retreat=gait(2, 0.625, -Z),
)
LINE = {"Idle": 0, "Walk": 1, "Run": 3}
PLANE = {"Idle": (0, 0), "Walk": (2, 0), "Run": (0, 2), "Back": (-2, 0)}


def instance(*events):
    hero = described(
        link("attach", 1, 1, "twin.fo3d", bone="Hip"), events=tuple(ClipEvent(*e) for e in events)
    )
    return Kit({"body.glb": BODY}, hero, described(path="twin.fo3d")).instance()


def cycle(hero):
    return (at(hero, "Clock") - at(hero, "Hip"))[1]


@pytest.mark.parametrize(
    ("space", "point", "shares"),
    [
        (LINE, 0.25, {"Idle": 0.75, "Walk": 0.25}),
        (LINE, 1, {"Walk": 1}),
        (LINE, 2.5, {"Walk": 0.25, "Run": 0.75}),
        (LINE, -5, {"Idle": 1}),
        (LINE, 1e9, {"Run": 1}),
        ({"Run": 3, "Idle": 0, "Walk": 1}, 2.5, {"Walk": 0.25, "Run": 0.75}),
        ({"Walk": 7}, 0, {"Walk": 1}),
        (PLANE, (0.5, 1), {"Idle": 0.25, "Walk": 0.25, "Run": 0.5}),
        (PLANE, (-1.5, 0), {"Idle": 0.25, "Back": 0.75}),
        (PLANE, (2, 2), {"Walk": 0.5, "Run": 0.5}),
        (PLANE, (0.5, -9), {"Idle": 0.75, "Walk": 0.25}),
        (PLANE, (-9, -1), {"Back": 1}),
        ({"Idle": (0, 0), "Walk": (1, 1), "Run": (3, 3)}, (3, 0), {"Walk": 0.75, "Run": 0.25}),
    ],
)
def test_the_clips_around_the_point_share_the_weight(space, point, shares):
    hero = instance()
    hero.blend(space, at=point)
    close(at(hero, "Hip"), sum(PLACES[name] * share for name, share in shares.items()))
    assert shares[hero.clip] == max(shares.values())


GRID = [(x, y) for x in range(-2, 3) for y in range(-2, 3)]


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(GRID), min_size=3, max_size=14, unique=True))
def test_triangles_cover_the_hull_once_and_no_point_lies_within_their_circles(points):
    points = np.array(points, float)
    corners = points[triangulate(points)]
    sides = corners[:, 1:] - corners[:, :1]
    areas = np.abs(np.linalg.det(sides)) / 2
    # The hull's width in each direction gives its perimeter, and its edges its area.
    normals = [(b - a)[::-1] * (1, -1) for a in points for b in points]
    pairs = [(a, b) for a in points for b in points]
    hull = sum(
        np.linalg.det([a, b]) / 2
        for (a, b), normal in zip(pairs, normals, strict=True)
        if ((points - a) @ normal <= 0).all()
        and not any((p - a) @ normal == 0 and (p - a) @ (p - b) < 0 for p in points)
    )
    assert areas.sum() == pytest.approx(hull, abs=1e-9)
    for first, side in zip(corners[areas > 0, 0], sides[areas > 0], strict=True):
        centre = np.linalg.solve(2 * side, (side**2).sum(1))
        assert np.linalg.norm(points - first - centre, axis=1).min() > np.linalg.norm(centre) - 1e-6


@settings(max_examples=40, deadline=None)
@given(
    st.lists(st.sampled_from(GRID), min_size=1, max_size=5, unique=True), st.tuples(*[st.floats(-4, 4)] * 2)
)
def test_the_shares_give_the_nearest_point_of_the_space(points, point):
    hero, space = instance(), dict(zip(SECONDS, points, strict=False))
    hero.blend(space, point)
    shares = hero.snapshot().tracks[0][0].shares
    found = sum(np.array(space[name]) * share for name, share in shares.items())
    assert sum(shares.values()) == pytest.approx(1, abs=1e-5)
    assert ((np.array(points) - found) @ (point - found)).max() < 1e-4  # no corner leads nearer


def test_the_clips_share_one_cycle_whose_length_is_their_mean():
    hero = instance()
    hero.blend(LINE, at=2)
    hero.update(0.375)
    assert (hero.duration, hero.phase, hero.time) == pytest.approx((1.5, 0.25, 0.5))
    hero.blend(LINE, at=3)
    hero.update(0.25)
    close(cycle(hero), 0.5)
    hero.seek(0.75)
    close(cycle(hero), 0.75)


def test_a_pose_does_not_hurry_the_cycle():
    hero = instance()
    hero.blend({"Pose": 0, "Walk": 1}, at=0.25)
    hero.update(1)
    assert (hero.duration, hero.phase) == pytest.approx((2, 0.5))
    hero.blend({"Pose": 0, "Walk": 1}, at=0)
    hero.update(1)
    close(at(hero, "Hip"), 8 * X)


def test_a_blend_takes_over_a_running_clip_in_step():
    hero = instance()
    hero.play_clip("Walk")
    hero.update(0.5)
    hero.blend(LINE, at=3, fade=0)
    close(cycle(hero), 0.25)
    hero.blend(PLANE, at=(0, 0), fade=0)
    close(cycle(hero), 0.25)


def test_only_the_first_call_sets_the_phase():
    hero = instance()
    hero.blend(LINE, at=1, phase=0.5)
    hero.blend(LINE, at=3)
    close(cycle(hero), 0.5)


@pytest.mark.parametrize(("other", "stride"), [("Dash", 0.5), ("Retreat", 0)])
def test_gaits_that_start_on_other_feet_are_brought_into_step(other, stride):
    hero, places = instance(), []
    hero.blend({"March": 0, other: 1}, at=0.5)
    for phase in np.arange(16) / 16:
        hero.set_phase(phase)
        places.append(at(hero, "Left"))
    # Out of step, the two would cancel each other, and the foot would never reach its full height or stride.
    close(np.max(places, 0), (0, 0.2, stride), 1e-3)


def test_a_blend_starts_its_heaviest_clip_as_play_would():
    hero, plain = instance(), instance()
    hero.blend({"March": 0, "Dash": 1}, at=1, phase=0.125)
    plain.play_clip("Dash", phase=0.125)
    for each in hero, plain:
        each.update(0.3)
    close(hero.matrices, plain.matrices)
    assert hero.time == pytest.approx(plain.time)


def test_attachments_blend_along_and_a_new_one_joins_in_step():
    hero = instance()
    hero.blend(PLANE, at=(0.5, 1))
    hero.update(0.4)
    hero.set_layers({1: 1})
    for point in (0.5, 1), (-1, 0.3):
        hero.blend(PLANE, at=point)
        hero.update(0.3)
        (twin,) = hero.children
        close(at(twin, "Clock") - at(hero, "Hip"), at(hero, "Clock"))


@pytest.mark.parametrize("wanted", [{"at": 0.5}, {"event": "step"}])
@pytest.mark.parametrize("seed", range(4))
def test_a_marker_or_an_event_fires_once_a_cycle_however_the_point_moves(wanted, seed):
    hero, heard = instance(("Walk", "step", 0.4), ("Run", "step", 0.6)), []
    rng = np.random.default_rng(seed)
    hero.blend(LINE, at=1)
    hero.on(lambda: heard.append(hero.snapshot().tracks[0][0].position), **wanted)
    while hero.snapshot().tracks[0][0].position < 12:
        hero.blend(LINE, at=rng.uniform(1, 3))
        hero.update(0.04)
    assert np.floor(heard).tolist() == [*range(12)]


def test_an_event_keeps_to_its_own_clips_phase_when_that_is_shifted():
    hero, heard = instance(("Dash", "land", 0.5)), []
    hero.blend({"March": 0, "Dash": 1}, at=1)
    hero.on(lambda: heard.append(hero.time), event="land")
    for _ in range(16):
        hero.update(1 / 8)
    assert heard == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("space", "point", "said"),
    [
        ({}, 0, "a dict from names to points"),
        (["Idle", "Walk"], 0, "a dict from names to points"),
        ({"Idle": 0, "Wlak": 1}, 0, "no clip 'Wlak'.*'Walk'"),
        ({"Idle": 0, "Walk": 0}, 0, "a point twice"),
        ({"Idle": 0, "idle": 1}, 0, "a clip twice"),
        ({"Idle": 0, "Walk": np.nan}, 0, "'Walk'.*not nan"),
        ({"Idle": 0, "Walk": (1, 1)}, 0, "'Walk' must be a number"),
        ({"Idle": (0, 0), "Walk": 1}, (0, 0), r"'Walk' must be \(x, y\)"),
        ({"Idle": (0, 0, 0)}, (0, 0), r"'Idle' must be \(x, y\)"),
        (LINE, np.nan, "not nan"),
        (LINE, (0, 1), "`at` must be a number"),
        (PLANE, 1, r"`at` must be of shape \(2,\)"),
        (PLANE, (0, np.inf), "not inf"),
    ],
)
def test_a_bad_space_or_point_is_refused_and_changes_nothing(space, point, said):
    hero = instance()
    hero.blend(LINE, at=2)
    before = hero.snapshot()
    with pytest.raises(SprueError, match=said):
        hero.blend(space, at=point)
    assert hero.snapshot() == before
