"""A request to play something, as it passes from a model to its attachments."""

from typing import NamedTuple

from sprue.core import enums
from sprue.core.arguments import number, switch
from sprue.core.settings import Settings
from sprue.kernels.clock import FROZEN, NO_PAIR, NO_ROTATE, ONCE, REVERSED, Request
from sprue.model import Model, Pair


class PlayRequest(NamedTuple):
    """A pair or the name of a clip, with its options. Each model looks it up in its own tables."""

    target: Pair | str
    flags: int = 0
    fade: float = 0.0
    requested: Pair | None = None
    """The pair that was asked for, which the substitution hook may have changed into `target`."""

    @property
    def pair(self) -> Pair | None:
        """The target, unless that is a name."""
        return None if isinstance(self.target, str) else self.target

    @property
    def once(self) -> bool:
        """Whether it stops at its end."""
        return bool(self.flags & ONCE)

    @property
    def freeze(self) -> bool:
        """Whether it holds its start."""
        return bool(self.flags & FROZEN)

    def for_children(self) -> "PlayRequest":
        """They never hear of a pair that was substituted."""
        return PlayRequest(self.target, self.flags, self.fade)

    def request(self, model: Model) -> Request | None:
        """What the cue means to a model, or `None` if it has no such animation."""
        if isinstance(self.target, str):
            clip = model.find_clip(self.target)
            if clip is None:
                return None
            return clip, self.flags, *NO_PAIR, float(model.clips[clip].duration), 1.0, self.fade
        anim = model.lookup(self.target)
        if anim is None:
            return None
        clip, flags = model.clip_index[anim.clip], self.flags | (REVERSED if anim.reversed else 0)
        state, action = self.requested or self.target
        return clip, flags, state, action, float(model.clips[clip].duration), float(anim.speed), self.fade


def make_request(
    settings: Settings,
    target: Pair | str,
    fade: float | None,
    once: bool,
    freeze: bool,
    no_rotate: bool = False,
) -> PlayRequest:
    """From a caller's options."""
    seconds = settings.engine.smooth_time_ms / 1000 if fade is None else number(fade, "fade", 0)
    flags = ONCE * switch(once, "once") | FROZEN * switch(freeze, "freeze")
    flags |= NO_ROTATE * switch(no_rotate, "no_rotate")
    return PlayRequest(target, flags, 0.0 if freeze else seconds)


def pair_of(settings: Settings, state: str | int, action: str | int) -> Pair:
    """From names or numbers."""
    known = settings.enums
    return enums.value_of(known, enums.STATE, state), enums.value_of(known, enums.ACTION, action)
