"""The steps by which FOnline's engine bakes the keys of an FBX file, one key at a time and without Sprue."""

import json
import math
import subprocess
import sys
from itertools import pairwise

import numpy as np
from numpy import float32

# The binding frees what it does not own, so it runs in a process that keeps everything and never cleans up.
_UFBX = """
import gc, json, os, sys, ufbx
gc.disable()
kept = []
def keep(value):
    kept.append(value)
    return value
def items(values):
    return [keep(values[i]) for i in range(len(keep(values)))]
scene, clips = keep(ufbx.load_memory(keep(sys.stdin.buffer.read()))), {}
for stack in items(scene.anim_stacks):
    baked = keep(ufbx.bake_anim(scene, keep(stack.anim), trim_start_time=True))
    clips[keep(stack.name)] = baked.playback_duration, [
        [[[key.time, *key.value] for key in keep(keys)] for keys in paths]
        for node in items(baked.nodes)
        for paths in [(node.translation_keys, node.rotation_keys, node.scale_keys)]
    ]
print(json.dumps(clips), flush=True)
os._exit(0)
"""


class RefusedError(Exception):
    pass


def ufbx_clips(data):
    """Return each clip's duration and its joints by name. A joint is three lists of [time, *value]."""
    child = subprocess.run([sys.executable, "-c", _UFBX], input=data, capture_output=True, check=True)
    return json.loads(child.stdout)


def refusal(duration, joints, interpolate=True):
    """Return why the engine refuses a clip, or `None`."""
    try:
        _bake(float32(duration), joints, interpolate)
    except RefusedError as error:
        return str(error)
    return None


def _require(holds, reason):
    if not holds:
        raise RefusedError(reason)


def _bake(duration, joints, interpolate):
    paths = [], [], []
    for joint in joints:
        for path, rows in enumerate(joint):
            keys = [(float32(time), value) for time, *value in rows]
            paths[path].append(_track(keys, duration, interpolate, is_rotation=path == 1))
    tracks = [track for path in paths for track in path]
    _require(interpolate or all(track == tracks[0] for track in tracks), "not one timeline")
    times = sorted({time for path in paths for track in _within_reach(path) for time in track})
    _require(len(times) < 65_535, "too many times")
    ratios = [time * (float32(1) / duration) for time in times]
    _require(all(a < b for a, b in pairwise(ratios)), "times collide")


def _track(keys, duration, interpolate, is_rotation):
    """Return the times of one track, from 0 to the duration."""
    times = [time for time, _ in keys]
    _require(all(a < b for a, b in pairwise(times)), "times do not rise")
    _require(len(keys) <= 65_535, "too many keys")
    if interpolate:
        _require(len(keys) == 1 or not 0 < times[0] <= duration, "starts late")
    else:
        _require(0 in times and duration in times, "no key at an end")
    inside = [key for key in keys if 0 < key[0] < duration]
    if not (interpolate and is_rotation):
        return [float32(0), *(time for time, _ in inside), duration]
    cropped = [(float32(0), _rotation_at(keys, 0)), *inside, (duration, _rotation_at(keys, duration))]
    return [float32(0), *(time for a, b in pairwise(cropped) for time in _refined(a, b))]


def _rotation_at(keys, time):
    for (start, a), (end, b) in pairwise(keys):
        if start <= time < end:
            return _slerp(a, b, float((time - start) / (end - start)))
    return keys[-1][1]


def _refined(first, second):
    (start, a), (end, b) = first, second
    if abs(_dot(a, b)) > 0.99 or max(_lerp_error(a, b, t) for t in (0.211324865, 0.25)) <= math.radians(0.05):
        return [end]
    middle = start + (end - start) * float32(0.5), _slerp(a, b, 0.5)
    _require(start < middle[0] < end, "times collide")
    return _refined(first, middle) + _refined(middle, second)


def _lerp_error(a, b, t):
    lerp = _unit([(1 - t) * x + math.copysign(t, _dot(a, b)) * y for x, y in zip(a, b, strict=True)])
    return 2 * math.acos(min(abs(_dot(lerp, _slerp(a, b, t))), 1))


def _slerp(a, b, t):
    angle = max(math.acos(min(abs(_dot(_unit(a), _unit(b))), 1)), 1e-9)
    of_a, of_b = math.sin((1 - t) * angle), math.copysign(math.sin(t * angle), _dot(a, b))
    return _unit([of_a * x + of_b * y for x, y in zip(a, b, strict=True)])


def _dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def _unit(quaternion):
    length = math.hypot(*quaternion)
    return [x / length for x in quaternion]


def _within_reach(tracks):
    """ozz sorts the keys of a path by the time of the key before, and halves an interval that is too far."""
    while sum(map(len, tracks)) > 65_535:
        order = sorted(
            (float(t), n, k + 1) for n, track in enumerate(tracks) for k, t in enumerate(track[:-1])
        )
        last, far = {}, []
        for place, (_, number, key) in enumerate(order):
            if place - last.get(number, place) > 65_535:
                far.append((number, key - 1))
            last[number] = place
        if not far:
            break
        for number, key in reversed(far):
            tracks[number].insert(key, (tracks[number][key - 1] + tracks[number][key]) * float32(0.5))
    return tracks


def nudged(time, steps):
    """Return the float32 that lies some steps from a positive time."""
    return float((float32(time).view(np.int32) + np.int32(steps)).view(float32))
