"""Reads one row of a mixer into a `MixerState`, and writes it back."""

from typing import Any

import msgspec
import numpy as np

from sprue.animation import stored_playheads, visibility
from sprue.animation.mixer import Mixer
from sprue.animation.state import Goal, MixerState, Quaternions, Steering
from sprue.assets.color import WHITE
from sprue.core.errors import SprueError
from sprue.kernels.clock import NO_CLIP


def snapshot(mixer: Mixer, number: int) -> MixerState:
    """Return the state of one row."""
    row = mixer.rows[number]
    shown, forced = int(row["shown"]), int(row["shown"] | row["hidden"])

    def rotations(kind: str) -> Quaternions:
        return {
            mixer.model.rig.names[(mixer.rig.lanes == each["lane"]).argmax()]: tuple(each[kind].tolist())
            for each in mixer.overrides[number]
            if each[kind].any()
        }

    appearance = mixer.appearance
    tint = tuple(appearance.tints(np.array([number]))[0].tolist()) if appearance else WHITE
    tracks, legs = stored_playheads.read(mixer.rig, mixer.tracks.playheads[number])
    return MixerState(
        tracks,
        float(row["speed"]),
        rotations("twist"),
        rotations("turn"),
        {group: bool(shown >> group & 1) for group in range(forced.bit_length()) if forced >> group & 1},
        None if row["visibility"] == NO_CLIP else int(row["visibility"]),
        appearance.set_on(number) if appearance else {},
        None if tint == WHITE else tint,
        mixer.goals.of_row(number) if mixer.goals else (),
        bool(row["root_motion"]),
        None if mixer.steering is None else _steering(mixer.steering[number]),
        legs,
    )


def restore(mixer: Mixer, number: int, state: MixerState) -> list[str]:
    """Bring one row to a state, perhaps of another mesh. Returns what this one lacks: "the clip 'Run'"."""
    which, model = np.array([number]), mixer.model
    playheads, lost = stored_playheads.written(mixer.rig, state)
    mixer.tracks.replace_row(number, playheads)
    mixer.set_speed(which, state.speed)
    if state.root_motion or mixer.moves is not None:
        mixer.set_root_motion(which, state.root_motion)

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

    if mixer.goals:
        mixer.goals.records["weight"][number] = 0
    lost += [
        f"a chain to {goal.chain.kind} {goal.chain.joint!r}"
        for goal in state.goals
        if not _set_goal(mixer, which, goal)
    ]
    if state.steering:
        values = (np.nan if value is None else value for value in msgspec.structs.astuple(state.steering))
        mixer.edit_steering()[number] = *values, True
    elif mixer.steering is not None:
        mixer.steering["is_steered"][number] = False
    return lost


def _steering(record: Any) -> Steering | None:
    look, move, target, deferred, *others, is_steered = record.item()
    return (
        Steering(look, move, target, None if np.isnan(deferred) else deferred, *others)
        if is_steered
        else None
    )


def _set_goal(mixer: Mixer, which: Any, goal: Goal) -> bool:
    """Give a row a goal, and return whether the rig has its chain."""
    try:
        chain = mixer.rig.chain(goal.chain)
    except SprueError:
        return False
    fields = {name: getattr(goal, name) for name in ("point", "weight", "soften", "angles")}
    mixer.edit_goals().set(which, chain, pole=goal.pole or 0, has_pole=goal.pole is not None, **fields)
    return True
