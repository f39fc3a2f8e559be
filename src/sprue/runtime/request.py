"""A request to play something, and the one way in which it reaches the parts of instances and of crowds."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from sprue.animation.mixer import Mixer
from sprue.core.arguments import number, switch
from sprue.core.arrays import Array, Doubles
from sprue.core.layers import Layers
from sprue.core.settings import Settings
from sprue.kernels.clock import FROZEN, NO_PAIR, NO_ROTATE, ONCE, REVERSED, ClipRequest
from sprue.model import AnimationKey, Model, Pair
from sprue.outfit.compose import Outfit, Part
from sprue.runtime.context import Context

_STILL = 1e-6
"""A clock whose rate is below this counts as standing still."""


class PlayRequest(NamedTuple):
    """A pair or the name of a clip, with the options of `play`. Each model looks it up for itself."""

    target: AnimationKey
    fade: float = 0.0
    once: bool = False
    freeze: bool = False
    no_rotate: bool = False
    requested: Pair | None = None
    """The pair that was asked for, if the substitution hook has changed it into `target`."""

    @property
    def pair(self) -> Pair | None:
        """The target, unless that is the name of a clip."""
        return None if isinstance(self.target, str) else self.target

    def resolve(self, model: Model, *, top: bool = True) -> ClipRequest | None:
        """What the request means to a model, or `None` if that has no such animation.

        Only the `top` model hears of a pair that was substituted.
        """
        if (animation := model.animation(self.target)) is None:
            return None
        clip, speed, backwards = animation
        flags = ONCE * self.once | FROZEN * self.freeze | NO_ROTATE * self.no_rotate | REVERSED * backwards
        state, action = (top and self.requested) or self.pair or NO_PAIR
        return ClipRequest(
            clip, flags, state, action, float(model.clips[clip].duration), float(speed), self.fade
        )


class Playing(NamedTuple):
    """The timing of what one part plays, in seconds of `update`."""

    cycle: float
    """How long the part's clip takes; 0 if it stands still."""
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


def make_request(
    settings: Settings,
    target: AnimationKey,
    fade: float | None,
    once: bool,
    freeze: bool,
    no_rotate: bool = False,
) -> PlayRequest:
    """Check a caller's options, and fill in the configured fade."""
    seconds = settings.engine.smooth_time_ms / 1000 if fade is None else number(fade, "fade", 0)
    once, freeze = switch(once, "once"), switch(freeze, "freeze")
    return PlayRequest(target, 0.0 if freeze else seconds, once, freeze, switch(no_rotate, "no_rotate"))


def prepare(context: Context, model: Model, layers: Layers, request: PlayRequest | None) -> Outfit:
    """Compose the outfit of a request, and pack its clips. Nothing after this step can fail."""
    pair = request and request.pair
    outfit = context.outfits.outfit(model, layers, (request and request.requested) or pair, pair)
    for part in outfit.parts:
        rig = context.packed_rig(part.model)
        if request and part.model.clips and (animation := part.model.animation(request.target)):
            rig.clips.prepare(animation.clip)
    return outfit


def start(parts: Iterable[PartRows], request: PlayRequest, phases: Doubles, restart: Array) -> None:
    """Start a request on k wearers, whose top model comes first. Attachments start whenever that does.

    `phases` and `restart` are (k,). A wearer that loops this very request goes on, unless it must `restart`.
    """
    for index, (mixer, rows, wearers) in enumerate(parts):
        if mixer.model.clips and len(rows) and (clip := request.resolve(mixer.model, top=not index)):
            started = mixer.play(rows, clip, phases[wearers], restart[wearers])
            restart = restart if index else started


def start_new_part(
    part: Part, own: PartRows, parent: PartRows, top: PartRows, running: PlayRequest | None
) -> None:
    """Let a new part join the `running` request in step, and snap the joint that carries it."""
    if running and part.model.clips and (clip := running.resolve(part.model, top=False)):
        own.mixer.join(own.rows, clip, top.mixer, top.rows)
    parent.mixer.snap(parent.rows, part.link.bone if part.link else "")


def seek(parts: list[PartRows], seconds: Doubles) -> None:
    """Move k wearers to (k,) seconds of their top model's clip. Attachments keep in step."""
    top, *attachments = parts
    top.mixer.seek(top.rows, seconds)
    top_rates = top.mixer.authored_rates(top.rows)
    top_rates[top_rates < _STILL] = np.inf
    for mixer, rows, wearers in attachments:
        mixer.seek(rows, np.asarray(seconds[wearers] * (mixer.authored_rates(rows) / top_rates[wearers])))


def playing(parts: Iterable[PartRows], speed: float) -> Iterator[Playing]:
    """Yield each distinct thing that the parts of some wearers play. `speed` is the library's."""
    for index, (mixer, rows, _) in enumerate(parts):
        rates, flags = mixer.authored_rates(rows) * mixer.speeds(rows) * speed, mixer.flags(rows)
        rates[rates < _STILL] = np.inf
        cycles, fades = mixer.durations(rows) * (flags & FROZEN == 0) / rates, mixer.fades(rows) / rates
        for cycle, fade, once in {
            *zip(cycles.tolist(), fades.tolist(), (flags & ONCE).tolist(), strict=True)
        }:
            yield Playing(cycle, fade, bool(once), leads=not index)
