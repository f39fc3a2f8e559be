"""What the engine refuses in the keys of a clip, and how it plays those that lie outside one."""

import re

import numpy as np
import pytest

import sprue
from sprue.assets import Channel, ChannelPath, Clip
from sprue.assets.transforms import axis_angle
from sprue.clipops import engine_keys
from tests.baking.trees import codes
from tests.engine_bake import nudged, refusal, ufbx_clips
from tests.formats.fbx_files import EASED, STEPPED, Fbx, curve
from tests.formats.test_fbx_key_times import crowded, random_clip, source_joints
from tests.migrate.kit import Migration
from tests.support import write_tree

MAPPED, NEAREST = "Model m.fbx\nAnim 1 1 ModelFile Base\n", "DisableAnimationInterpolation\n"
T, R, S = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"
EARLY, LATE = 0.89999998, 0.90000004
"""Neighbours in float32 that have one ratio in a clip of 1.5 s."""


def take(end, *curves, start=0.0, **settings):
    """A file whose nodes `Hip` and `Arm` each have a triangle. A curve is a node, a property and keys."""
    fbx = Fbx(**settings)
    nodes = {name: fbx.mesh(name) for name in ("Hip", "Arm")}
    fbx.take(start, end)
    for name, target, *keys in curves:
        fbx.animate(nodes[name], target, float(target == S), X=curve(*keys))
    return fbx.binary()


def peak(time, end=1.5):
    return {0: 0, time: 1, end: 0}


def found(folder, data, text=MAPPED):
    return sprue.check(write_tree(folder, {"m.fbx": data, "x.fo3d": text}), dialect="fonline").diagnostics


def aligned(*timelines, start=0.0):
    """A clip of 1.5 s in which `Hip` moves, turns and grows, each on a timeline."""
    keys = (
        {start + time: 1 + (path != R) * time for time in times}
        for path, times in zip((T, R, S), timelines, strict=True)
    )
    return take(start + 1.5, *zip(["Hip"] * 3, (T, R, S), keys, strict=True), start=start)


