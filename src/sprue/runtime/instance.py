"""One live model, with everything that it wears."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation.mixer import ONLY_ROW
from sprue.animation.state import Additive
from sprue.core.arguments import number
from sprue.core.arrays import Array
from sprue.core.enums import pair_of
from sprue.core.errors import SprueError
from sprue.core.layers import LayerChoice, Layers, resolve_layers
from sprue.model import Model, Pair, sprite_frame
from sprue.runtime import request as requests
from sprue.runtime.autoplay import AnimatorFields, start_instance_playback
from sprue.runtime.context import Context
from sprue.runtime.dressed_instance import DressedInstance
from sprue.runtime.events import Cancel, Marker, Outbox, passed, subscribe
from sprue.runtime.fonline import locomotion, sprite_rects
from sprue.runtime.movement import is_moving, move_on
from sprue.runtime.particles import differences
from sprue.runtime.request import Playing, PlayRequest
from sprue.runtime.track_options import (
    BlendPoints,
    MaskChoice,
    adjustments,
    blend_target,
    make_options,
    make_request,
    track_number,
)

_RESTART = {False: np.zeros(1, bool), True: np.ones(1, bool)}
_MOST_SUBSTITUTIONS = 256


class Instance(DressedInstance, AnimatorFields):
    """Plays animations, changes outfits, and offers its joints and batches. `Library.instance` makes one.

    A wrong argument to any call raises a `SprueError`, and leaves the instance as it was.
    """

    def __init__(self, context: Context, model: Model, layers: LayerChoice | None = None) -> None:
        chosen = () if layers is None else resolve_layers(context.settings, layers)
        super().__init__(context, context.outfits.outfit(model, chosen))
        self.substitute: Callable[[int, int], tuple[Any, Any] | None] | None = None
        """Called with a state and an action that are not mapped. It may return another pair to try."""
        self.request: PlayRequest | None = None
        """What track 0 was last asked to play."""
        self.markers: list[Marker] = []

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
        track: int = 0,
        mask: MaskChoice = None,
        weight: float = 1.0,
        speed: float = 1.0,
        additive: Additive = False,
        hold: bool = False,
    ) -> bool:
        """Play a mapped pair, on its attachments too. Repeating the running loop does not restart it.

        `layers` replaces all the layer values. `phase` is where to start, from 0 to 1. `once` stops at
        the end, and `freeze` holds the start. `fade` is in seconds: 0 snaps, and `None` is the configured
        time. `no_rotate` makes `look` wait for the next request without it.

        A `track` replaces those below it by its `weight`, on the joints of its `mask` and all below them.
        Above track 0, a clip that plays `once` fades out at its end, unless it is to `hold`. `speed` is the
        track's own. An `additive` clip adds its difference from its first frame, or from that of the clip
        that is named, or from "rest".

        Returns false if the pair is not mapped. The current clip then goes on, though layers still change.
        """
        pair = pair_of(self.context.settings.enums, (state, action))
        target = self._substituted(pair)
        request = make_request(
            self.model,
            target,
            track,
            mask,
            additive,
            once=once,
            hold=hold,
            freeze=freeze,
            no_rotate=no_rotate,
        )
        self._play(
            request if target == pair else request._replace(requested=pair),
            layers,
            fade,
            phase,
            weight,
            speed,
        )
        return self.model.lookup(target) is not None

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
        track: int = 0,
        mask: MaskChoice = None,
        weight: float = 1.0,
        speed: float = 1.0,
        additive: Additive = False,
        hold: bool = False,
    ) -> bool:
        """Play a clip by name, with the options of `play`. Attachments that have that clip play along."""
        name = self.model.clip_names[self.model.clip_named(name)]
        request = make_request(
            self.model, name, track, mask, additive, once=once, hold=hold, freeze=freeze, no_rotate=no_rotate
        )
        self._play(request, layers, fade, phase, weight, speed)
        return True

    def blend(
        self,
        clips: BlendPoints,
        at: ArrayLike,
        *,
        phase: float = 0.0,
        fade: float | None = None,
        track: int = 0,
        mask: MaskChoice = None,
        weight: float = 1.0,
        speed: float = 1.0,
        additive: Additive = False,
    ) -> None:
        """Loop a mix of the clips whose points lie around `at`, in step with each other.

        `clips` gives each name a number, or each an (x, y). Calling it again with the same `clips` only
        moves `at`, the `weight` and the `speed`. The other options are those of `play`.
        """
        space, point = blend_target(self.mixer.rig, clips, at, None)
        self._play(
            make_request(self.model, space, track, mask, additive), None, fade, phase, weight, speed, point
        )

    def stop(self, track: int = 0, fade: float | None = None) -> None:
        """Fade a track out, to the tracks below it or to the rest pose. `fade` is as in `play`."""
        self._play(make_request(self.model, None, track), None, fade)

    def set_track(self, track: int, *, weight: float | None = None, speed: float | None = None) -> None:
        """Change the weight or the speed of what a track plays, without restarting it. `None` keeps one."""
        requests.adjust(self._rows, track_number(track), *adjustments(None, weight, speed))
        self._mark_dirty()

    def autoplay(self, index: int = 0) -> str | None:
        """Loop a sensible clip, at a phase that the path and `index` fix. Returns its name, if any."""
        start_instance_playback(None, self.model.path, index, players=[self])
        return self.clip

    @property
    def clip_names(self) -> tuple[str, ...]:
        """The names that `play_clip` takes."""
        return self.model.clip_names

    def has_animation(self, state: str | int, action: str | int) -> bool:
        """Whether an `Anim` maps exactly this pair. As in the engine, aliases do not count."""
        return pair_of(self.context.settings.enums, (state, action)) in self.model.anims

    def seek(self, seconds: float) -> None:
        """Jump to so many clip seconds after the start, and end any fade. Attachments keep in step."""
        requests.seek(self._rows, np.array([number(seconds, "the time", 0)]))
        self._mark_dirty()

    def set_phase(self, phase: float) -> None:
        """Jump to a part of the clip from 0 to 1, as `seek` does."""
        self.seek(number(phase, "phase", 0, 1) * self.duration)

    def update(self, seconds: float) -> None:
        """Let time pass and pose, for joined instances too. Then call back for the markers passed."""
        self._update(number(seconds, "the time step", 0), self._outbox)
        if self._outbox.due:
            self._outbox.deliver()

    @contextmanager
    def updating(self, seconds: float) -> Iterator[None]:
        """Do `update`, with a block that runs after the posing and before the callbacks."""
        self._update(number(seconds, "the time step", 0), self._outbox)
        yield
        self._outbox.deliver()

    def on(
        self,
        callback: Callable[[], Any],
        at: float | None = None,
        *,
        event: str | None = None,
        state: str | int | None = None,
        action: str | int | None = None,
        clip: str | None = None,
        track: int | None = None,
    ) -> Cancel:
        """Call back when an update passes the phase `at` or a named `event`. Returns what cancels that.

        `state`, `action`, `clip` and `track` limit it to the requests that match them. A phase with none
        of those is one of track 0.
        """
        marker = Marker(self.context, self.model, callback, at, event, (state, action), clip, track)
        self.touch()
        return subscribe(self.markers, marker)

    @property
    def event_names(self) -> tuple[str, ...]:
        """The names that its description's `Event` lines give, which `on` takes."""
        return tuple(self.model.events)

    def set_layers(self, layers: LayerChoice) -> None:
        """Replace all the layer values. The clip goes on, and new attachments join it in step."""
        self.dress(resolve_layers(self.context.settings, layers), self.request)

    def dress(self, layers: Layers, running: PlayRequest | None) -> None:
        """Put on the outfit of some layers, and take `running` for track 0's request without starting it."""
        self._dress(layers, running, None, None)

    def look(self, direction: float) -> None:
        """Look in one of the engine's directions, in degrees. From then on, they decide `facing`."""
        self._steer(locomotion.look(self._directions(), None, direction))

    def move(
        self,
        direction: float | None = None,
        speed: float | None = None,
        *,
        smooth: bool = True,
        standing: bool | None = None,
    ) -> None:
        """Head in one of the engine's directions, at a speed; 0 stops. `None` leaves a value as it is.

        Without `smooth` it turns at once. The legs walk, run and turn only while the pose is a `standing`
        one, as it is at first.
        """
        self._steer(locomotion.move(self._directions(), None, self.model, direction, speed, smooth, standing))

    @property
    def look_angle(self) -> float:
        """Where it looks, measured as `facing` is."""
        return float(self._directions()["look"][0]) if self.steered else self.facing

    def frame_rectangle(self) -> sprite_frame.Rectangle:
        """Return the sprite frame that holds it at every facing, from baked boxes and with no skinning."""
        return sprite_rects.frame_rectangle(self)

    def view_rectangle(self) -> sprite_frame.Rectangle:
        """Return the part of the screen in which the engine takes clicks on it."""
        return sprite_rects.view_rectangle(self)

    @property
    def steered(self) -> bool:
        """Whether `look` or `move` has been called."""
        return self.mixer.steering is not None and bool(self.mixer.steering["is_steered"][0])

    def playing(self) -> Iterator[Playing]:
        """Yield the timing of what it and its attachments play."""
        return requests.playing(self._rows, self.context.speed)

    def copy(self) -> Self:
        """Return a copy of it and of all that is joined to it, with no callbacks and no `substitute`."""
        other = super().copy()
        other.substitute, other.markers = None, []
        return other

    def _substituted(self, pair: Pair) -> Pair:
        """Ask the hook until a pair is mapped. If none is, the request stays as it was."""
        tried = [pair]
        while self.substitute and self.model.lookup(tried[-1]) is None:
            proposal = self.substitute(*tried[-1])
            if proposal and not (isinstance(proposal, tuple | list) and len(proposal) == 2):
                raise SprueError(f"`substitute` must return a state and an action, or None, not {proposal!r}")
            next_pair = pair_of(self.context.settings.enums, proposal) if proposal else pair
            if next_pair in tried or len(tried) > _MOST_SUBSTITUTIONS:
                return pair
            tried.append(next_pair)
        return tried[-1]

    def _play(self, request: PlayRequest, layers: LayerChoice | None, *options: Any) -> None:
        """Start a request, with the `options` that `make_options` takes."""
        chosen = self.outfit.layers if layers is None else resolve_layers(self.context.settings, layers)
        checked = make_options(self.context.settings, None, request, *options)
        request = request._replace(fade=checked.item(0)[1])
        self._dress(chosen, request.after(self.request), request, checked)

    def _dress(
        self, layers: Layers, running: PlayRequest | None, request: PlayRequest | None, options: Array | None
    ) -> None:
        """Put on an outfit, and start a `request` if there is one. Otherwise new parts join the `running`."""
        outfit = requests.outfit_for(self.context, self.model, layers, running)
        is_main = request is not None and not request.track
        restart = _RESTART[is_main and outfit.parts[0].layers != self.outfit.parts[0].layers]
        worn, particles = self._worn, self._particles
        if outfit is not self._outfit and outfit.key != self._outfit.key:
            self._wear(outfit)
        self._outfit = outfit
        if request and options is not None:
            requests.start(self._rows, request, options, restart)
        if worn is not self._worn:
            rows = self._rows
            for part, own in zip(outfit.parts, rows, strict=True):
                if part.parent is not None and worn.get(part.path) is not self._worn[part.path]:
                    requests.start_new_part(
                        part, own, rows[part.parent], rows[0], None if is_main else running
                    )
        self.request = running
        self._mark_dirty()
        try:
            if self.steered:
                self._steer(self._directions())
        finally:  # the outfit has changed, even if `substitute` raises for the legs
            if self._outbox.listeners:
                self._outbox.announce(differences(particles, self._particles))

    def _update(self, seconds: float, outbox: Outbox) -> None:
        mixer = self.mixer
        scaled = own = seconds * self.context.speed
        if is_moving(mixer):
            self._placed = self._placed.copy()
            own = move_on(self.context, mixer, seconds, self._placed, self._links, self._placement)
        self._step(scaled, own)
        if self.markers and scaled:
            outbox.due += [(marker, ()) for marker, _ in passed(self.markers, mixer)]
        if mixer.steering is not None and len(locomotion.ended_turns(mixer)):
            self._steer(self._directions())
        for other in self.joined:
            other._update(seconds, outbox)

    def _directions(self) -> Array:
        return locomotion.directions(self.mixer, ONLY_ROW, self.context.settings)

    def _steer(self, steering: Array) -> None:
        locomotion.steer(self.mixer, ONLY_ROW, steering, self.context.settings, self._substituted)
        self._placed = self._placed.copy()
        locomotion.turn(self.mixer, ONLY_ROW, 0.0, self._placed, self.context.settings)
        self._place()
