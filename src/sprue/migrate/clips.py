"""Edits clips into those that the engine accepts."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sprue.assets import Channel, ChannelPath, Clip, Skeleton
from sprue.clipops import engine_keys
from sprue.core.names import Names
from sprue.fo3d.words import ascii_lower
from sprue.migrate.nodes import Say

_FRAME = 1 / 30


def suits_engine(clip: Clip) -> bool:
    """Whether the engine can map a clip that has a length, and plays its keys when they are due."""
    if clip.start < 0 or (engine_keys.first_times(clip) > 0).any():
        return False
    keys = engine_keys.stored_keys(clip, interpolate=True)
    return keys.count_times() <= engine_keys.MOST_TIMES and not engine_keys.collision(keys, clip.duration)


def accepted(clips: Mapping[str, Clip], mapped: set[str], say: Say) -> dict[str, Clip]:
    """Return a file's clips by their old names. Each has a length, and a name that is its own in any case."""
    kept, taken, seen = _with_length(clips, mapped, say), Names(clips), set()
    for name, clip in kept.items():
        if ascii_lower(name) in seen:
            kept[name] = replace(clip, name=taken.claim(name))
            say(f"the clip {name!r} is now {kept[name].name!r}, since the engine ignores letter case")
        seen.add(ascii_lower(name))
    return kept


def _with_length(clips: Mapping[str, Clip], mapped: set[str], say: Say) -> dict[str, Clip]:
    """Drop zero-length clips, except those in `mapped`, which are made to last one frame."""
    kept = {}
    for name, clip in clips.items():
        if clip.duration:
            kept[name] = clip
        elif name in mapped:
            kept[name] = replace(clip, duration=_FRAME)
            say(f"the zero-length clip {name!r} is mapped, so it now lasts 1/30 s")
        else:
            say(f"the zero-length clip {name!r} was dropped")
    return kept


def on_one_timeline(clip: Clip, skeleton: Skeleton) -> Clip:
    """Give every channel of a clip the same key times, for a model that takes the nearest key.

    Each interval is cut into an odd number of pieces, which keeps its midpoint, where the pose changes.
    """
    keys = np.unique([0, clip.duration, *clip.times.clip(0, clip.duration)])
    pieces = [math.ceil(gap / engine_keys.UNSAMPLED_SECONDS) | 1 for gap in np.diff(keys)]
    steps = (np.linspace(a, b, n, endpoint=False) for a, b, n in zip(keys, keys[1:], pieces, strict=False))
    times = np.concatenate([*steps, keys[-1:]])
    trs = clip.sample(skeleton.trs, times, nearest=True)
    return clip.with_channels(
        Channel(j, path, times, trs[:, j, path.columns]) for j in clip.joints.tolist() for path in ChannelPath
    )
