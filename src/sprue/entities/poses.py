"""How an instance is dressed and posed, as a save stores it."""

import msgspec
from msgspec.structs import astuple, replace

from sprue.animation.state import Amount, MixerState, Phase, Playhead, TrackState
from sprue.runtime import Instance


class SavedRequest(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """The last call of `play` or `play_clip`."""

    target: str | tuple[int, int]
    fade: Amount = 0.0
    once: bool = False
    freeze: bool = False
    no_rotate: bool = False


class SavedMixer(MixerState, frozen=True):
    """The state of one rig. The fields below are version 1's form of `tracks`, and are never written."""

    track: Playhead | None = None
    fading: Playhead | None = None
    fade: Amount = 0.0
    faded: Amount = 0.0
    phase: Phase = -1.0
    anim_speed: Amount = 1.0

    def upgraded(self) -> MixerState:
        """Return the state with `tracks`, whichever version stored it."""
        only = TrackState(self.track, self.fading, self.fade, self.faded, self.phase, self.anim_speed)
        return self if self.tracks else replace(self, tracks=(only,))


class Pose(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """An instance's layers, animation and placement, without `look`, `move` and callbacks."""

    layers: dict[int, int] = {}
    request: SavedRequest | None = None
    motions: list[SavedMixer] = []
    """The state of each of `Instance.parts`, in order."""
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    facing: float = 0.0
    tilt: float = 0.0
    scale: float = 1.0


def capture(instance: Instance) -> Pose:
    """Return how an instance stands now, without the leg track and the twists of `look` and `move`."""
    request = instance.request and SavedRequest(*instance.request[:5])
    states = (part.snapshot() for part in instance.parts)
    motions = [SavedMixer(*astuple(replace(state, tracks=state.tracks[:1], twists={}))) for state in states]
    return Pose(instance.layers, request, motions, *_stance(instance))


def apply(pose: Pose, instance: Instance) -> list[str]:
    """Pose an instance, perhaps of another mesh. Return what that mesh lacks, such as "the clip 'Run'"."""
    instance.dress(instance.outfit.layers, None)
    instance.set_layers(pose.layers)
    lost = _repeat(pose.request, instance) if pose.request else []
    for part, motion in zip(instance.parts, pose.motions, strict=False):
        lost += part.restore(motion.upgraded())
    wanted = (pose.position, pose.facing, pose.tilt, pose.scale)
    if wanted != _stance(instance):
        instance.position, instance.facing, instance.tilt, instance.scale = wanted
    return list(dict.fromkeys(lost))


def _stance(instance: Instance) -> tuple[tuple[float, float, float], float, float, float]:
    """Return the position, facing, tilt and scale. Adding zero turns -0.0 into 0.0, so equals save alike."""
    x, y, z, facing, tilt, scale = (
        float(value) + 0.0 for value in (*instance.position, instance.facing, instance.tilt, instance.scale)
    )
    return (x, y, z), facing, tilt, scale


def _repeat(request: SavedRequest, instance: Instance) -> list[str]:
    """Repeat the saved request, since it decides what is worn and what later attachments play."""
    target, fade, once, freeze, no_rotate = astuple(request)
    if not isinstance(target, str):
        instance.play(*target, fade=fade, once=once, freeze=freeze, no_rotate=no_rotate)
    elif instance.model.find_clip(target) is not None:
        instance.play_clip(target, fade=fade, once=once, freeze=freeze, no_rotate=no_rotate)
    else:
        return [f"the clip {target!r}"]
    return []
