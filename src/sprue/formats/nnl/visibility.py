"""NNL visibility animations: which of 16 mesh groups show, tick by tick. Bit g of any flags is group g."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from numbers import Integral

import msgspec
import numpy as np

from sprue.core import limits
from sprue.core.damage import MalformedError
from sprue.core.errors import SprueError

GROUPS = 16

Track = list[tuple[int, bool]]
"""(tick, visible) keys. Each holds until the next, and the first also holds before its tick."""

_HEADER, _ENTRY, _KEY = struct.Struct("<4H"), struct.Struct("<I2H"), struct.Struct("<2H")
_MOST = 0xFFFF


class KeyFrame(msgspec.Struct, forbid_unknown_fields=True):
    """The groups that a channel shows from `time_tick` on. Flags of 0 show the lowest group of its mask."""

    time_tick: int = 0
    flags_enable_groups: int = 0


class Animation(msgspec.Struct, forbid_unknown_fields=True):
    """The keys that accompany one skeletal clip. A group shows if either channel shows it."""

    left_channel: list[KeyFrame] = msgspec.field(default_factory=list)
    right_channel: list[KeyFrame] = msgspec.field(default_factory=list)


class AnimationContainer(msgspec.Struct, forbid_unknown_fields=True):
    """A visibility file. A channel's mask holds the groups it hides; a group in neither always shows."""

    flags_disable_left_channel: int = 0
    flags_disable_right_channel: int = 0
    animations: list[Animation] = msgspec.field(default_factory=list)


def is_of_type(data: bytes) -> bool:
    """Return whether these bytes have the layout of a visibility file. An asset container does not."""
    try:
        _table(data)
    except MalformedError:
        return False
    return True


def parse(data: bytes, name: str, start: int = 0) -> AnimationContainer:
    """Parse visibility animations that lie at byte `start` of the file `name`, or raise `MalformedError`."""
    table = _table(data, start)
    limits.VISIBILITY_KEYS.check(sum(left + right for _, left, right in table), name)
    animations = []
    for offset, left, right in table:
        keys = [
            KeyFrame(*key) for key in _KEY.iter_unpack(data[offset : offset + (left + right) * _KEY.size])
        ]
        animations.append(Animation(keys[:left], keys[left:]))
    _, _, left_mask, right_mask = _HEADER.unpack_from(data)
    return AnimationContainer(left_mask, right_mask, animations)


def encode(container: AnimationContainer) -> bytes:
    """Return a container's bytes. No animation, or ticks that do not rise, raise a `SprueError`."""
    masks, animations = _masks(container), container.animations
    if not animations:
        raise SprueError("a visibility file needs at least one animation")
    table = [_HEADER.pack(0, _u16(len(animations), "the number of animations"), *masks)]
    blocks = bytearray()
    for index, animation in enumerate(animations):
        offset = _HEADER.size + len(animations) * _ENTRY.size + len(blocks)
        channels = _channels(animation)
        table.append(_ENTRY.pack(offset, *(_u16(len(keys), "the number of keys") for keys in channels)))
        for side, keys in zip(("left", "right"), channels, strict=True):
            for (before, _), (tick, _) in pairwise(keys):
                if tick <= before:
                    place = f"the {side} channel of animation {index}"
                    raise SprueError(f"tick {tick} follows tick {before} in {place}", "ticks must rise")
            blocks += b"".join(_KEY.pack(*key) for key in keys)
    return b"".join(table) + blocks


def to_tracks(container: AnimationContainer, zero_key_both: bool = False) -> list[dict[int, Track]]:
    """Return each animation as a track for every masked group, with keys at tick 0 and at each change.

    With `zero_key_both`, flags of 0 show the lowest group of both masks, not only of their own channel's.
    """
    masks = _masks(container)
    lowest = [mask & -mask for mask in masks]
    zero_means = [lowest[0] | lowest[1]] * 2 if zero_key_both else lowest
    groups = [group for group in range(GROUPS) if (masks[0] | masks[1]) >> group & 1]
    result = []
    for animation in container.animations:
        channels = [dict(keys) for keys in _channels(animation)]
        tracks: dict[int, Track] = {group: [] for group in groups}
        values = [*masks]
        for tick in sorted({0, *channels[0], *channels[1]}):
            for side, keys in enumerate(channels):
                if tick in keys:
                    values[side] = keys[tick] or zero_means[side]
            for group, track in tracks.items():
                visible = bool((values[0] | values[1]) >> group & 1)
                if not track or track[-1][1] != visible:
                    track.append((tick, visible))
        result.append(tracks)
    return result


