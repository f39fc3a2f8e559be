"""One live model."""

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from sprue.animation.mixer import ONLY_ROW
from sprue.core.arguments import number, switch
from sprue.core.errors import SprueError
from sprue.core.layers import LayerChoice, Layers, resolve_layers
from sprue.model import Model, Pair
from sprue.runtime.animator import Animator
from sprue.runtime.autoplay import start_instance_playback
from sprue.runtime.events import Cancel, Listener, Outbox, subscribe
from sprue.runtime.fonline import sprite_rects
from sprue.runtime.fonline.locomotion import Locomotion
from sprue.runtime.markers import Marker, passed
from sprue.runtime.particles import Particle, ParticleEvent, differences
from sprue.runtime.request import PlayRequest, make_request, pair_of

if TYPE_CHECKING:
    from sprue.runtime.context import Context

_RESTART = {False: np.zeros(1, bool), True: np.ones(1, bool)}
_MOST_SUBSTITUTIONS = 256


class Instance(Animator):
    """Plays animations, changes outfits, and offers its joints and batches. `Library.instance` makes one.

    A call that raises a `SprueError` leaves it as it was.
    """

    def __init__(self, context: "Context", model: Model, layers: LayerChoice | None = None) -> None:
        super().__init__(
            context, context.outfit(model, () if layers is None else resolve_layers(context.settings, layers))
        )
        self.substitute: Callable[[int, int], tuple[Any, Any] | None] | None = None
        """Called with a state and an action that are not mapped. It may return another pair to try."""
        self._cue: PlayRequest | None = None
        self._overlay: Locomotion | None = None
        self._markers: list[Marker] = []
        self._outbox = Outbox()

    def play(
        self,
        state: str | int,
        action: str | int,
        *,
        layers: LayerChoice | None = None,
        phase: float = 0.0,
        once: bool = False,
        freeze: bool = False,
        fade: float | None = None,
        no_rotate: bool = False,
    ) -> bool:
        """Play a mapped pair, on its attachments too. Repeating the running loop changes nothing.

        `layers` replaces all the layer values. `phase` is where to start, from 0 to 1. `once` stops at
        the end, and `freeze` holds the start. `fade` is in seconds: 0 snaps, and `None` is the configured
        time. `no_rotate` makes `look` wait for the next request without it.

        Returns false if the pair is not mapped. The current clip then goes on, though layers still change.
        """
        pair = pair_of(self.context.settings, state, action)
        cue = make_request(self.context.settings, self._resolve(pair), fade, once, freeze, no_rotate)
        return self._request(cue._replace(requested=pair), layers, phase)

    def play_clip(
        self,
        name: str,
        *,
        layers: LayerChoice | None = None,
        phase: float = 0.0,
        once: bool = False,
        freeze: bool = False,
        fade: float | None = None,
        no_rotate: bool = False,
    ) -> bool:
        """As `play`, for a clip by name. Attachments that have a clip of that name play along."""
        name = self.model.clip_names[self.model.clip_named(name)]
        return self._request(
            make_request(self.context.settings, name, fade, once, freeze, no_rotate), layers, phase
        )

    def has_animation(self, state: str | int, action: str | int) -> bool:
        """Whether an `Anim` maps exactly this pair. As in the engine, aliases do not count."""
        return pair_of(self.context.settings, state, action) in self.model.anims

    def set_layers(self, layers: LayerChoice) -> None:
        """Replace all the layer values. The clip goes on, and new attachments join it in step."""
        self._apply(self._cue, resolve_layers(self.context.settings, layers), None)

    def autoplay(self, index: int = 0) -> str | None:
        """Loop a sensible clip, at a phase that the path and `index` fix. Returns its name, if any."""
        start_instance_playback(None, self.model.path, index, players=[self])
        return self.clip

    @property
    def request(self) -> PlayRequest | None:
        """The last request."""
        return self._cue

    def drop_request(self) -> None:
        """Forget the last request, and what it put on. Clocks go on as they were."""
        self._apply(None, self.outfit.layers, None)

    def update(self, seconds: float) -> None:
        """Let time pass and pose, for joined instances too. Then call back for the markers that it passed."""
        self._update(number(seconds, "the time step", 0), self._outbox)
        if self._outbox.due:
            self._outbox.deliver()

    def on(
        self,
        callback: Callable[[], Any],
        at: float,
        *,
        state: str | int | None = None,
        action: str | int | None = None,
        clip: str | None = None,
    ) -> Cancel:
        """Call back when an update passes the phase `at` of a matching request. Returns what cancels it."""
        marker = Marker(self.context.settings, self.model, callback, at, (state, action), clip)
        return subscribe(self._markers, marker)

    def on_particles(self, callback: Callable[[ParticleEvent, Particle], Any]) -> Cancel:
        """Call back with "created" or "removed" and a particle, starting with those that it has now."""
        return self._outbox.listen(Listener(callback), differences({}, self._particles))

    def look(self, direction: float) -> None:
        """Look in one of the engine's directions, in degrees. From then on, they decide `facing`."""
        direction = number(direction, "direction")
        self._steer(lambda overlay: overlay.set_look(direction), copy.copy(self._overlay))

    def move(
        self,
        direction: float | None = None,
        speed: float | None = None,
        *,
        smooth: bool = True,
        standing: bool | None = None,
    ) -> None:
        """Head in one of the engine's directions, at a speed; 0 stops. `None` leaves a value as it is.

        The legs walk, run and turn only while the pose is a `standing` one, as it is at first.
        """
        direction = None if direction is None else number(direction, "direction")
        speed = None if speed is None else number(speed, "speed", 0)
        smooth, standing = (
            switch(smooth, "smooth"),
            None if standing is None else switch(standing, "standing"),
        )
        self._steer(
            lambda overlay: overlay.set_move(direction, speed, smooth, standing), copy.copy(self._overlay)
        )

    @property
    def look_angle(self) -> float:
        """Where it looks, measured as `facing` is."""
        return self._overlay.look if self._overlay else self.facing

    def frame_rectangle(self) -> sprite_rects.Rectangle:
        """The sprite frame that holds it at every facing, from baked boxes and with no skinning."""
        return sprite_rects.frame_rectangle(self)

    def view_rectangle(self) -> sprite_rects.Rectangle:
        """The part of the screen in which the engine takes clicks on it."""
        return sprite_rects.view_rectangle(self)

    def _resolve(self, pair: Pair) -> Pair:
        """Ask the hook until a pair is mapped. If none is, the request stays as it was."""
        tried = [pair]
        while self.substitute and self.model.lookup(tried[-1]) is None:
            proposal = self.substitute(*tried[-1])
            if proposal and not (isinstance(proposal, tuple | list) and len(proposal) == 2):
                raise SprueError(f"`substitute` must return a state and an action, or None, not {proposal!r}")
            next_pair = pair_of(self.context.settings, *proposal) if proposal else pair
            if next_pair in tried or len(tried) > _MOST_SUBSTITUTIONS:
                return pair
            tried.append(next_pair)
        return tried[-1]

    def _request(self, cue: PlayRequest, layers: LayerChoice | None, phase: float) -> bool:
        chosen = self.outfit.layers if layers is None else resolve_layers(self.context.settings, layers)
        self._apply(cue, chosen, number(phase, "phase", 0, 1))
        return cue.request(self.model) is not None

    def _apply(self, cue: PlayRequest | None, layers: Layers, phase: float | None) -> None:
        """Dress, and give the cue to every part; or, with no phase, only to those that are new."""
        outfit = self.context.outfit(self.model, layers, cue and cue.requested, cue and cue.pair)
        cast = self._build_attachments(outfit)
        new = [attachment for path, attachment in cast.items() if self._worn.get(path) is not attachment]
        starts = []
        if cue:
            child_cue = cue.for_children()
            for attachment in new if phase is None else cast.values():
                if attachment.model.clips and (
                    request := (cue if attachment is self else child_cue).request(attachment.model)
                ):
                    attachment.mixer.tables.prepare(request[0])  # the last thing that can fail
                    starts.append((attachment.mixer, request))

        restart, before = _RESTART[outfit.parts[0].layers != self.outfit.parts[0].layers], self._particles
        if outfit is not self.outfit:
            self._wear(outfit, cast)
        for rows, request in starts:
            if phase is None:
                rows.join(ONLY_ROW, request, self.mixer, ONLY_ROW)
            else:
                started = rows.start(ONLY_ROW, request, np.array([phase]), restart)
                restart = started if rows is self.mixer else restart  # attachments start when it does
        for attachment in new:
            if attachment.parent and attachment.link:
                attachment.parent.mixer.snap(ONLY_ROW, attachment.link.bone)
        self._cue = cue
        self._mark_dirty()
        if self._overlay:
            self._steer(Locomotion.refresh, self._overlay)
        if self._outbox.listeners:
            self._outbox.announce(differences(before, self._particles))

    def _update(self, seconds: float, outbox: Outbox) -> None:
        if self._overlay:
            self._steer(lambda overlay: overlay.step(seconds, self.context.speed), self._overlay)
        self._pose(seconds * self.context.speed)
        if self._markers:
            outbox.due += [(marker, ()) for marker, _ in passed(self._markers, self.mixer)]
        for other in self.joined:
            other._update(seconds, outbox)

    def _steer(self, change: Callable[[Locomotion], None], overlay: Locomotion | None) -> None:
        """Change an overlay, and then adopt it. Given a copy, a hook that fails leaves no trace."""
        overlay = overlay or Locomotion(self.mixer, self.context.settings.engine, self._resolve)
        change(overlay)
        self._overlay = overlay
        if overlay.facing % 360 != self._facing:
            self.facing = overlay.facing % 360
        self._twists = overlay.twists
        self._apply_turns()
