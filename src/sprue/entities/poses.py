"""How an instance is dressed and posed, as a save stores it."""

from typing import Any

import msgspec
from msgspec.structs import astuple, replace

from sprue.animation.state import Additive, Amount, BlendSpace, Mask, MixerState, Phase, Playhead
from sprue.core.enums import pair_of
from sprue.core.layers import resolve_layers
from sprue.runtime import Instance
from sprue.runtime.request import PlayRequest


class SavedRequest(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """What track 0 was last asked to play. It decides what is worn, and what later attachments play."""

    target: str | tuple[int, int] | BlendSpace
    fade: Amount = 0.0
    once: bool = False
    freeze: bool = False
    no_rotate: bool = False
    mask: Mask | None = None
    additive: Additive = False


class SavedMixer(MixerState, frozen=True):
    """The state of one rig. The fields below are version 1's form of track 0, and are never written."""

    track: Playhead | None = None
    fading: Playhead | None = None
    fade: Amount = 0.0
    faded: Amount = 0.0
    phase: Phase = -1.0
    anim_speed: Amount = 1.0

    def upgraded(self, request: PlayRequest | None) -> MixerState:
        """Return the state with `tracks`, whichever version stored it. Version 1's pair is in `request`."""
        if self.tracks or not self.track:
            return self
        newest = replace(
            self.track,
            pair=request and request.pair,
            no_rotate=bool(request and request.no_rotate),
            fade=self.fade,
            faded=self.faded if self.fading else self.fade,
            held=1.0,
            phase=self.phase,
            anim_speed=self.anim_speed,
        )
        return replace(self, tracks={0: (newest, self.fading) if self.fading else (newest,)})


class Pose(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """An instance's layers, animation and placement, without its callbacks."""

    layers: dict[int, int] = {}
    request: SavedRequest | None = None
    motions: list[SavedMixer] = []
    """The state of each of `Instance.parts`, in order."""
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    facing: float = 0.0
    tilt: float = 0.0
    scale: float = 1.0


def capture(instance: Instance) -> Pose:
    """Return how an instance stands now."""
    fields: tuple[Any, ...] = instance.request or ()
    request = SavedRequest(*fields[: len(SavedRequest.__struct_fields__)]) if fields else None
    motions = [SavedMixer(*astuple(part.snapshot())) for part in instance.parts]
    return Pose(instance.layers, request, motions, *_stance(instance))


def apply(pose: Pose, instance: Instance) -> list[str]:
    """Pose an instance, perhaps of another mesh. Return what that mesh lacks, such as "the clip 'Run'"."""
    settings, lost = instance.context.settings, []
    request = PlayRequest(*astuple(pose.request)) if pose.request else None
    if request and request.pair:
        pair_of(settings.enums, request.pair)
    elif request and isinstance(request.target, str) and instance.model.find_clip(request.target) is None:
        lost, request = [f"the clip {request.target!r}"], None
    instance.dress(resolve_layers(settings, pose.layers), request)
    for part, motion in zip(instance.parts, pose.motions, strict=False):
        lost += part.restore(motion.upgraded(request))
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
