"""Turns the `PLAYHEAD` records of one row into `Playhead`s, which name their clips, and back."""

from typing import Any

import numpy as np

from sprue.animation.packed_clips import PackedClips
from sprue.animation.packed_rig import PackedRig
from sprue.animation.state import REST, Additive, BlendSpace, MixerState, Playhead
from sprue.core.arrays import Array
from sprue.kernels import clock
from sprue.kernels.blend_space import NO_CELL
from sprue.kernels.clock import ADDITIVE, LEGS, NO_CLIP, NO_PAIR, NO_PLAYHEAD, OWN_FIRST_FRAME, SLACK, UNUSED
from sprue.model import Model

_NUMBERS = ("position", "fade", "faded", "held", "phase", "anim_speed", "speed", "weight")
"""The fields that both forms have."""
_FLAGS = {
    "once": clock.ONCE,
    "freeze": clock.FROZEN,
    "reverse": clock.REVERSED,
    "no_rotate": clock.NO_ROTATE,
    "releases": clock.RELEASES,
}


def reference_of(model: Model, additive: Additive) -> int | None:
    """Return a playhead's `reference`, or `None` if the model lacks the clip that is named."""
    if not isinstance(additive, str):
        return OWN_FIRST_FRAME if additive else 0
    clip = model.find_clip(additive)
    return NO_CLIP if clip is None and additive == REST else clip


def read(rig: PackedRig, records: Array) -> tuple[dict[int, tuple[Playhead, ...]], Playhead | None]:
    """Return the `tracks` and the `legs` of a `MixerState`."""
    stacks: dict[int, list[Playhead]] = {}
    for record in (record for record in records if record["track"] != UNUSED):
        stack = stacks.setdefault(int(record["track"]), [])
        if not stack or stack[-1].faded + SLACK < stack[-1].fade:  # else it is covered
            stack.append(_read(rig, record))
    legs = stacks.pop(LEGS, None)
    tracks = {clock.track_of(code): tuple(stack) for code, stack in stacks.items()}
    return tracks, legs[0] if legs else None


def written(rig: PackedRig, state: MixerState) -> tuple[Array, list[str]]:
    """Return the records of a state, and what the model lacks: "the clip 'Run'"."""
    stacks = {clock.track_code(track): stack for track, stack in state.tracks.items()}
    stacks |= {0: stacks.get(0) or (Playhead(None),), LEGS: (state.legs,) if state.legs else ()}
    listed = [(track, playhead) for track in sorted(stacks) for playhead in stacks[track]]
    names = (name for _, playhead in listed for name in _clips_of(playhead))
    lost = [f"the clip {name!r}" for name in dict.fromkeys(names) if rig.model.find_clip(name) is None]
    records = NO_PLAYHEAD.repeat(len(listed) if rig.model.clips else 0)
    for record, (track, playhead) in zip(records, listed, strict=False):
        record["track"] = track
        _write(rig, playhead, record)
    return records, lost


def _clips_of(playhead: Playhead) -> list[str]:
    names = [sample.clip for sample in playhead.space.samples] if playhead.space else [playhead.clip or False]
    return [
        name for name in (*names, playhead.additive != REST and playhead.additive) if isinstance(name, str)
    ]


def _read(rig: PackedRig, record: Any) -> Playhead:
    names, flags = rig.model.clip_names, int(record["flags"])
    pair = int(record["state"]), int(record["action"])
    fields: dict[str, Any] = {name: float(record[name]) for name in _NUMBERS}
    fields |= {name: bool(flags & flag) for name, flag in _FLAGS.items()}
    if record["faded"] + SLACK < record["fade"]:
        fast, bits = rig.model.definition.fast_transition_bones, int(record["snapped"])
        fields["snapped"] = tuple(bone for bit, bone in enumerate(fast) if bits >> min(bit, 63) & 1)
    else:
        fields["held"] = -1.0
    clips = rig.model.clips
    if flags & clock.RELEASES and record["position"] > clips[record["clip"]].duration + record["fade"]:
        fields["weight"] = 0.0
    if flags & ADDITIVE:
        reference = int(record["reference"])
        fields["additive"] = reference == OWN_FIRST_FRAME or (
            REST if reference == NO_CLIP else names[reference]
        )
    if record["cell"] != NO_CELL:
        cell = rig.clips.arrays.cells[record["cell"]]
        space = fields["space"] = rig.clips.spaces[int(cell["first"])]
        corners = zip(cell["samples"].tolist(), record["shares"].tolist(), strict=True)
        fields["shares"] = {space.samples[sample].clip: share for sample, share in corners if share}
    clip = None if record["clip"] == NO_CLIP else names[record["clip"]]
    return Playhead(
        clip, pair=None if pair == NO_PAIR else pair, mask=rig.clips.masks.get(int(record["mask"])), **fields
    )


def _write(rig: PackedRig, playhead: Playhead, record: Any) -> None:
    """Fill a record that is `NO_PLAYHEAD`. A clip that the model lacks stops the track."""
    model, clips = rig.model, rig.clips
    for name in _NUMBERS:
        record[name] = getattr(playhead, name)
    record["state"], record["action"] = playhead.pair or NO_PAIR
    fast = model.definition.fast_transition_bones
    record["snapped"] = sum({1 << min(fast.index(bone), 63) for bone in playhead.snapped if bone in fast})
    if (reference := reference_of(model, playhead.additive)) is None:
        return
    if playhead.clip is not None and (clip := model.find_clip(playhead.clip)) is not None:
        clips.prepare(clip)
        record["clip"] = clip
    elif not playhead.space:
        return
    if isinstance(playhead.additive, str):
        clips.prepare(reference)
    flags = 0 if playhead.space else sum(flag for name, flag in _FLAGS.items() if getattr(playhead, name))
    record["flags"], record["reference"] = flags | ADDITIVE * (playhead.additive is not False), reference
    record["mask"] = clips.mask_number(playhead.mask)
    if playhead.space:
        _write_blend(clips, playhead, playhead.space, record)


def _write_blend(clips: PackedClips, playhead: Playhead, space: BlendSpace, record: Any) -> None:
    """Give a record the cell of `space` that holds most of a playhead's shares, and the shares in it."""
    first = clips.space_number(space)
    cells = clips.arrays.cells[first : clips.arrays.cells["end"][first]]
    shares = np.array([playhead.shares.get(sample.clip, 0) for sample in space.samples])
    # A triangle of no area repeats its last corner, which must not get its share twice.
    in_cells = shares[cells["samples"]] * (np.diff(cells["samples"], prepend=-1) > 0)
    best = int(in_cells.sum(1).argmax())
    own, total = in_cells[best], in_cells[best].sum()
    record["cell"] = first + best
    record["shares"] = own if abs(total - 1) < 1e-4 else own / total if total else (1, 0, 0)
    record["offset"] = next((sample.offset for sample in space.samples if sample.clip == playhead.clip), 0)
