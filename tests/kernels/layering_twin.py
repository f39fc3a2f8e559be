"""Tracks, fades, masks, blend spaces and additive clips in NumPy, from the source keys with exact slerp."""

from functools import lru_cache

import numpy as np

from sprue.assets.quaternions import NO_TURN, inverse, product
from sprue.assets.transforms import ROTATION, SCALE, TRANSLATION, compose, slerp


def mixed(a, b, weights):
    trs = a + (b - a) * weights[:, None]
    trs[:, ROTATION] = slerp(a[:, ROTATION], b[:, ROTATION], weights)
    return trs


def added(below, pose, reference, weights):
    trs = below.copy()
    trs[:, TRANSLATION] += (pose - reference)[:, TRANSLATION] * weights[:, None]
    trs[:, SCALE] *= 1 + (pose[:, SCALE] / reference[:, SCALE] - 1) * weights[:, None]
    change = product(inverse(reference[:, ROTATION]), pose[:, ROTATION])
    trs[:, ROTATION] = product(below[:, ROTATION], slerp(np.tile(NO_TURN, (len(trs), 1)), change, weights))
    return trs


def mask_weights(rig, mask):
    """A joint has the weight of the nearest joint at or above it that the mask names."""
    if mask is None:
        return np.ones(len(rig))
    return np.array([next((dict(mask)[n] for n in path[::-1] if n in dict(mask)), 0) for path in rig.paths])


def terms(body, track, stack):
    """Yield each clip of a track, oldest first, with its playhead, its time and its (J,) weights."""
    rig, arrived = body.skeleton, [min(h.faded / h.fade, 1) if h.fade else 1 for h in stack]
    for age, head in reversed([*enumerate(stack)]):
        weight = head.weight * np.prod(1 - np.array(arrived[:age]))
        weight *= arrived[age] if track or age < len(stack) - 1 else 1
        if head.space:
            clips = [
                (s.clip, head.shares.get(s.clip, 0), (head.position + s.offset) % 1 * s.seconds)
                for s in head.space.samples
            ]
        elif head.clip:
            duration = body.clips[head.clip].duration
            clips = [(head.clip, 1, min(head.position, duration) if head.once else head.position % duration)]
            if head.releases and head.position > duration:
                weight *= max(1 - (head.position - duration) / head.fade, 0) if head.fade else 0
        else:
            clips = [] if track else [(None, 1, 0)]
        for name, share, time in clips:
            moves = np.isin(np.arange(len(rig)), body.clips[name].joints) if track or head.additive else 1
            yield head, name, time, weight * share * mask_weights(rig, head.mask) * moves


@lru_cache(1024)
def sampled(body, name, time):
    rest = body.skeleton.trs
    return rest if name in (None, "rest") else body.clips[name].sample(rest, [time])[0]


def pose(body, state):
    """The (J, 4, 4) matrices of a `MixerState` whose clips all animate the same joints."""
    rig = body.skeleton
    trs = rig.trs.copy()
    for track, stack in sorted(state.tracks.items()):
        listed = [*terms(body, track, stack)]
        so_far = 1 - sum((weights for head, *_, weights in listed if not head.additive), np.zeros(len(rig)))
        for head, name, time, weights in listed:
            if head.additive:
                reference = sampled(body, name if head.additive is True else head.additive, 0)
                trs = added(trs, sampled(body, name, time), reference, weights)
            else:
                so_far = so_far.clip(0) + weights
                trs = mixed(trs, sampled(body, name, time), weights / np.maximum(so_far, 1e-12))
    return rig.world(compose(trs))
