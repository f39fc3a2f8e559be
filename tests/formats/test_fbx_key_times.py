"""The FBX writer's key times are ones that the engine bakes, and the motion stays as it was."""

import numpy as np
import pytest

from sprue.assets import Asset, Channel, ChannelPath, Clip, Interpolation, Skeleton
from sprue.assets.transforms import IDENTITY_TRS, ROTATION, TRANSLATION, normalised
from sprue.core.tree import MemoryTree
from sprue.formats import parse_assets
from sprue.formats.fbx_writer import write_fbx
from sprue.migrate.clips import on_one_timeline
from tests.engine_bake import nudged, refusal, ufbx_clips

JOINTS = 3
DURATIONS = (0.001, 0.02, 1, 2, 6, 100, 600, 4000)
RATES = (1, 3, 10, 24, 25, 29.97, 30, 60, 1000)


def rigged(clips, joints=JOINTS):
    names = ["", *(f"joint{j}" for j in range(joints))]
    skeleton = Skeleton.from_trs(names, [-1] + [0] * joints, [IDENTITY_TRS] * len(names))
    return Asset(skeleton, (), {clip.name: clip for clip in clips})


def random_times(rng, duration, frames):
    """Some of a clip's frames, each exact or a few float32 off, and a few times twice."""
    times = [
        nudged(t, rng.integers(-2, 3)) if rng.random() < 0.5 else t for t in frames if rng.random() < 0.7
    ]
    return np.sort([0, *times, *times[: rng.integers(2)], nudged(duration, -rng.integers(3))])


def random_clip(rng, name, longest=np.inf):
    """A clip whose channels have keys at nearly the same times, on frames and halfway between them."""
    duration = rng.choice([d for d in DURATIONS if d < longest]) * rng.uniform(1, 2)
    rate = rng.choice([*RATES, 50 / duration])
    if rng.random() < 0.5 and duration * rate > 1:
        duration = round(duration * rate) / rate
    halves = rng.uniform(0, 2 * duration * rate) // 1 + rng.integers(-20, 20, 12)
    frames = np.unique(halves) / (2 * rate)
    frames, channels = frames[(frames > 0) & (frames < duration)], []
    for joint in range(1, JOINTS + 1):
        for path in (ChannelPath.TRANSLATION, ChannelPath.ROTATION):
            times, kind = random_times(rng, duration, frames), Interpolation(rng.choice(3, p=[0.5, 0.4, 0.1]))
            values = rng.normal(size=(len(times), 3))
            if path == ChannelPath.ROTATION:
                reach = rng.choice([0.02, 0.3, 5])
                values = normalised(np.column_stack([values * reach, np.ones(len(times))]))
            slopes = np.zeros((len(times), 2, values.shape[1])) if kind == Interpolation.CUBIC else None
            channels.append(Channel(joint, path, times, values, kind, slopes))
    return Clip.from_channels(name, duration, channels)


def source_joints(clip):
    """A clip's own keys, in the shape that `refusal` takes."""
    rows = [np.column_stack([c.times, c.values])[np.diff(c.times, prepend=-1) > 0] for c in clip.channels()]
    return [[a.tolist(), b.tolist(), [[0, 1, 1, 1]]] for a, b in zip(rows[::2], rows[1::2], strict=True)]


def assert_same_motion(clip, read, skeleton, rng, *, nearest=False):
    """Compare poses away from the keys, allowing for what moves in the time by which a key may shift."""
    assert read.duration == pytest.approx(clip.duration, abs=2e-11, rel=1e-15)
    shift = max(min(1e-5, clip.duration / 1e4), 2 * float(np.spacing(np.float32(clip.duration))))
    keys = np.unique([0, *clip.times, clip.duration])
    wide = np.diff(keys) > 200 * shift
    times = (keys[:-1] + np.diff(keys) * rng.uniform(0.15, 0.35, len(wide)))[wide]
    wanted, early, late = (
        clip.sample(skeleton.trs, times + by * shift, nearest=nearest) for by in (0, -20, 20)
    )
    got = read.sample(skeleton.trs, times, nearest=nearest)
    assert len(times) and (distance(got, wanted) <= 3e-4 + distance(early, late) / 2).all()


def distance(a, b):
    turn = np.minimum(*(np.linalg.norm(a[..., ROTATION] + s * b[..., ROTATION], axis=-1) for s in (1, -1)))
    return np.maximum(2 * turn, np.abs(a - b)[..., TRANSLATION].max(-1))


