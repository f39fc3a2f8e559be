"""A request to play something, and the one way in which it reaches the parts of instances and of crowds."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from sprue.animation.mixer import Mixer
from sprue.animation.packed_rig import PackedRig
from sprue.animation.state import Additive, BlendSpace, Mask
from sprue.animation.stored_playheads import reference_of
from sprue.core.arrays import Array, Doubles
from sprue.core.layers import Layers
from sprue.kernels.blend_space import NO_CELL
from sprue.kernels.clock import (
    ADDITIVE,
    FROZEN,
    NO_CLIP,
    NO_PAIR,
    NO_ROTATE,
    ONCE,
    RELEASES,
    REVERSED,
    track_code,
)
from sprue.kernels.start import ClipRequest
from sprue.model import AnimationKey, Model, Pair
from sprue.outfit.compose import Outfit, Part
from sprue.runtime.context import Context

_STILL = 1e-6
"""A clock whose rate is below this counts as standing still."""


class PlayRequest(NamedTuple):
    """What to play, with the options of `play` that all members share. Each model looks it up for itself."""

    target: AnimationKey | BlendSpace | None
    """A pair, the name of a clip, a blend space, or `None` to stop the track."""
    fade: float = 0.0
    once: bool = False
    freeze: bool = False
    no_rotate: bool = False
    mask: Mask | None = None
    additive: Additive = False
    track: int = 0
    hold: bool = False
    requested: Pair | None = None
    """The pair that was asked for, if the substitution hook has changed it into `target`."""

    @property
    def pair(self) -> Pair | None:
        """The target, if that is a pair."""
        return self.target if isinstance(self.target, tuple) else None

    def after(self, running: "PlayRequest | None") -> "PlayRequest | None":
        """Return what track 0 has been asked for, once this request has followed the `running` one."""
        return running if self.track else None if self.target is None else self

    def resolve(self, rig: PackedRig, *, top: bool = True) -> ClipRequest | None:
        """Pack what the request means to a model, and return it; `None` if that has no such animation.

        Only the `top` model hears of a pair that was substituted. An attachment that has none of the
        joints of the mask plays on all of its own.
        """
        model, clips, target = rig.model, rig.clips, self.target
        if not model.clips or (reference := reference_of(model, self.additive)) is None:
            return None
        clip, space, speed, backwards = NO_CLIP, NO_CELL, 1.0, False
        if isinstance(target, BlendSpace):
            if not top and all(model.find_clip(sample.clip) is None for sample in target.samples):
                return None
            space = clips.space_number(target)
        elif target is not None:
            if (animation := model.animation(target)) is None:
                return None
            clip, speed, backwards = animation
            clips.prepare(clip)
        if isinstance(self.additive, str):
            clips.prepare(reference)
        flags = ONCE * self.once | FROZEN * self.freeze | NO_ROTATE * self.no_rotate | REVERSED * backwards
        flags |= ADDITIVE * bool(self.additive) | RELEASES * (self.once and self.track > 0 and not self.hold)
        state, action = (top and self.requested) or self.pair or NO_PAIR
        is_masked = self.mask and (top or any(name in model.rig.index for name, _ in self.mask))
        track, mask = track_code(self.track), clips.mask_number(self.mask if is_masked else None)
        return ClipRequest(track, clip, space, flags, state, action, float(speed), mask, reference)


class Playing(NamedTuple):
    """The timing of what one track of one part plays, in seconds of `update`."""

    cycle: float
    """How long the clip takes; 0 if it stands still."""
    fade: float
    once: bool
    leads: bool
    """Whether the part is a top model, and not an attachment."""


class PartRows(NamedTuple):
    """The rows that one part has, among some k wearers."""

    mixer: Mixer
    rows: Array
    wearers: Array | slice = slice(None)
    """Which of the k wearers have the part."""


def outfit_for(context: Context, model: Model, layers: Layers, running: PlayRequest | None) -> Outfit:
    """Compose the outfit of some layers under track 0's request, and pack what its parts need for that."""
    pair = running and running.pair
    outfit = context.outfits.outfit(model, layers, (running and running.requested) or pair, pair)
    for part in outfit.parts:
        rig = context.packed_rig(part.model)
        if running and part.model.clips and part.link:
            running.resolve(rig, top=False)
    return outfit


def start(parts: Iterable[PartRows], request: PlayRequest, options: Array, restart: Array) -> None:
    """Start a request on k wearers, whose top model comes first. Attachments start whenever that does.

    `options` and `restart` are (k,). A wearer that loops this very request goes on, unless it must `restart`.
    """
    ready = []
    for index, part in enumerate(parts):
        if part.mixer.model.clips and (clip := request.resolve(part.mixer.rig, top=not index)):
            part.mixer.tracks.make_room(part.rows, clip.track)
            ready.append((index, part, clip))
    for index, (mixer, rows, wearers), clip in ready:
        started = mixer.tracks.play(rows, clip, options[wearers], restart[wearers])
        restart = restart if index else started


def adjust(parts: Iterable[PartRows], track: int, weights: Doubles, speeds: Doubles) -> None:
    """Set the (k,) weights and speeds of what k wearers play on a track. NaN keeps a value."""
    for mixer, rows, wearers in parts:
        mixer.tracks.adjust(rows, track_code(track), weights[wearers], speeds[wearers])


def start_new_part(
    part: Part, own: PartRows, parent: PartRows, top: PartRows, running: PlayRequest | None
) -> None:
    """Let a new part join the `running` request in step, and snap the joint that carries it."""
    if running and (clip := running.resolve(own.mixer.rig, top=False)):
        own.mixer.tracks.join(own.rows, clip, top.mixer.tracks, top.rows)
    parent.mixer.tracks.snap(parent.rows, part.link.bone if part.link else "")


def seek(parts: list[PartRows], seconds: Doubles) -> None:
    """Move k wearers to (k,) seconds of their top model's clip. Attachments keep in step."""
    top, *attachments = parts
    top.mixer.tracks.seek(top.rows, seconds)
    top_rates = top.mixer.authored_rates(top.rows)
    top_rates[top_rates < _STILL] = np.inf
    for mixer, rows, wearers in attachments:
        rates = mixer.authored_rates(rows) / top_rates[wearers]
        mixer.tracks.seek(rows, np.asarray(seconds[wearers] * rates))


def playing(parts: Iterable[PartRows], speed: float) -> Iterator[Playing]:
    """Yield each distinct thing that the tracks of some wearers play. `speed` is the library's."""
    for index, (mixer, rows, _) in enumerate(parts):
        for track in mixer.tracks.numbers(rows):
            heads = mixer.tracks.newest(rows, track)
            flags, fades = heads["flags"], heads["fade"]
            rates = heads["anim_speed"] * mixer.rows["link_speed"][rows] * mixer.speeds(rows) * speed
            lengths = mixer.tracks.durations(rows, track) + fades * (flags & RELEASES > 0)
            moves = (flags & FROZEN == 0) & (heads["weight"] > 0)
            cycles, fades = _lasting(lengths * moves, rates * heads["speed"]), _lasting(fades, rates)
            for cycle, fade, once in {
                *zip(cycles.tolist(), fades.tolist(), (flags & ONCE).tolist(), strict=True)
            }:
                yield Playing(cycle, fade, bool(once), leads=not index)


def _lasting(seconds: Doubles, rates: Doubles) -> Doubles:
    """Return how long some clip seconds take, or 0 where a clock stands still."""
    return np.asarray(seconds / np.where(rates < _STILL, np.inf, rates))