COLLIDING = take(1.5, ("Hip", T, peak(EARLY)), ("Arm", T, peak(LATE)))
HALVED = take(5.9, ("Hip", T, peak(7 / 60, 5.9)), ("Arm", R, {0: 0, 0.1: 0, 4 / 30: 40, 5.9: 40}))
ENDS = [0, 1.5]
CASES = {
    "two tracks": (COLLIDING, "", "keys-collide"),
    "one track": (take(1.5, ("Hip", T, {0: 0, EARLY: 1, LATE: 2})), "", "keys-collide"),
    "the same time": (take(1.5, ("Hip", T, peak(LATE)), ("Arm", T, peak(LATE))), "", None),
    "two steps apart": (take(1.5, ("Hip", T, peak(EARLY)), ("Arm", T, peak(nudged(LATE, 1)))), "", None),
    "in a clip of 1 s": (take(1, ("Hip", T, peak(EARLY)), ("Arm", T, peak(LATE))), "", None),
    "after the end": (take(0.75, ("Hip", T, peak(EARLY)), ("Arm", T, peak(LATE))), "", None),
    "a take that starts late": (
        take(11.5, ("Hip", T, {10: 0, 10 + EARLY: 1}), ("Arm", T, {10: 0, 10 + LATE: 1}), start=10),
        "",
        "keys-collide",
    ),
    "a halved turn": (HALVED, "", "keys-collide"),
    "a turn of 34°": (
        take(5.9, ("Hip", T, peak(7 / 60, 5.9)), ("Arm", R, {0: 0, 0.1: 0, 4 / 30: 34, 5.9: 34})),
        "",
        None,
    ),
    "a turn with no room to halve": (
        take(1, ("Arm", R, {0: 0, 0.5: 0, nudged(0.5, 1): 90})),
        "",
        "keys-collide",
    ),
    "a frame of a sparse turn": (
        take(1.5, ("Hip", T, peak(LATE)), ("Arm", R, {0: 0, 1: 20})),
        "",
        "keys-collide",
    ),
    "the start of a step": (
        take(1.5, ("Hip", T, peak(EARLY)), ("Arm", T, {0: 0, LATE + 0.001: 1}, STEPPED)),
        "",
        "keys-collide",
    ),
    "the engine's frame in a file of 24 a second": (
        take(1.5, ("Hip", T, peak(LATE)), ("Arm", T, {0: 0, 1: 1}, EASED), TimeMode=11),
        "",
        "keys-collide",
    ),
    "a frame that the engine skips": (
        take(1.5, ("Hip", T, peak(LATE)), ("Arm", T, {0: 0, 1.5: 1}, EASED)),
        "",
        None,
    ),
    "one float32 for two keys": (take(1, ("Hip", T, {0: 0, 0.5: 1, 0.5 + 1e-9: 2})), "", "keys-invalid"),
    "a start within a microsecond": (take(1, ("Hip", T, {1e-7: 0, 1: 1})), "", "keys-start-late"),
    "too many times": (
        take(
            700,
            *(
                (n, T, {k / 50 + (k and n == "Arm") / 100: k % 2 for k in range(33_000)})
                for n in ("Hip", "Arm")
            ),
        ),
        "",
        "keys-collide",
    ),
    "nearest keys": (aligned(*[[0, EARLY, LATE, 1.5]] * 3), NEAREST, "keys-collide"),
    "nearest keys, others outside": (aligned(ENDS, [-1, *ENDS], [*ENDS, 2, 3], start=2), NEAREST, None),
    "nearest keys, nearly aligned": (
        aligned(*([0, t, 1.5] for t in (0.5, 0.5, 0.5000005))),
        NEAREST,
        "keys-not-aligned",
    ),
    "nearest keys, nearly to the end": (aligned(*[[0, 1.4999995]] * 3), NEAREST, "keys-not-aligned"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_verdict_is_that_of_the_engines_steps(tmp_path, name):
    data, flag, code = CASES[name]
    assert (refusal(*ufbx_clips(data)["Move"], interpolate=not flag) is None) == (code is None)
    faults = found(tmp_path, data, MAPPED + flag)
    assert [fault.code for fault in faults if fault.severity == "error"] == [code] * bool(code)
    assert sprue.check(tmp_path, dialect="standard").errors == []


@pytest.mark.parametrize("seed", range(3))
def test_random_clips_collide_exactly_when_they_do_key_by_key(seed):
    rng, verdicts = np.random.default_rng(seed), []
    for _ in range(150):
        clip = random_clip(rng, "a")
        # Keys are thinned out until most clips pass, and some are put outside the clip.
        rows = [[np.array(keys) for keys in joint[:2]] for joint in source_joints(clip)]
        channels = [
            Channel(joint, ChannelPath(path), keys[chosen, 0], keys[chosen, 1:])
            for joint, paths in enumerate(rows)
            for path, keys in enumerate(paths)
            for rises in [np.diff(keys[:, 0].astype(np.float32), prepend=-1) > 0]
            for chosen in [rises & ((rng.random(len(keys)) < 0.8) | (keys[:, 0] == 0))]
        ]
        clip = Clip.from_channels("a", clip.duration * rng.choice([1, 0.8]), channels)
        ours = engine_keys.collision(engine_keys.stored_keys(clip, interpolate=True), clip.duration)
        verdicts.append(refusal(clip.duration, source_joints(clip)))
        assert verdicts[-1] == ("times collide" if ours else None)
    assert 15 < verdicts.count("times collide") < 75


@pytest.mark.parametrize(("degrees", "pieces"), [(34.4, 1), (34.5, 2), (68.8, 2), (68.9, 4), (137.7, 8)])
def test_a_turn_is_halved_until_lerp_is_within_a_twentieth_of_a_degree(degrees, pieces):
    turns = np.array([axis_angle((1, 2, 3), 0), -axis_angle((1, 2, 3), degrees)])
    clip = Clip.from_channels("a", 1, [Channel(1, ChannelPath.ROTATION, np.arange(2.0), turns)])
    assert sorted(engine_keys.stored_keys(clip, interpolate=True).times) == [*np.linspace(0, 1, pieces + 1)]
    assert sorted(engine_keys.stored_keys(clip, interpolate=False).times) == [0, 1]


@pytest.mark.parametrize(("joints", "collides"), [(20, False), (24, True)])
def test_ozz_halves_an_interval_that_holds_over_65535_keys(joints, collides):
    clip = crowded(joints)  # each dense joint has 3,301 keys before the sparse one's second
    assert bool(engine_keys.collision(engine_keys.stored_keys(clip, interpolate=True), 200)) == collides


def test_the_error_names_the_clip_the_joints_and_the_times(tmp_path):
    (fault,) = found(tmp_path, COLLIDING)
    assert (fault.source.file, fault.source.line) == ("x.fo3d", 2)
    assert fault.message == (
        "in clip 'Move' of m.fbx, the engine cannot tell the key of the translation of 'Hip' at 0.9 s "
        "from the key of the translation of 'Arm' at 0.90000004 s"
    )
    (fault,) = found(tmp_path, HALVED)
    assert re.search(
        r"'Hip' at 0.11666667 s from the key that it adds to the rotation of 'Arm'", fault.message
    )


def test_a_clip_that_is_not_mapped_may_collide(tmp_path):
    assert found(tmp_path, COLLIDING, "Model m.fbx") == []


@pytest.mark.parametrize("dialect", ["standard", "legacy"])
@pytest.mark.parametrize("name", [name for name, (*_, code) in CASES.items() if code and "many" not in name])
def test_migrate_rewrites_what_the_engine_refuses(tmp_path, name, dialect):
    data, flag, _ = CASES[name]
    done = Migration(tmp_path, {"m.fbx": data, "x.fo3d": MAPPED + flag}, stock={}, dialect=dialect)
    (ref,) = done.new.model("x.fo3d").definition.clip_refs
    assert refusal(*ufbx_clips((done.output / ref.file).read_bytes())["Move"], interpolate=not flag) is None


def test_migrate_copies_a_file_whose_keys_the_engine_bakes(tmp_path):
    data = CASES["two steps apart"][0]
    done = Migration(tmp_path, {"m.fbx": data, "x.fo3d": MAPPED}, stock={})
    assert (done.output / "m.fbx").read_bytes() == data


AFTER = take(1, ("Arm", T, {2: 5, 3: 7}))


@pytest.mark.parametrize(("dialect", "shift"), [("fonline", 7), ("standard", 5), ("legacy", 5)])
def test_keys_after_the_clip_hold_their_last_value_in_the_engine(tmp_path, dialect, shift):
    assert codes(found(tmp_path, AFTER)) == ["keys-after-clip"]
    sprue.bake(tmp_path, out := tmp_path.with_name(f"{tmp_path.name}_baked"), dialect, workers=1)
    for library in (sprue.open(tmp_path, dialect), sprue.open(out)):
        hero = library.instance("x.fo3d")
        hero.play(1, 1, phase=0.5, fade=0)
        assert hero.joint("Arm")[0, 3] == pytest.approx(shift)
        assert library.resources.bounds(hero.model).aggregate[1, 0] == pytest.approx(shift + 1.01)


def test_the_engines_box_of_a_reversed_clip_has_the_first_of_the_keys_after_it(tmp_path):
    forward, backward = "Anim 1 1 ModelFile Base\n", "Anim 1 3 ModelFile ~Base\n"
    texts = {"a.fo3d": forward, "b.fo3d": backward, "c.fo3d": forward + backward}
    files = {path: f"Model m.fbx\n{text}" for path, text in texts.items()}
    root, out = write_tree(tmp_path / "source", {"m.fbx": AFTER, **files}), tmp_path / "baked"
    sprue.bake(root, out, "fonline", workers=1)
    rows = re.findall(r"(?m)^BoundsMaxX = (.*)", (out / "ModelAnimationInfo.foinfo").read_text("utf-8"))
    assert rows == ["8.01", "6.01", "8.01 6.01"]
    for library in (sprue.open(root, "fonline"), sprue.open(out)):
        hero = library.instance("b.fo3d")
        hero.play(1, 3, phase=0.5, fade=0)
        bounds = library.resources.bounds(hero.model)
        assert hero.joint("Arm")[0, 3] == pytest.approx(7)
        assert (bounds.view[1, 0], bounds.clip(0)[1, 0]) == pytest.approx((6.01, 8.01))


def test_a_key_after_the_clip_can_make_its_sprite_too_large(tmp_path):
    far = take(1, ("Arm", T, {2: 0, 3: 40}))
    assert sorted(codes(found(tmp_path, far))) == ["keys-after-clip", "sprite-too-large"]


def test_migrate_keeps_the_first_value_of_keys_after_the_clip(tmp_path):
    done = Migration(tmp_path, {"m.fbx": AFTER, "x.fo3d": MAPPED}, stock={})
    assert done.asset("m.fbx").bounds("Move", 0.5)[1, 0] == pytest.approx(6)


@pytest.mark.parametrize(("dialect", "top"), [("fonline", 3), ("standard", 3 * np.cos(np.pi / 4))])
def test_the_engines_box_interpolates_between_nearest_keys(tmp_path, dialect, top):
    ends = 0, 1 / 30
    turn = dict(zip(ends, (45, 135), strict=True))  # the corner on +Z points along -Y halfway
    data = take(ends[1], ("Hip", T, dict.fromkeys(ends, 0)), ("Hip", R, turn))
    library = sprue.open(write_tree(tmp_path, {"m.fbx": data, "x.fo3d": MAPPED + NEAREST}), dialect)
    assert library.resources.bounds(library.model("x.fo3d")).aggregate[0, 1] == pytest.approx(-top - 0.01)