def assert_baked(data, count, *, interpolate=True):
    verdicts = {name: refusal(*clip, interpolate) for name, clip in ufbx_clips(data).items()}
    assert len(verdicts) == count and {name: why for name, why in verdicts.items() if why} == {}


def read_back(data):
    return parse_assets(["a.fbx"], MemoryTree({"a.fbx": data}))["a.fbx"].clips


@pytest.mark.parametrize("seed", range(3))
def test_random_clips_are_baked_and_move_as_before(seed):
    rng = np.random.default_rng(seed)
    clips = [random_clip(rng, f"clip{n}") for n in range(50)]
    assert sum(refusal(clip.duration, source_joints(clip)) is not None for clip in clips) > 10
    asset = rigged(clips)
    assert_baked(write_fbx(asset), len(clips))
    # The reader visits every frame, so it is given only one of the long clips.
    some = [clip for clip in clips if clip.duration < 20] + [c for c in clips if 600 <= c.duration < 1200][:1]
    for clip, read in zip(some, read_back(write_fbx(rigged(some))).values(), strict=True):
        assert_same_motion(clip, read, asset.skeleton, rng)


@pytest.mark.parametrize("seed", range(2))
def test_random_clips_on_one_timeline_are_baked_without_interpolation(seed):
    rng, skeleton = np.random.default_rng(seed), rigged([]).skeleton
    clips = [on_one_timeline(random_clip(rng, f"clip{n}", 50), skeleton) for n in range(40)]
    data = write_fbx(rigged(clips), interpolated=False)
    assert_baked(data, len(clips), interpolate=False)
    for clip, read in zip(clips, read_back(data).values(), strict=True):
        assert_same_motion(clip, read, skeleton, rng, nearest=True)


def test_the_first_and_last_keys_of_a_clip_keep_their_times():
    turns = normalised(np.random.default_rng(0).normal(size=(40, 4)))
    channel = Channel(1, ChannelPath.ROTATION, np.linspace(0, 0.001, 40), turns, Interpolation.STEP)
    ((duration, ((_, keys, _),)),) = ufbx_clips(
        write_fbx(rigged([Clip.from_channels("a", 0.001, [channel])]))
    ).values()
    assert (duration, keys[0][0], keys[-1][0]) == (0.001, 0, 0.001)


def crowded(joints=24):
    """A clip of 200 s whose first joint has three keys, while the others have thousands.

    ozz would add a key halfway to the second, one float32 from one of theirs.
    """
    times = np.append(0, np.arange(1, 11_764, 2) * 0.017)
    dense = [
        Channel(joint, ChannelPath.TRANSLATION, times, np.sin(times[:, None] + [0, 1, joint]))
        for joint in range(2, joints + 1)
    ]
    sparse = Channel(1, ChannelPath.TRANSLATION, np.array([0, 2 * nudged(3301 * 0.017, -1), 200]), np.eye(3))
    return Clip.from_channels("Take", 200, [sparse, *dense])


def test_a_sparse_channel_among_very_many_keys_is_left_nothing_to_halve():
    clip = crowded()
    rest = [[0, 0, 0, 0, 1]], [[0, 1, 1, 1]]
    joints = [[np.column_stack([c.times, c.values]).tolist(), *rest] for c in clip.channels()]
    assert refusal(clip.duration, joints) == "times collide"
    assert_baked(write_fbx(rigged([clip], 24)), 1)


def test_a_file_for_the_engine_does_without_the_keys_that_would_be_too_many():
    rng, times = np.random.default_rng(0), np.arange(6001) / 10
    turns = normalised(np.dstack([rng.normal(0, 0.08, (JOINTS, len(times), 3)), np.ones((JOINTS, 6001, 1))]))
    channels = [Channel(j + 1, ChannelPath.ROTATION, times, turns[j]) for j in range(JOINTS)]
    asset = rigged([Clip.from_channels("Take", 600, channels)])
    assert refusal(*ufbx_clips(write_fbx(asset))["Take"]) == "too many keys"
    duration, joints = ufbx_clips(write_fbx(asset, for_engine=True))["Take"]
    assert refusal(duration, joints) is None
    keys = np.array(joints[0][1])  # the engine takes the shortest arc from each to the next
    probes = rng.uniform(0, 600, 500)
    played = Channel(1, ChannelPath.ROTATION, keys[:, 0], keys[:, 1:]).sample(probes)
    assert np.abs(played - channels[0].sample(probes)).max() < 5e-5  # half of the angle