def from_tracks(animations: Iterable[Mapping[int, Sequence[tuple[int, bool]]]]) -> AnimationContainer:
    """Return a container that plays these tracks on its left channel. A group without a track shows."""
    checked = [_tracks(tracks) for tracks in animations]
    mask = sum({1 << group for tracks in checked for group in tracks})
    return AnimationContainer(mask, 0, [Animation(_keys(tracks, mask)) for tracks in checked])


def _keys(tracks: Mapping[int, Mapping[int, bool]], mask: int) -> list[KeyFrame]:
    """Merge tracks into keys. Flags of 0 would show a group, so group 0 or else a spare one is set."""
    shown = {group: track[min(track)] for group, track in tracks.items()}
    keys: list[KeyFrame] = []
    for tick in sorted({0}.union(*tracks.values())):
        shown |= {group: track[tick] for group, track in tracks.items() if tick in track}
        hidden = sum(1 << group for group, visible in shown.items() if not visible)
        flags = (mask | 1) & ~hidden or ~mask & (mask + 1) & _MOST
        if not flags:
            raise SprueError(f"all {GROUPS} groups are hidden at tick {tick}, which the format cannot store")
        if not keys or keys[-1].flags_enable_groups != flags:
            keys.append(KeyFrame(tick, flags))
    return keys


def _tracks(tracks: Mapping[int, Sequence[tuple[int, bool]]]) -> dict[int, dict[int, bool]]:
    try:
        checked = {
            _u16(group, "a group", GROUPS - 1): {_u16(tick, "a tick"): _flag(on) for tick, on in keys}
            for group, keys in tracks.items()
        }
    except (AttributeError, TypeError, ValueError):
        raise SprueError(f"{tracks!r:.80} is not of the form {{group: [(tick, visible), ...]}}") from None
    return {group: keys for group, keys in checked.items() if keys}


def _table(data: bytes, start: int = 0) -> list[tuple[int, int, int]]:
    """Return the offset and the two numbers of keys of each animation. Messages count bytes from `start`."""
    if not isinstance(data, bytes | bytearray | memoryview):
        raise MalformedError(f"it is a {type(data).__name__}, not bytes")
    if len(data) < _HEADER.size:
        raise MalformedError(f"its {len(data)} bytes are too few for a header")
    magic, count, _, _ = _HEADER.unpack_from(data)
    end = _HEADER.size + count * _ENTRY.size
    if magic:
        raise MalformedError(f"it starts with {magic:#06x} at byte {start}, not 0")
    if not count or end > len(data):
        raise MalformedError(f"it claims {count} animations at byte {start + 2}, in {len(data)} bytes")
    table = [*_ENTRY.iter_unpack(data[_HEADER.size : end])]
    for index, (offset, left, right) in enumerate(table):
        if offset % 2 or offset < end:
            place = start + _HEADER.size + index * _ENTRY.size
            raise MalformedError(
                f"animation {index}, listed at byte {place}, has the impossible offset {offset}"
            )
        if offset + (left + right) * _KEY.size > len(data):
            keys = f"the keys of animation {index}, at byte {start + offset}"
            raise MalformedError(f"{keys}, run past the end at byte {start + len(data)}")
    return table


def _masks(container: AnimationContainer) -> tuple[int, int]:
    if not isinstance(container, AnimationContainer):
        raise SprueError(f"{container!r:.80} is not an AnimationContainer")
    left, right = container.flags_disable_left_channel, container.flags_disable_right_channel
    return _u16(left, "the left mask"), _u16(right, "the right mask")


def _channels(animation: Animation) -> list[list[tuple[int, int]]]:
    """Return the (tick, flags) keys of the left channel and of the right."""
    try:
        return [
            [(_u16(key.time_tick, "a tick"), _u16(key.flags_enable_groups, "a key's flags")) for key in keys]
            for keys in (animation.left_channel, animation.right_channel)
        ]
    except (AttributeError, TypeError):
        raise SprueError(f"{animation!r:.80} is not an Animation of KeyFrames") from None


def _u16(value: object, what: str, most: int = _MOST) -> int:
    if not isinstance(value, Integral) or not 0 <= int(value) <= most:
        raise SprueError(f"{what} must be a whole number from 0 to {most}, not {value!r}")
    return int(value)


def _flag(value: object) -> bool:
    if not isinstance(value, Integral | np.bool_):
        raise SprueError(f"visibility must be true or false, not {value!r}")
    return bool(value)
