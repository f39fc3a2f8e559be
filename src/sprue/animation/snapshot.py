"""Reads one row of a mixer into a `MixerState`, and writes it back."""

from typing import Any

import numpy as np

from sprue.animation import visibility
from sprue.animation.mixer import Mixer
from sprue.animation.state import MixerState, Playhead, Quaternions, TrackState
from sprue.assets.color import WHITE
from sprue.core.errors import SprueError
from sprue.kernels.clock import FROZEN, NO_CLIP, NO_ROTATE, ONCE, REVERSED

_NUMBERS = ("fade", "faded", "phase", "anim_speed", "speed", "weight")
"""The fields that a `TrackState` and a `TRACK` have in common."""


def snapshot(mixer: Mixer, number: int) -> MixerState:
    """Return the state of one row."""
    row, names = mixer.rows[number], mixer.model.clip_names
    shown, forced = int(row["shown"]), int(row["shown"] | row["hidden"])

    def playhead(record: Any) -> Playhead | None:
        position, clip, flags = record.item()
        options = (bool(flags & flag) for flag in (ONCE, FROZEN, REVERSED))
        return None if clip == NO_CLIP else Playhead(names[clip], position, *options)

    def track(record: Any) -> TrackState:
        mask = mixer.rig.clips.masks.get(int(record["mask"]))
        outgoing = playhead(record["outgoing"]) if record["faded"] < record["fade"] else None
        numbers = {name: float(record[name]) for name in _NUMBERS}
        fast, bits = mixer.model.definition.fast_transition_bones, int(record["snapped"]) if outgoing else 0
        return TrackState(
            playhead(record["current"]),
            outgoing,
            mask=None if mask is None else dict(mask),
            snapped=tuple(bone for bit, bone in enumerate(fast) if bits >> min(bit, 63) & 1),
            **numbers,
        )

    def rotations(kind: str) -> Quaternions:
        return {
            mixer.model.rig.names[(mixer.rig.lanes == each["lane"]).argmax()]: tuple(each[kind].tolist())
            for each in mixer.overrides[number]
            if each[kind].any()
        }

    appearance = mixer.appearance
    tint = tuple(appearance.tints(np.array([number]))[0].tolist()) if appearance else WHITE
    return MixerState(
        tuple(map(track, mixer.tracks[number])),
        float(row["speed"]),
        rotations("twist"),
        rotations("turn"),
        {group: bool(shown >> group & 1) for group in range(forced.bit_length()) if forced >> group & 1},
        None if row["visibility"] == NO_CLIP else int(row["visibility"]),
        appearance.set_on(number) if appearance else {},
        None if tint == WHITE else tint,
    )


def restore(mixer: Mixer, number: int, state: MixerState) -> list[str]:
    """Bring one row to a state, perhaps of another mesh. Returns what this one lacks: "the clip 'Run'".

    Tracks keep their requested pair and its `no_rotate`, and tracks that the state does not have are stopped.
    """
    which, model, lost = np.array([number]), mixer.model, []

    def put(record: Any, playhead: Playhead | None) -> None:
        clip = model.find_clip(playhead.clip) if playhead else None
        if playhead is None or clip is None:
            record["clip"] = NO_CLIP
            lost.extend([f"the clip {playhead.clip!r}"] if playhead else [])
            return
        mixer.rig.clips.prepare(clip)
        flags = ONCE * playhead.once | FROZEN * playhead.freeze | REVERSED * playhead.reverse
        record["clip"], record["position"] = clip, playhead.position
        record["flags"] = record["flags"] & NO_ROTATE | flags

    stopped = [TrackState()] * (mixer.tracks.shape[1] - len(state.tracks))
    for index, track in enumerate([*state.tracks, *stopped]):
        mixer.set_track(which, index, snapped=0, **{name: getattr(track, name) for name in _NUMBERS})
        mixer.set_mask(which, index, None if track.mask is None else tuple(track.mask.items()))
        record = mixer.tracks[number, index]
        put(record["current"], track.current)
        put(record["outgoing"], track.outgoing)
        for bone in track.snapped:
            mixer.snap(which, bone, index)

    mixer.set_speed(which, state.speed)
    mixer.rows["shown"][number] = mixer.rows["hidden"][number] = 0
    for group, visible in state.groups.items():
        visibility.show_group(mixer, which, group, visible)
    try:
        visibility.choose_animation(mixer, which, state.visibility)
    except SprueError:
        visibility.choose_animation(mixer, which, None)
        lost.append(f"visibility animation {state.visibility}")

    if mixer.appearance or state.morphs or state.tint:
        mixer.edit_appearance().reset(number, state.morphs, state.tint or WHITE)

    mixer.overrides["twist"][number] = mixer.overrides["turn"][number] = 0
    for name in {**state.twists, **state.turns}:
        if name in model.rig.index:
            mixer.override(which, model.rig.index[name], "twist", state.twists.get(name, 0))
            mixer.override(which, model.rig.index[name], "turn", state.turns.get(name, 0))
        else:
            lost.append(f"the joint {name!r}")
    return lost
