"""Rules about the keys of clips, as the engine's baker takes them. It keeps their times as float32."""

from collections.abc import Iterator

import numpy as np

from sprue.assets import ChannelPath, Clip
from sprue.baking.matching import Mapped
from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.animations import NO_INTERPOLATION
from sprue.baking.rules.registry import mesh_rule, rule
from sprue.baking.source_mesh import SourceMesh
from sprue.clipops import engine_keys
from sprue.core.diagnostics import Finding
from sprue.meshops.rest_limits import HALF_FLOAT_MAX

_MOST_KEYS = 65_535
_REWRITE = "`sprue migrate ROOT --dialect standard -o NEW` writes the file with times that the engine accepts"


@mesh_rule("zero-length-clip", "clips")
def clips_have_length(mesh: SourceMesh) -> Iterator[Finding]:
    """Every clip of a file must have a length, whether or not it is selected."""
    for clip in mesh.read.clips.values():
        if clip.duration <= 0:
            yield Finding(mesh.source, f"{_named(clip, mesh)} has zero length", "export without it")


@mesh_rule("keys-invalid", "clips")
def keys_fit_engine(mesh: SourceMesh) -> Iterator[Finding]:
    """Keys must fit the engine's 16-bit counts and half floats, and have distinct times."""
    for clip in mesh.read.clips.values():
        counts, where = clip.headers[:, 3], _named(clip, mesh)
        repeated = np.diff(clip.times.astype(np.float32)) == 0
        repeated[np.cumsum(counts[:-1]) - 1] = False
        if counts.max(initial=0) > _MOST_KEYS:
            message = f"{where} has a channel of {counts.max():,} keys"
            yield Finding(mesh.source, message, "shorten or split it")
        for key in np.flatnonzero(repeated)[:1]:
            channel = _channel(clip, mesh, engine_keys.channels_of_keys(clip)[key])
            message = f"{where} has two keys at {clip.times[key]:g} s, in {channel}"
            yield Finding(mesh.source, message, f"delete one of them; {_REWRITE}")
        if (largest := np.abs(clip.values).max(initial=0)) > HALF_FLOAT_MAX:
            yield Finding(mesh.source, f"{where} has a key of {largest:g}, past {HALF_FLOAT_MAX:,}")


@rule("keys-collide")
def key_times_stay_apart(model: ResolvedDescription) -> Iterator[Finding]:
    """The times of a mapped clip, with those that the engine adds, must fit its one list of ratios."""
    interpolate = NO_INTERPOLATION not in model.description.flags
    for line, mesh, clip in _selected(model):
        if not clip.duration:
            continue
        keys = engine_keys.stored_keys(clip, interpolate=interpolate)
        if (count := keys.count_times()) > engine_keys.MOST_TIMES:
            message = f"{_named(clip, mesh)} has keys at {count:,} different times"
            hint = "split the clip, or key all its joints on the same frames"
            yield Finding(line.clip.source, f"{message}, more than {engine_keys.MOST_TIMES:,}", hint)
        elif pair := engine_keys.collision(keys, clip.duration):
            first, second = (
                f"the key {'that it adds to' if added else 'of'} {_channel(clip, mesh, row)} at {time!s} s"
                for row, time, added in zip(*pair, strict=True)
            )
            message = f"in {_named(clip, mesh)}, the engine cannot tell {first} from {second}"
            yield Finding(line.clip.source, message, f"move one of the keys by a millisecond; {_REWRITE}")


@rule("keys-start-late")
def keys_start_with_clip(model: ResolvedDescription) -> Iterator[Finding]:
    """Keys must start with their clip, since the engine cannot interpolate before the first."""
    for line, mesh, clip in _selected(model) if NO_INTERPOLATION not in model.description.flags else ():
        starts = engine_keys.first_times(clip)
        for row in np.flatnonzero((starts > 0) & (starts <= np.float32(clip.duration)))[:1]:
            joint = mesh.read.skeleton.names[clip.headers[row, 0]]
            message = f"in {_named(clip, mesh)}, the keys of {joint!r} start at {starts[row]:g} s"
            yield Finding(line.clip.source, message, "key every animated channel on the first frame")


@rule("keys-after-clip")
def keys_lie_in_clip(model: ResolvedDescription) -> Iterator[Finding]:
    """A channel should have a key within its clip, or the engine shows the wrong one of its keys."""
    for line, mesh, clip in _selected(model):
        counts, after = clip.headers[:, 3], engine_keys.first_times(clip) > np.float32(clip.duration)
        ends = np.cumsum(counts)
        for row in np.flatnonzero(after & (clip.values[ends - counts] != clip.values[ends - 1]).any(1))[:1]:
            message = (
                f"all the keys of {_channel(clip, mesh, row)} lie after the end of {_named(clip, mesh)}, "
                "so the engine holds the last of them, where the modelling tool holds the first"
            )
            yield Finding(line.clip.source, message, "key every animated channel on the first frame")


@rule("keys-not-aligned")
def keys_share_timeline(model: ResolvedDescription) -> Iterator[Finding]:
    """Without interpolation, all channels must have the same key times: the engine picks one frame."""
    for line, mesh, clip in _selected(model) if NO_INTERPOLATION in model.description.flags else ():
        if not engine_keys.has_one_timeline(clip):
            message = f"the channels of clip {clip.name!r} in {mesh.path} do not share one timeline"
            hint = (
                f"{NO_INTERPOLATION} needs the same keys on every channel, from the first frame to the last"
            )
            yield Finding(line.clip.source, message, hint)


def _selected(model: ResolvedDescription) -> Iterator[Mapped]:
    """Yield the mapped clips as their files have them. The engine knows nothing of `[convert]`."""
    return (Mapped(line, mesh, mesh.read.clips[clip.name]) for line, mesh, clip in model.selected)


def _named(clip: Clip, mesh: SourceMesh) -> str:
    return f"clip {clip.name!r} of {mesh.path}"


def _channel(clip: Clip, mesh: SourceMesh, row: int) -> str:
    """Return words such as "the rotation of 'Arm'" for a row of a clip's headers."""
    joint, path = clip.headers[row, :2]
    return f"the {ChannelPath(path).name.lower()} of {mesh.read.skeleton.names[joint]!r}"
