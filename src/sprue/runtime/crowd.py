"""Many live copies of one model, driven as arrays."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from sprue.core import limits
from sprue.core.arguments import number, per_member, whole
from sprue.core.arrays import Array, Doubles, Floats
from sprue.core.errors import SprueError
from sprue.core.layers import LayerChoice, resolve_layers
from sprue.model import Model
from sprue.runtime.attachment import animation_number, group_number
from sprue.runtime.autoplay import PHASE_BUCKETS, choose_default_animation, phase_for_instance
from sprue.runtime.company import Company, ParticleListener
from sprue.runtime.events import Cancel, Listener, subscribe
from sprue.runtime.group import Group
from sprue.runtime.markers import Marker, passed
from sprue.runtime.request import PlayRequest, make_request, pair_of

if TYPE_CHECKING:
    from sprue.runtime.context import Context

_MOST_THREADS = 256

Ids = ArrayLike | None
"""Ids, or one id; `None` is everyone. Arrays that go with it, and results, are in its order."""


class Crowd:
    """Each member has its own clip, time, speed, fade, placement and outfit. `Library.crowd` makes one.

    Members behave as instances do, without the movement overlay and the substitution hook. A call that
    raises a `SprueError` changes nothing.
    """

    def __init__(
        self, context: "Context", model: Model, count: int, layers: LayerChoice | None = None
    ) -> None:
        self.context = context
        self.model = model
        self._company = Company(context, model)
        self._roster, self._top = self._company.roster, self._company.sections.top
        self._markers: list[Marker] = []
        self.add(count, layers)

    def __repr__(self) -> str:
        return f"<Crowd of {len(self)} {self.model.path}>"

    def __len__(self) -> int:
        return len(self._roster.ids)

    @property
    def ids(self) -> Array:
        """(n,) int64, rising. An id is never used again."""
        return self._roster.ids.copy()

    @property
    def joint_names(self) -> tuple[str, ...]:
        """In the order of `matrices`. The first is the unnamed root."""
        return self.model.rig.names

    @property
    def matrices(self) -> Floats:
        """(n, J, 4, 4): each member's joints, placed. A view, valid until the next `add` or `remove`."""
        self._company.ensure_posed()
        return self._top.matrices.view()

    @property
    def threads(self) -> int:
        """How many threads `update` uses; 1 at first."""
        return self._company.threads

    @threads.setter
    def threads(self, value: int) -> None:
        self._company.threads = whole(value, "threads", 1, _MOST_THREADS)

    def add(self, count: int = 1, layers: LayerChoice | None = None) -> Array:
        """Add members, frozen at the first `Anim`, and return their ids."""
        count = whole(count, "the number of members", 0, 2**31 - 1)
        limits.CROWD_JOINTS.check((len(self) + count) * len(self.model.rig), self.model.path)
        return self._company.add(
            count, () if layers is None else resolve_layers(self.context.settings, layers)
        )

    def remove(self, which: ArrayLike) -> None:
        """Remove members. The others keep their ids and their playback."""
        if which is None:
            raise SprueError("`remove` needs ids", "to remove everyone, give `crowd.ids`")
        self._company.remove(self._roster.places(which))

    def play(
        self,
        state: str | int,
        action: str | int,
        *,
        which: Ids = None,
        layers: LayerChoice | None = None,
        phase: ArrayLike = 0.0,
        once: bool = False,
        freeze: bool = False,
        fade: float | None = None,
    ) -> bool:
        """As `Instance.play`. `phase` may have a value for each member."""
        pair = pair_of(self.context.settings, state, action)
        return self._request(
            make_request(self.context.settings, pair, fade, once, freeze), which, layers, phase
        )

    def play_clip(
        self,
        name: str,
        *,
        which: Ids = None,
        layers: LayerChoice | None = None,
        phase: ArrayLike = 0.0,
        once: bool = False,
        freeze: bool = False,
        fade: float | None = None,
    ) -> bool:
        """As `Instance.play_clip`."""
        name = self.model.clip_names[self.model.clip_named(name)]
        return self._request(
            make_request(self.context.settings, name, fade, once, freeze), which, layers, phase
        )

    def autoplay(self, *, which: Ids = None) -> str | None:
        """As `Instance.autoplay`, with each member's id for its index."""
        ids = self._roster.ids[self._roster.places(which)]
        name = choose_default_animation(self.model.clip_names, self.model.path)
        if name:
            duration = self.model.clips[self.model.clip_named(name)].duration
            phases = np.array([phase_for_instance(self.model.path, index) for index in range(PHASE_BUCKETS)])
            self.play_clip(name, which=ids)
            self.seek(phases[ids % PHASE_BUCKETS] * duration, which=ids)
        return name or None

    def set_layers(self, layers: LayerChoice, *, which: Ids = None) -> None:
        """As `Instance.set_layers`."""
        self._company.apply(self._roster.places(which), resolve_layers(self.context.settings, layers))

    def set_speed(self, speed: ArrayLike, *, which: Ids = None) -> None:
        """Multiply members' clocks, as `Instance.speed` does."""
        places = self._roster.places(which)
        self._top.state["speed"][places] = per_member(speed, "speed", len(places), low=0)

    def seek(self, seconds: ArrayLike, *, which: Ids = None) -> None:
        """As `Instance.seek`."""
        places = self._roster.places(which)
        self._company.seek(places, per_member(seconds, "the time", len(places), low=0))

    def place(
        self,
        position: ArrayLike | None = None,
        *,
        which: Ids = None,
        facing: ArrayLike | None = None,
        tilt: ArrayLike | None = None,
        scale: ArrayLike | None = None,
    ) -> None:
        """Set what an instance has as attributes: one value for all, or one each. `None` keeps a value."""
        places = self._roster.places(which)
        values = {
            "position": None if position is None else per_member(position, "position", len(places), (3,)),
            "facing": None if facing is None else per_member(facing, "facing", len(places)) % 360,
            "tilt": None if tilt is None else per_member(tilt, "tilt", len(places)) % 360,
            "scale": None if scale is None else per_member(scale, "scale", len(places), low=0),
        }
        for name, value in values.items():
            if value is not None:
                self._roster.members[name][places] = value
        self._company.place(places)

    def show_group(self, group: int, visible: bool | None, *, which: Ids = None) -> None:
        """As `Instance.show_group`."""
        self._top.force_group(self._roster.places(which), group_number(group), visible)

    def choose_visibility(self, animation: int | None, *, which: Ids = None) -> None:
        """As `Instance.choose_visibility`."""
        self._top.state["visibility"][self._roster.places(which)] = animation_number(self.model, animation)

    def update(self, seconds: float) -> None:
        """Let time pass and pose everyone. Then call back for the markers that were passed."""
        self._company.step(number(seconds, "the time step", 0) * self.context.speed)
        outbox = self._company.outbox
        if self._markers:
            ids, removals = self._roster.ids, self._roster.removals
            outbox.due += [
                (self._tell, (m, ids[rows], removals)) for m, rows in passed(self._markers, self._top)
            ]
        if outbox.due:
            outbox.deliver()

    def on(
        self,
        callback: Callable[[Array], Any],
        at: float,
        *,
        state: str | int | None = None,
        action: str | int | None = None,
        clip: str | None = None,
    ) -> Cancel:
        """As `Instance.on`. The callback gets the ids of all who passed the marker, once in an update."""
        return subscribe(
            self._markers, Marker(self.context.settings, self.model, callback, at, (state, action), clip)
        )

    def on_particles(self, callback: ParticleListener) -> Cancel:
        """As `Instance.on_particles`, with the event, the particle system's path, and the members' ids."""
        return self._company.listen(Listener(callback))

    def times(self, which: Ids = None) -> Doubles:
        """(k,): where in its clip each member is, in seconds."""
        return self._top.times(self._roster.places(which, repeats=True))

    def joint(self, name: str, which: Ids = None) -> Floats:
        """(k, 4, 4): one joint of each member. A copy."""
        places = self._roster.places(which, repeats=True)
        return np.asarray(self.matrices[places, self.model.joint_named(name)])

    @property
    def groups(self) -> list[Group]:
        """For each outfit that is worn: its ids, batches and palettes."""
        return self._company.groups()

    def skin(self, which: Ids = None) -> Floats:
        """(k, V, 3): the posed vertices of members who wear one outfit, with its batches end to end."""
        groups = self._company.split(self._roster.places(which, repeats=True))
        if len(groups) > 1:
            hint = "skin the `ids` of each of `crowd.groups` in turn"
            raise SprueError(f"these members of {self.model.path} wear {len(groups)} different outfits", hint)
        return groups[0][1].skin() if groups else np.zeros((0, 0, 3), np.float32)

    def bounds(self, which: Ids = None) -> Floats:
        """(k, 2, 3): for culling, a box around each member and all that it wears. It needs no skinning."""
        places = self._roster.places(which, repeats=True)
        boxes = np.empty((len(places), 2, 3), np.float32)
        for chosen, group in self._company.split(places):
            boxes[chosen] = group.bounds()
        return boxes

    def _tell(self, marker: Marker, ids: Array, removals: int) -> None:
        """An earlier callback may have removed some of those who passed the marker."""
        if removals != self._roster.removals:
            ids = ids[self._top.find(ids)[0]]
        if len(ids):
            marker(ids)

    def _request(self, cue: PlayRequest, which: Ids, layers: LayerChoice | None, phase: ArrayLike) -> bool:
        places = self._roster.places(which)
        chosen = None if layers is None else resolve_layers(self.context.settings, layers)
        self._company.apply(places, chosen, cue, per_member(phase, "phase", len(places), low=0, high=1))
        return cue.request(self.model) is not None
