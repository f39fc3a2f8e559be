"""Many live copies of one model, driven as arrays. An update runs no Python for a member or an outfit."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation import snapshot
from sprue.animation.mixer import EVERY_ROW
from sprue.animation.state import Additive
from sprue.core.arguments import number, per_member, switch
from sprue.core.arrays import Array, Doubles
from sprue.core.enums import pair_of
from sprue.core.layers import LayerChoices, resolve_choices
from sprue.kernels.clock import track_code
from sprue.kernels.place import IDENTITY
from sprue.model import Model
from sprue.runtime import joints
from sprue.runtime import request as requests
from sprue.runtime.autoplay import PHASE_BUCKETS, choose_default_animation, phase_for_instance
from sprue.runtime.context import Context
from sprue.runtime.dressed_crowd import DressedCrowd, Ids
from sprue.runtime.events import Cancel, Event, Marker, passed, subscribe
from sprue.runtime.fonline import locomotion
from sprue.runtime.instance import Instance
from sprue.runtime.joints import SOFTEN, Joints
from sprue.runtime.movement import is_moving, move_on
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


class Crowd(DressedCrowd):
    """Members that each have their own clips, goals, placement and outfit. `Library.crowd` makes one.

    `which` is an id or ids, and `None` is everyone. A value may be one for all of those, or an array with one
    for each. A wrong argument to any call raises a `SprueError`, and changes nothing. So does a lack of
    memory for members or their attachments, whose error is also a `MemoryError`.
    """

    def __init__(
        self, context: Context, model: Model, count: int, layers: LayerChoices | None = None
    ) -> None:
        self._markers: list[Marker] = []
        super().__init__(context, model, count, layers)

    def play(
        self,
        state: str | int,
        action: str | int,
        *,
        which: Ids = None,
        layers: LayerChoices | None = None,
        phase: ArrayLike = 0.0,
        once: bool = False,
        freeze: bool = False,
        fade: ArrayLike | None = None,
        no_rotate: bool = False,
        track: int = 0,
        mask: MaskChoice = None,
        weight: ArrayLike = 1.0,
        speed: ArrayLike = 1.0,
        additive: Additive = False,
        hold: bool = False,
    ) -> bool:
        """Play a mapped pair as `Instance.play` does. `phase`, `fade`, `weight` and `speed` take arrays."""
        pair = pair_of(self.context.settings.enums, (state, action))
        request = make_request(
            self.model, pair, track, mask, additive, once=once, hold=hold, freeze=freeze, no_rotate=no_rotate
        )
        self._play(request, which, layers, fade, phase, weight, speed)
        return self.model.lookup(pair) is not None

    def play_clip(
        self,
        name: str,
        *,
        which: Ids = None,
        layers: LayerChoices | None = None,
        phase: ArrayLike = 0.0,
        once: bool = False,
        freeze: bool = False,
        fade: ArrayLike | None = None,
        no_rotate: bool = False,
        track: int = 0,
        mask: MaskChoice = None,
        weight: ArrayLike = 1.0,
        speed: ArrayLike = 1.0,
        additive: Additive = False,
        hold: bool = False,
    ) -> bool:
        """Play a clip by name, with the options of `play`."""
        name = self.model.clip_names[self.model.clip_named(name)]
        request = make_request(
            self.model, name, track, mask, additive, once=once, hold=hold, freeze=freeze, no_rotate=no_rotate
        )
        self._play(request, which, layers, fade, phase, weight, speed)
        return True

    def blend(
        self,
        clips: BlendPoints,
        at: ArrayLike,
        *,
        which: Ids = None,
        phase: ArrayLike = 0.0,
        fade: ArrayLike | None = None,
        track: int = 0,
        mask: MaskChoice = None,
        weight: ArrayLike = 1.0,
        speed: ArrayLike = 1.0,
        additive: Additive = False,
    ) -> None:
        """Loop a mix of clips, as `Instance.blend` does. `at` may be (k,), or (k, 2) for clips at (x, y)."""
        space, point = blend_target(self._rows.top.rig, clips, at, self._selected(which)[1])
        request = make_request(self.model, space, track, mask, additive)
        self._play(request, which, None, fade, phase, weight, speed, point)

    def stop(self, track: int = 0, fade: ArrayLike | None = None, *, which: Ids = None) -> None:
        """Fade a track of some members out, to the tracks below it or to the rest pose."""
        self._play(make_request(self.model, None, track), which, None, fade)

    def set_track(
        self,
        track: int,
        *,
        which: Ids = None,
        weight: ArrayLike | None = None,
        speed: ArrayLike | None = None,
    ) -> None:
        """Change the weight or the speed of what a track plays, without restarting it. `None` keeps one."""
        places = self._members.places(which)
        requests.adjust(self._rows.of(places), track_number(track), *adjustments(len(places), weight, speed))
        self._rows.dirty = True

    def autoplay(self, *, which: Ids = None) -> str | None:
        """Loop a sensible clip, at a phase that each member's id fixes. Returns its name, if any."""
        ids = self._members.ids[self._members.places(which)]
        name = choose_default_animation(self.model.clip_names, self.model.path)
        if name:
            duration = self.model.clips[self.model.clip_named(name)].duration
            phases = np.array([phase_for_instance(self.model.path, index) for index in range(PHASE_BUCKETS)])
            self.play_clip(name, which=ids)
            self.seek(phases[ids % PHASE_BUCKETS] * duration, which=ids)
        return name or None

    def set_speed(self, speed: ArrayLike, *, which: Ids = None) -> None:
        """Set the factor on some members' clocks. Their attachments do not inherit it."""
        places = self._members.places(which)
        self._rows.top.set_speed(places, per_member(speed, "speed", len(places), low=0))

    def seek(self, seconds: ArrayLike, *, which: Ids = None) -> None:
        """Move some members to so many seconds after the start of their clips, and end their fades."""
        places = self._members.places(which)
        requests.seek(self._rows.of(places), per_member(seconds, "the time", len(places), low=0))
        self._rows.dirty = True

    def turn_joint(self, name: str, rotation: ArrayLike | None, *, which: Ids = None) -> None:
        """Turn a joint about its own axes, after its clip, by quaternions (x, y, z, w); `None` undoes it."""
        with self._memory_to("turn a joint of"):
            joints.turn_joint(self._rows.top, self._members.places(which), name, rotation)
        self._rows.dirty = True

    def aim(
        self,
        joint: str,
        point: ArrayLike | None,
        weight: ArrayLike = 1.0,
        *,
        which: Ids = None,
        chain: Joints = None,
        limit: ArrayLike | None = None,
        forward: ArrayLike | None = None,
        relative_to: str | None = None,
    ) -> None:
        """Keep a joint pointing at a point, as `Instance.aim` does. `point` and `weight` may be arrays."""
        with self._memory_to("aim a joint of"):
            joints.aim(
                self._rows.top, *self._selected(which), joint, point, weight,
                chain=chain, limit=limit, forward=forward, relative_to=relative_to,
            )  # fmt: skip
        self._rows.dirty = True

    def reach(
        self,
        joint: str,
        point: ArrayLike | None,
        pole: ArrayLike | None = None,
        weight: ArrayLike = 1.0,
        *,
        which: Ids = None,
        chain: Joints = None,
        soften: float = SOFTEN,
        relative_to: str | None = None,
    ) -> None:
        """Keep a joint on a point, as `Instance.reach` does. `point`, `pole` and `weight` may be arrays."""
        with self._memory_to("bend a limb of"):
            joints.reach(
                self._rows.top, *self._selected(which), joint, point, pole, weight,
                chain=chain, soften=soften, relative_to=relative_to,
            )  # fmt: skip
        self._rows.dirty = True

    def look(self, direction: ArrayLike, *, which: Ids = None) -> None:
        """Let some members look in the engine's directions, as `Instance.look` does."""
        places = self._members.places(which)
        self._steer(places, locomotion.look(self._directions(places), len(places), direction))

    def move(
        self,
        direction: ArrayLike | None = None,
        speed: ArrayLike | None = None,
        *,
        which: Ids = None,
        smooth: bool = True,
        standing: bool | None = None,
    ) -> None:
        """Head some members in the engine's directions, at some speeds, as `Instance.move` does."""
        places = self._members.places(which)
        steering = self._directions(places)
        self._steer(
            places, locomotion.move(steering, len(places), self.model, direction, speed, smooth, standing)
        )

    @property
    def root_motion(self) -> bool:
        """Whether members have `Instance.root_motion`, those still to be added too. It can be set."""
        return self._root_motion

    @root_motion.setter
    def root_motion(self, value: bool) -> None:
        self.set_root_motion(value)
        self._root_motion = bool(value)

    def set_root_motion(self, on: bool, *, which: Ids = None) -> None:
        """Switch `root_motion` for some members only."""
        self._rows.top.set_root_motion(self._members.places(which), switch(on, "root_motion"))
        self._rows.dirty = True

    @property
    def root_delta(self) -> Doubles:
        """(n, 3): how far root motion moved each member in the last update, in the order of `ids`."""
        moves = self._rows.top.moves
        return np.zeros((len(self), 3)) if moves is None else moves[:, :3].copy()

    @property
    def root_turn(self) -> Doubles:
        """(n,): by how many degrees root motion turned each member in the last update."""
        moves = self._rows.top.moves
        return np.zeros(len(self)) if moves is None else moves[:, 3].copy()

    def update(self, seconds: float) -> None:
        """Let time pass, and move and pose everyone. Then call back for the markers that were passed."""
        self._let_pass(seconds, self._rows.step)

    def advance(self, seconds: float) -> None:
        """Do as `update` does, but pose nobody until a pose is read. That suits a crowd that a GPU poses."""
        self._let_pass(seconds, self._rows.advance)

    def _let_pass(self, seconds: float, step: Callable[[float, float], None]) -> None:
        seconds, top, members = number(seconds, "the time step", 0), self._rows.top, self._members
        scaled = own = seconds * self.context.speed
        if is_moving(top):
            own = move_on(self.context, top, seconds, members.placements, members.links, IDENTITY)
        step(scaled, own)
        if self._markers and scaled:
            passings = passed(self._markers, top)
            self._outbox.due += [
                (self._tell, (marker, members.ids[rows], members.removals)) for marker, rows in passings
            ]
        if top.steering is not None and len(turned := locomotion.ended_turns(top)):
            self._steer(turned, self._directions(turned))
        if self._outbox.due:
            self._outbox.deliver()

    def on(
        self,
        callback: Callable[[Array], Any],
        at: float | None = None,
        *,
        event: str | None = None,
        state: str | int | None = None,
        action: str | int | None = None,
        clip: str | None = None,
        track: int | None = None,
    ) -> Cancel:
        """Call back, once in an update, with the ids of all who passed `at` or `event`. See `Instance.on`."""
        marker = Marker(self.context, self.model, callback, at, event, (state, action), clip, track)
        return subscribe(self._markers, marker)

    @property
    def event_names(self) -> tuple[str, ...]:
        """The names that the description's `Event` lines give, which `on` takes."""
        return tuple(self.model.events)

    def times(self, which: Ids = None) -> Doubles:
        """Return (k,): where in the clip of track 0 each member is, in seconds."""
        return self._rows.top.tracks.times(self._members.places(which, repeats=True))

    @property
    def finished(self) -> Array:
        """(n,) bool: who plays a clip once on track 0 and has reached its end, in the order of `ids`."""
        return self.track_finished(0)

    def track_finished(self, track: int, which: Ids = None) -> Array:
        """Return (k,) bool: whose track was last asked to play a clip once, and has reached its end."""
        return self._rows.top.tracks.finished(
            self._members.places(which, repeats=True), track_code(track_number(track))
        )

    @property
    def customised(self) -> bool:
        """Whether any member has a scale, a speed, a bent joint, a visibility, a morph weight or a tint."""
        return self._rows.top.is_adjusted or bool((self._members.placements["scale"] != 1).any())

    def playing(self) -> Iterator[Playing]:
        """Yield the timing of each distinct thing that members and their attachments play."""
        return requests.playing(self._rows.of(self._members.places(None)), self.context.speed)

    def copy(self) -> Self:
        """Return an independent crowd in the same state, with no callbacks."""
        other = super().copy()
        other._markers = []
        return other

    def instances(self, which: Ids = None) -> list[Instance]:
        """Return new instances that are dressed, posed and placed as some members are."""
        members, made = self._members, {}
        places = members.places(which, repeats=True)
        for same, running in members.by_request(places):
            for index, place in zip(same.tolist(), places[same].tolist(), strict=True):
                outfit = members.table.outfits[members.outfit_numbers[place]]
                instance = made[index] = Instance(self.context, self.model)
                instance.dress(outfit.layers, running)
                for attachment, part in zip(instance.parts, outfit.parts, strict=True):
                    if link := self._rows.links.get(part.path):
                        attachment.restore(snapshot.snapshot(link, int(link.places.searchsorted(place))))
                instance.position, instance.facing, instance.tilt, instance.scale = members.placements[
                    place
                ].item()
        return [made[index] for index in range(len(places))]

    def _play(self, request: PlayRequest, which: Ids, layers: LayerChoices | None, *options: Any) -> None:
        """Start a request, with the `options` of `make_options`. Most requests look at no outfit."""
        members, running = self._members, request.after(None)
        places = members.places(which)
        events: Iterable[Event] = ()
        chosen = None if layers is None else resolve_choices(self.context.settings, layers, len(places))
        with self._memory_to("start a clip on"):
            checked = make_options(self.context.settings, len(places), request, *options)
            if chosen is None and (request.track or members.are_dressed_for(places, running)):
                number = members.request_number(running)
                requests.start(self._rows.of(places), request, checked, np.zeros(len(places), bool))
                if not request.track:
                    members.request_numbers[EVERY_ROW if which is None else places] = number
                self._rows.dirty = True
            else:
                with self._all_or_nothing("start a clip on") as undo:
                    events = self._apply(undo, places, chosen, request, checked)
        if (steering := self._rows.top.steering) is not None:
            steered = places[steering["is_steered"][places]]
            self._steer(steered, self._directions(steered))
        self._outbox.announce(events)

    def _selected(self, which: Ids) -> tuple[Array | slice, int]:
        """Return the rows of some members, as a slice if they are everyone, and their number."""
        if which is None:
            return EVERY_ROW, len(self)
        places = self._members.places(which)
        return places, len(places)

    def _directions(self, places: Array) -> Array:
        return locomotion.directions(self._rows.top, places, self.context.settings)

    def _steer(self, places: Array, steering: Array) -> None:
        with self._memory_to("steer"):
            locomotion.steer(self._rows.top, places, steering, self.context.settings)
            locomotion.turn(self._rows.top, places, 0.0, self._members.placements, self.context.settings)
        self._place(places)

    def _tell(self, marker: Marker, ids: Array, removals: int) -> None:
        """Call a marker with those who passed it, less any whom an earlier callback has removed."""
        if removals != self._members.removals:
            ids = ids[self._rows.top.find(ids).wearers]
        if len(ids):
            marker(ids)
