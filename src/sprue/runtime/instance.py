"""One live model, with everything that it wears."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation.mixer import EVERY_ROW, ONLY_ROW
from sprue.animation.state import Tint
from sprue.assets.color import WHITE
from sprue.assets.transforms import box_around
from sprue.core.arguments import number, numbers, switch
from sprue.core.arrays import Doubles
from sprue.core.enums import pair_of
from sprue.core.errors import SprueError
from sprue.core.layers import LayerChoice, Layers, resolve_layers
from sprue.model import Model, MorphSlot, Pair, sprite_frame
from sprue.outfit.batch_morphs import plan_weights
from sprue.outfit.compose import LinkPath, Outfit
from sprue.runtime import request as requests
from sprue.runtime.attachment import Attachment
from sprue.runtime.autoplay import AnimatorFields, start_instance_playback
from sprue.runtime.batch import Batch
from sprue.runtime.context import Context
from sprue.runtime.events import Cancel, Listener, Marker, Outbox, passed, subscribe
from sprue.runtime.fonline import sprite_rects
from sprue.runtime.fonline.locomotion import Locomotion
from sprue.runtime.morphs import morph_named, morph_weights, plan_by_name, weight_label
from sprue.runtime.node import Node
from sprue.runtime.particles import Particle, ParticleEvent, differences
from sprue.runtime.request import PartRows, Playing, PlayRequest, make_request

_RESTART = {False: np.zeros(1, bool), True: np.ones(1, bool)}
_MOST_SUBSTITUTIONS = 256


class Instance(Node, AnimatorFields):
    """Plays animations, changes outfits, and offers its joints and batches. `Library.instance` makes one.

    A wrong argument to any call raises a `SprueError`, and leaves the instance as it was.
    """

    def __init__(self, context: Context, model: Model, layers: LayerChoice | None = None) -> None:
        outfit = context.outfits.outfit(
            model, () if layers is None else resolve_layers(context.settings, layers)
        )
        super().__init__(context, outfit)
        self.substitute: Callable[[int, int], tuple[Any, Any] | None] | None = None
        """Called with a state and an action that are not mapped. It may return another pair to try."""
        self.request: PlayRequest | None = None
        """The last call of `play` or `play_clip`."""
        self._worn: dict[LinkPath, Attachment] = {(): self}
        self._part_rows: list[PartRows] = []
        self._particles: dict[LinkPath, Particle] = {}
        self._batches: tuple[object, list[Batch]] | None = None
        self._locomotion: Locomotion | None = None
        self._markers: list[Marker] = []
        self._outbox = Outbox()
        self._shadow = True
        self._wear(outfit)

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
        pair = pair_of(self.context.settings.enums, (state, action))
        request = make_request(self.context.settings, self._substituted(pair), fade, once, freeze, no_rotate)
        return self._play(
            request if request.target == pair else request._replace(requested=pair), layers, phase
        )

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
        """Play a clip by name, with the options of `play`. Attachments that have that clip play along."""
        name = self.model.clip_names[self.model.clip_named(name)]
        return self._play(
            make_request(self.context.settings, name, fade, once, freeze, no_rotate), layers, phase
        )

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

    def on(
        self,
        callback: Callable[[], Any],
        at: float,
        *,
        state: str | int | None = None,
        action: str | int | None = None,
        clip: str | None = None,
    ) -> Cancel:
        """Call back when an update passes the phase `at`, and return a function that cancels that.

        `state`, `action` and `clip` limit it to the requests that match them.
        """
        return subscribe(self._markers, Marker(self.context, self.model, callback, at, (state, action), clip))

    @property
    def layers(self) -> dict[int, int]:
        """The layer values that are not zero, as they were given."""
        return dict(self.outfit.layers)

    def set_layers(self, layers: LayerChoice) -> None:
        """Replace all the layer values. The clip goes on, and new attachments join it in step."""
        self.dress(resolve_layers(self.context.settings, layers), self.request)

    def dress(self, layers: Layers, request: PlayRequest | None, phase: float | None = None) -> None:
        """Put on the outfit of some layers and a request. With a `phase`, start the request there too."""
        outfit = requests.prepare(self.context, self.model, layers, request)
        restart = _RESTART[outfit.parts[0].layers != self.outfit.parts[0].layers]
        worn, particles = self._worn, self._particles
        if outfit is not self._outfit and outfit.key != self._outfit.key:
            self._wear(outfit)
        self._outfit = outfit
        if request and phase is not None:
            requests.start(self._rows, request, np.array([phase]), restart)
        if worn is not self._worn:
            rows, running = self._rows, request if phase is None else None
            for part, own in zip(outfit.parts, rows, strict=True):
                if part.parent is not None and worn.get(part.path) is not self._worn[part.path]:
                    requests.start_new_part(part, own, rows[part.parent], rows[0], running)
        self.request = request
        self._mark_dirty()
        try:
            if self._locomotion:
                self._steer(self._locomotion)
        finally:  # the outfit has changed, even if `substitute` raises for the legs
            if self._outbox.listeners:
                self._outbox.announce(differences(particles, self._particles))

    @property
    def morph_names(self) -> tuple[str, ...]:
        """The names of its morph targets and of those of all that it wears, each once."""
        return self.outfit.morph_names

    @property
    def known_morphs(self) -> tuple[str, ...]:
        """The names that `set_morph` takes: `morph_names`, and any set on a garment that is now off."""
        return self.outfit.morph_names + (self.mixer.appearance.names if self.mixer.appearance else ())

    def set_morph(self, name: str, weight: float | None) -> None:
        """Set the weight of every morph target of this name, on all that it wears now or later.

        The weight overrules clips and `Morph` lines until `None` hands the target back to them.
        """
        name = morph_named(name, self.model.path, self.known_morphs)
        weight = None if weight is None else number(weight, weight_label(name))
        self.mixer.edit_appearance().set_morph(ONLY_ROW, name, weight)

    def morph_weight(self, name: str) -> float:
        """Return the weight that a morph target has now. Of several with this name, the first counts."""
        return self._weights_by_name([morph_named(name, self.model.path, self.known_morphs)])[name]

    def part_morph_weights(self, part: int) -> dict[MorphSlot, float]:
        """Return the weight that each of the `Model.morphs` of one of its `parts` has now."""
        if not self.outfit.morph_names:
            return {}
        sources = self.outfit.morph_sources[part]
        weights = morph_weights(
            plan_weights(self.outfit, [*sources.values()]), self._rows, self._led_weights()
        )
        return dict(zip(sources, weights[0].tolist(), strict=True))

    @property
    def tint(self) -> Tint:
        """sRGB: what `set_tint` has given it; white at first."""
        red, green, blue = self.mixer.tints(ONLY_ROW)[0].tolist()
        return red, green, blue

    def set_tint(self, colour: ArrayLike | None) -> None:
        """Multiply its colours, and those of all that it wears, by sRGB from 0 to 1. `None` is white."""
        tint = WHITE if colour is None else numbers(colour, "the tint", (3,), 0, 1)
        self.mixer.edit_appearance().set_tint(ONLY_ROW, tint)

    @property
    def parts(self) -> list[Attachment]:
        """The instance itself and all its attachments, in the order of `outfit.parts`."""
        return list(self._worn.values())

    @property
    def children(self) -> list[Attachment]:
        """The attachments that its own links have brought."""
        return [part for part in self._worn.values() if part.parent is self]

    @property
    def particles(self) -> list[Particle]:
        """The active particle attachments, its own and those of what it wears."""
        return list(self._particles.values())

    def on_particles(self, callback: Callable[[ParticleEvent, Particle], Any]) -> Cancel:
        """Call back with "created" or "removed" and a particle, starting with those that it has now."""
        return self._outbox.listen(Listener(callback), differences({}, self._particles))

    @property
    def batches(self) -> list[Batch]:
        """What to draw for it and its attachments. Only a new outfit or atlas rebuilds them."""
        if self._batches is None or self._batches[0] is not self.context.outfits.options:
            rows = self._rows

            def posed() -> list[PartRows]:
                self._ensure_posed()
                return rows

            self._batches = (
                self.context.outfits.options,
                [
                    Batch(each, posed, self._led_weights)
                    for each in self.context.outfits.geometry(self.outfit)
                ],
            )
        return list(self._batches[1])

    def bounds(self) -> Doubles:
        """Return the (2, 3) box that is tight around the faces that show now; zeros if none does."""
        posed = ((batch.positions, batch.ranges) for batch in self.batches)
        return box_around(positions[span.vertices] for positions, spans in posed for span in spans)

    @property
    def shadow(self) -> bool:
        """Whether it casts a shadow. It can be set, though `DisableShadow` overrules that."""
        return self._shadow and self.model.definition.shadow

    @shadow.setter
    def shadow(self, value: bool) -> None:
        self._shadow = switch(value, "shadow")

    def look(self, direction: float) -> None:
        """Look in one of the engine's directions, in degrees. From then on, they decide `facing`."""
        self._steer(replace(self._directions(), deferred_look=180 - number(direction, "direction")))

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
        locomotion = replace(self._directions())
        locomotion.set_move(
            None if direction is None else number(direction, "direction"),
            None if speed is None else number(speed, "speed", 0),
            switch(smooth, "smooth"),
            None if standing is None else switch(standing, "standing"),
        )
        self._steer(locomotion)

    @property
    def look_angle(self) -> float:
        """Where it looks, measured as `facing` is."""
        return self._locomotion.look if self._locomotion else self.facing

    def frame_rectangle(self) -> sprite_frame.Rectangle:
        """Return the sprite frame that holds it at every facing, from baked boxes and with no skinning."""
        return sprite_rects.frame_rectangle(self)

    def view_rectangle(self) -> sprite_frame.Rectangle:
        """Return the part of the screen in which the engine takes clicks on it."""
        return sprite_rects.view_rectangle(self)

    @property
    def steered(self) -> bool:
        """Whether `look` or `move` has been called."""
        return self._locomotion is not None

    def playing(self) -> Iterator[Playing]:
        """Yield the timing of what it and its attachments play."""
        return requests.playing(self._rows, self.context.speed)

    def copy(self) -> Self:
        """Return a copy of it and of all that is joined to it, with no callbacks and no `substitute`."""
        other = super().copy()
        other.substitute, other._markers, other._outbox = None, [], Outbox()
        other._worn, other._particles, other._batches = {(): other}, {}, None
        for path, part in list(self._worn.items())[1:]:
            other._worn[path] = part._copy(other._worn[path[:-1]])
        other._index_parts()
        other._locomotion = self._locomotion and replace(self._locomotion, mixer=other.mixer)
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

    def _weights_by_name(self, names: Sequence[str]) -> dict[str, float]:
        weights = morph_weights(plan_by_name(self.outfit, names), self._rows, self._led_weights())
        return dict(zip(names, weights[0].tolist(), strict=True))

    def _led_weights(self) -> dict[str, float]:
        """Return the morph weights of the host whose skeleton it shares, which it follows like a garment."""
        host = self.host if self.host_bone is None else None
        return host._weights_by_name(host.morph_names) if host and host.morph_names else {}

    def _play(self, request: PlayRequest, layers: LayerChoice | None, phase: float) -> bool:
        chosen = self.outfit.layers if layers is None else resolve_layers(self.context.settings, layers)
        self.dress(chosen, request, number(phase, "phase", 0, 1))
        return self.model.animation(request.target) is not None

    def _wear(self, outfit: Outfit) -> None:
        """Keep the attachments whose link stays active, unless a file was loaded anew. Make the rest."""
        worn: dict[LinkPath, Attachment] = {(): self}
        for part in outfit.parts[1:]:
            old, parent = self._worn.get(part.path), worn[part.path[:-1]]
            kept = old and old.mixer.model is part.model and old.parent is parent
            worn[part.path] = old if old and kept else Attachment(self.context, part, parent)
        self._outfit, self._worn, self._batches = outfit, worn, None
        for part, attachment in zip(outfit.parts, worn.values(), strict=True):
            attachment.mixer.set_links(EVERY_ROW, part.matrix, part.transform.speed)
        self._index_parts()
        self._place()

    def _index_parts(self) -> None:
        """List the particles of what is worn. A particle whose link stays active is kept."""
        old, self._particles, self._part_rows = self._particles, {}, []
        for part in self._outfit.parts:
            for index in part.particles:
                path, link = (*part.path, index), part.model.definition.links[index]
                self._particles[path] = old.get(path) or Particle(link, self._worn[part.path])

    @property
    def _rows(self) -> list[PartRows]:
        if not self._part_rows:
            self._part_rows = [PartRows(part.mixer, ONLY_ROW) for part in self._worn.values()]
        return self._part_rows

    def _update(self, seconds: float, outbox: Outbox) -> None:
        if locomotion := self._locomotion:
            locomotion.step(seconds)
            self._face(locomotion)
        self._step(seconds * self.context.speed)
        if self._markers:
            outbox.due += [(marker, ()) for marker, _ in passed(self._markers, self.mixer)]
        if locomotion and locomotion.turn_has_ended:
            self._steer(locomotion)
        for other in self.joined:
            other._update(seconds, outbox)

    def _step(self, seconds: float) -> None:
        if self.host:
            self.host._ensure_posed()
        for part in self._worn.values():
            part.mixer.step(seconds)
        self._dirty = False

    def _ensure_posed(self) -> None:
        if self._dirty:
            self._step(0.0)

    def _directions(self) -> Locomotion:
        return self._locomotion or Locomotion.begin(self.mixer, self.context.settings.engine)

    def _steer(self, locomotion: Locomotion) -> None:
        """Put some directions into effect, and then adopt them, so that a failing hook leaves no trace."""
        locomotion.refresh(self._substituted)
        self._locomotion = locomotion
        self._face(locomotion)

    def _face(self, locomotion: Locomotion) -> None:
        if locomotion.facing != self.facing:
            self.facing = locomotion.facing
        self._mark_dirty()
