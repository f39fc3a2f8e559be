"""How an instance is dressed and posed, in terms that outlive an edit of its mesh: names, not numbers."""

from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta

from sprue.core import limits
from sprue.core.arguments import MOST
from sprue.core.errors import SprueError
from sprue.kernels.clock import FROZEN, NO_CLIP, NO_ROTATE, ONCE, REVERSED
from sprue.runtime import Instance
from sprue.runtime.attachment import Attachment

Amount = Annotated[float, Meta(ge=0, le=MOST)]
Seconds = Annotated[float, Meta(ge=0, le=MOST**4)]
Group = Annotated[int, Meta(ge=0, lt=limits.VISIBILITY_GROUPS.most)]


class Stored(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A record of a save."""


class Request(Stored):
    """The last call of `play` or `play_clip`."""

    target: str | tuple[int, int]
    fade: Amount = 0.0
    once: bool = False
    freeze: bool = False
    no_rotate: bool = False


class Track(Stored):
    """A clip, and how many of its own seconds have passed since its first cycle began."""

    clip: str
    position: Seconds = 0.0
    once: bool = False
    freeze: bool = False
    reverse: bool = False


class Motion(Stored):
    """The state of one rig: an instance's own, or that of something that it wears."""

    track: Track | None = None
    fading: Track | None = None
    """What a cross-fade leaves behind. It lasts `fade` seconds, of which `faded` have passed."""
    fade: Amount = 0.0
    faded: Amount = 0.0
    phase: Annotated[float, Meta(ge=-1, le=1)] = -1.0
    """As it was requested, since a request that repeats it is ignored; negative before the first."""
    anim_speed: Amount = 1.0
    speed: Amount = 1.0
    turns: dict[str, tuple[float, float, float, float]] = {}
    groups: dict[Group, bool] = {}
    """The visibility groups that are forced on or off."""
    visibility: int | None = None


class Pose(Stored):
    """All that has been done to an instance, but for the movement overlay and callbacks."""

    layers: dict[int, int] = {}
    request: Request | None = None
    motions: list[Motion] = []
    """In the order of `Instance.parts`."""
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    facing: float = 0.0
    tilt: float = 0.0
    scale: float = 1.0


def capture(instance: Instance) -> Pose:
    """How an instance stands now."""
    cue = instance.request
    request = cue and Request(cue.target, cue.fade, cue.once, cue.freeze, bool(cue.flags & NO_ROTATE))
    motions = [_motion(attachment) for attachment in instance.parts]
    return Pose(instance.layers, request, motions, *_stance(instance))


def apply(pose: Pose, instance: Instance) -> list[str]:
    """Pose an instance, perhaps of another mesh. Returns what that mesh lacks, such as "the clip 'Run'"."""
    instance.drop_request()
    instance.set_layers(pose.layers)
    lost = _repeat(pose.request, instance) if pose.request else []
    for attachment, motion in zip(instance.parts, pose.motions, strict=False):
        lost += _resume(motion, attachment)
    wanted = (pose.position, pose.facing, pose.tilt, pose.scale)
    if wanted != _stance(instance):
        instance.position, instance.facing, instance.tilt, instance.scale = wanted
    return list(dict.fromkeys(lost))


def _stance(instance: Instance) -> tuple[tuple[float, float, float], float, float, float]:
    """Adding zero turns -0.0 into 0.0, so that equal stances are saved alike."""
    x, y, z, facing, tilt, scale = (
        float(value) + 0.0 for value in (*instance.position, instance.facing, instance.tilt, instance.scale)
    )
    return (x, y, z), facing, tilt, scale


def _motion(attachment: Attachment) -> Motion:
    row = attachment.mixer.state[0]
    fading = row["faded"] < row["fade"]
    shown, hidden = int(row["shown"]), int(row["hidden"])
    forced = [group for group in range((shown | hidden).bit_length()) if (shown | hidden) >> group & 1]
    return Motion(
        track=_track(attachment, ""),
        fading=_track(attachment, "old_") if fading else None,
        fade=float(row["fade"]),
        faded=float(row["faded"]),
        phase=float(row["phase"]),
        anim_speed=float(row["anim_speed"]),
        speed=attachment.speed,
        turns={name: (x, y, z, w) for name, (x, y, z, w) in attachment.turned_joints.items()},
        groups={group: bool(shown >> group & 1) for group in forced},
        visibility=None if row["visibility"] == NO_CLIP else int(row["visibility"]),
    )


def _track(attachment: Attachment, prefix: str) -> Track | None:
    clip, position, flags = (
        attachment.mixer.state[prefix + name][0] for name in ("clip", "position", "flags")
    )
    if clip == NO_CLIP:
        return None
    once, freeze, reverse = (bool(flags & flag) for flag in (ONCE, FROZEN, REVERSED))
    return Track(attachment.model.clip_names[clip], float(position), once, freeze, reverse)


def _repeat(request: Request, instance: Instance) -> list[str]:
    """Make the request again, since it decides what is worn, and what later attachments play."""
    target, fade, once, freeze, no_rotate = msgspec.structs.astuple(request)
    if not isinstance(target, str):
        instance.play(*target, fade=fade, once=once, freeze=freeze, no_rotate=no_rotate)
    elif instance.model.find_clip(target) is not None:
        instance.play_clip(target, fade=fade, once=once, freeze=freeze, no_rotate=no_rotate)
    else:
        return [f"the clip {target!r}"]
    return []


def _resume(motion: Motion, attachment: Attachment) -> list[str]:
    lost = [*_put_track(motion.track, attachment, ""), *_put_track(motion.fading, attachment, "old_")]
    state = attachment.mixer.state
    state["previous"], state["shown"], state["hidden"] = state["position"], 0, 0
    for name in ("fade", "faded", "phase", "anim_speed", "speed"):
        state[name] = getattr(motion, name)
    for group, visible in motion.groups.items():
        attachment.show_group(group, visible)
    try:
        attachment.choose_visibility(motion.visibility)
    except SprueError:
        lost.append(f"visibility animation {motion.visibility}")
    for name in {**attachment.turned_joints, **motion.turns}:
        if name in attachment.model.rig.index:
            attachment.turn_joint(name, motion.turns.get(name))
        else:
            lost.append(f"the joint {name!r}")
    return lost


def _put_track(track: Track | None, attachment: Attachment, prefix: str) -> list[str]:
    state = attachment.mixer.state
    clip = attachment.model.find_clip(track.clip) if track else None
    if track is None or clip is None:
        state[f"{prefix}clip"] = NO_CLIP
        return [f"the clip {track.clip!r}"] if track else []
    attachment.mixer.tables.prepare(clip)
    flags = ONCE * track.once | FROZEN * track.freeze | REVERSED * track.reverse
    state[f"{prefix}clip"], state[f"{prefix}position"] = clip, track.position
    state[f"{prefix}flags"] = state[f"{prefix}flags"] & np.uint8(NO_ROTATE) | flags
    return []
