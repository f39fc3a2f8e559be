"""Who is in a crowd, where they stand, what they wear, and what there is to draw of them."""

import copy
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation import visibility
from sprue.assets.color import WHITE
from sprue.core import limits
from sprue.core.arguments import one_or_each, per_member, whole
from sprue.core.arrays import Array, Doubles, Floats, frozen
from sprue.core.errors import SprueError
from sprue.core.layers import LayerChoice, Layers, resolve_layers
from sprue.core.memory import memory_to
from sprue.core.wording import counted
from sprue.kernels.place import IDENTITY
from sprue.model import Model
from sprue.outfit.compose import Outfit
from sprue.runtime import request as requests
from sprue.runtime.context import Context
from sprue.runtime.events import Cancel, Event, Listener, Outbox
from sprue.runtime.group import Group
from sprue.runtime.link_rows import NOBODY, Change, CrowdRows, parts_only_in
from sprue.runtime.members import Look, MemberTable
from sprue.runtime.morphs import morph_named, morph_weights, plan_by_name, weight_label
from sprue.runtime.particles import ParticleEvent, differences, particle_names
from sprue.runtime.request import PartRows, PlayRequest

_MOST_THREADS = 256
_MEMORY_HINT = "the crowd is as it was; use fewer members or attachments"

Ids = ArrayLike | None
"""Ids, or one id; `None` is everyone. Arrays that go with it, and results, are in its order."""


class DressedCrowd:
    """The part of `Crowd` that has members, placements, outfits, morph weights, particles and groups."""

    def __init__(self, context: Context, model: Model, count: int, layers: LayerChoice | None = None) -> None:
        self.context = context
        self.model = model
        self._members, self._rows = MemberTable(), CrowdRows(context, model)
        self._threads, self._root_motion = 1, False
        self._groups: tuple[object, list[Group]] | None = None
        self._outbox = Outbox()
        self.add(count, layers)

    def __repr__(self) -> str:
        return f"<Crowd of {len(self)} {self.model.path}>"

    def __len__(self) -> int:
        return len(self._members.ids)

    @property
    def ids(self) -> Array:
        """(n,) int64: the members' ids, rising. An id is never used again."""
        return self._members.ids.copy()

    @property
    def joint_names(self) -> tuple[str, ...]:
        """The names of the joints, in the order of `matrices`. The first is the unnamed root."""
        return self.model.rig.names

    @property
    def matrices(self) -> Floats:
        """(n, J, 4, 4): each member's joints, placed. A read-only view, valid until `add` or `remove`."""
        self._ensure_posed()
        return frozen(self._rows.top.matrices, np.float32)

    @property
    def threads(self) -> int:
        """How many threads `update` uses; 1 at first."""
        return self._threads

    @threads.setter
    def threads(self, value: int) -> None:
        self._threads = whole(value, "threads", 1, _MOST_THREADS)

    def add(self, count: int = 1, layers: LayerChoice | None = None) -> Array:
        """Add members who wear `layers`, frozen at the first `Anim`, and return their ids."""
        count = whole(count, "the number of members", 0, 2**31 - 1)
        limits.CROWD_JOINTS.check((len(self) + count) * len(self.model.rig), self.model.path)
        look = self._look(() if layers is None else resolve_layers(self.context.settings, layers), None)
        with self._all_or_nothing(f"add {counted(count, 'member')} to") as undo:
            ids = self._members.add(count, look)
            events = self._dress([Change(ids, None, look.outfit)] if count else [], undo)
            if self._root_motion:
                self._rows.top.set_root_motion(np.arange(len(self) - count, len(self)), True)
        self._outbox.announce(events)
        return ids

    def remove(self, which: ArrayLike) -> None:
        """Remove members and their attachments. The others keep their ids and their playback."""
        if which is None:
            raise SprueError("`remove` needs ids", "to remove everyone, give `crowd.ids`")
        with self._all_or_nothing("remove members from") as undo:
            places = self._members.places(which)
            ids = self._members.ids[places]
            changes = [Change(ids[same], look.outfit, None) for same, look in self._members.by_look(places)]
            self._members.remove(places)
            events = self._dress(changes, undo)
        self._outbox.announce(events)

    def set_layers(self, layers: LayerChoice, *, which: Ids = None) -> None:
        """Replace all the layer values of some members. Clips go on, and new attachments join in step."""
        with self._all_or_nothing("dress") as undo:
            places = self._members.places(which)
            events = self._apply(undo, places, resolve_layers(self.context.settings, layers))
        self._outbox.announce(events)

    def place(
        self,
        position: ArrayLike | None = None,
        *,
        which: Ids = None,
        facing: ArrayLike | None = None,
        tilt: ArrayLike | None = None,
        scale: ArrayLike | None = None,
    ) -> None:
        """Set where some members stand, as an instance's attributes do. `None` keeps a value."""
        places = self._members.places(which)
        values = {
            "position": None if position is None else one_or_each(position, "position", len(places), (3,)),
            "facing": None if facing is None else one_or_each(facing, "facing", len(places)),
            "tilt": None if tilt is None else one_or_each(tilt, "tilt", len(places)),
            "scale": None if scale is None else one_or_each(scale, "scale", len(places), low=0),
        }
        for name, value in values.items():
            if value is not None:
                self._members.placements[name][places] = value
        self._place(places)

    def positions(self, which: Ids = None) -> Doubles:
        """Return (k, 3): where each member stands."""
        return np.asarray(self._members.placements["position"][self._members.places(which, repeats=True)])

    def facings(self, which: Ids = None) -> Doubles:
        """Return (k,): each member's turn about Y, in degrees."""
        return np.asarray(self._members.placements["facing"][self._members.places(which, repeats=True)])

    def show_group(self, group: int, visible: bool | None, *, which: Ids = None) -> None:
        """Force a visibility group on or off. `None` hands it back to its animation."""
        visibility.show_group(self._rows.top, self._members.places(which), group, visible)

    def choose_visibility(self, animation: int | None, *, which: Ids = None) -> None:
        """Follow the visibility animation of this number, on the clip's clock. `None` follows the clip's."""
        visibility.choose_animation(self._rows.top, self._members.places(which), animation)

    @property
    def morph_names(self) -> tuple[str, ...]:
        """The names of the model's morph targets and of those of all that some member wears, each once."""
        return tuple(
            dict.fromkeys(slot.name for link in self._rows.links.values() for slot in link.model.morphs)
        )

    def set_morph(self, name: str, weight: ArrayLike | None, *, which: Ids = None) -> None:
        """Set the weight of every morph target of this name on some members, as `Instance.set_morph` does."""
        name, places = self._morph_named(name), self._members.places(which)
        weights = None if weight is None else per_member(weight, weight_label(name), len(places))
        with self._memory_to("set a morph target of"):
            self._rows.top.edit_appearance().set_morph(places, name, weights)

    def morph_weight(self, name: str, which: Ids = None) -> Doubles:
        """Return (k,): the weight that a morph target has now; 0 where it is neither worn nor set."""
        name, places = self._morph_named(name), self._members.places(which, repeats=True)
        weights = np.empty(len(places))
        for same, outfit in self._members.by_outfit(places):
            parts = self._rows.of_outfit(outfit, self._members.ids[places[same]])
            weights[same] = morph_weights(plan_by_name(outfit, [name]), parts)[:, 0]
        return weights

    def set_tint(self, colour: ArrayLike | None, *, which: Ids = None) -> None:
        """Tint some members and all that they wear, in sRGB from 0 to 1. Their groups stay as they are."""
        places = self._members.places(which)
        tints = per_member(WHITE if colour is None else colour, "the tint", len(places), (3,), 0, 1)
        with self._memory_to("tint"):
            self._rows.top.edit_appearance().set_tint(places, tints)

    def tints(self, which: Ids = None) -> Doubles:
        """Return (k, 3): the sRGB tint of each member; white at first."""
        return self._rows.top.tints(self._members.places(which, repeats=True))

    def on_particles(self, callback: Callable[[ParticleEvent, str, Array], Any]) -> Cancel:
        """Call back with "created" or "removed", a particle system's path and ids, as particles change."""
        wearing = [Change(group.ids, None, group.outfit) for group in self.groups]
        return self._outbox.listen(Listener(callback), _particle_events(wearing))

    def joint(self, name: str, which: Ids = None) -> Floats:
        """Return (k, 4, 4): a copy of one joint's matrix for each member."""
        places = self._members.places(which, repeats=True)
        return np.asarray(self.matrices[places, self.model.joint_named(name)])

    @property
    def groups(self) -> list[Group]:
        """A `Group` for each outfit that is worn, with its ids, batches and palettes."""
        if self._groups is None or self._groups[0] is not self.context.outfits.options:
            self._groups = (
                self.context.outfits.options,
                [group for _, group in self._split(self._members.places(None))],
            )
        return list(self._groups[1])

    def skin(self, which: Ids = None) -> Floats:
        """Return (k, V, 3): the posed vertices of members of one outfit, with its batches end to end."""
        groups = self._split(self._members.places(which, repeats=True))
        if len(groups) > 1:
            hint = "skin the `ids` of each of `crowd.groups` in turn"
            raise SprueError(f"these members of {self.model.path} wear {len(groups)} different outfits", hint)
        return groups[0][1].skin() if groups else np.zeros((0, 0, 3), np.float32)

    def bounds(self, which: Ids = None) -> Floats:
        """Return (k, 2, 3): for culling, a box around each member and all it wears, with no skinning."""
        places = self._members.places(which, repeats=True)
        boxes = np.empty((len(places), 2, 3), np.float32)
        for chosen, group in self._split(places):
            boxes[chosen] = group.bounds()
        return boxes

    def copy(self) -> Self:
        """Return an independent crowd in the same state, with no callbacks."""
        other = copy.copy(self)
        with self._memory_to("copy"):
            other._members, other._rows = self._members.copy(), self._rows.copy()
        other._groups, other._outbox = None, Outbox()
        return other

    def _morph_named(self, name: str) -> str:
        """Check a caller's name. One that has been set stays known when its garment is taken off."""
        appearance = self._rows.top.appearance
        return morph_named(name, self.model.path, self.morph_names + (appearance.names if appearance else ()))

    def _memory_to(self, verb: str) -> AbstractContextManager[None]:
        return memory_to(f"{verb} a crowd of {len(self):,} {self.model.path}", _MEMORY_HINT)

    @contextmanager
    def _all_or_nothing(self, verb: str) -> Iterator[ExitStack]:
        """Undo what a block has done to the members if it fails, and make the calls that it has stacked."""
        with self._memory_to(verb), ExitStack() as undo:
            undo.callback(self._members.checkpoint())
            yield undo
            undo.pop_all()

    def _apply(
        self,
        undo: ExitStack,
        places: Array,
        layers: Layers | None,
        request: PlayRequest | None = None,
        options: Array | None = None,
    ) -> list[Event]:
        """Dress some members, and start a request. Unless that is for track 0, new parts join the running."""
        is_main = request is not None and not request.track
        stale = (
            self._members.lacking(places, layers, request.after(None))
            if request and is_main
            else np.arange(len(places))
        )
        steps = [
            (
                stale[same],
                old,
                self._look(
                    old.layers if layers is None else layers,
                    request.after(old.request) if request else old.request,
                ),
            )
            for same, old in self._members.by_look(places[stale])
        ]
        ids, restart = self._members.ids[places], np.zeros(len(places), bool)
        moves = [(same, old.outfit, new) for same, old, new in steps if old.outfit.key != new.outfit.key]
        changes = [Change(ids[same], old, new.outfit) for same, old, new in moves]
        for same, old_look, new in steps if is_main else ():
            restart[same] = old_look.outfit.parts[0].layers != new.outfit.parts[0].layers
        self._members.assign([(places[same], new) for same, _, new in steps])
        events = []
        if changes:
            events = self._dress(changes, undo, ids)
            self._place(np.concatenate([places[same] for same, _, _ in moves]))
        if request and options is not None:
            requests.start(self._rows.of(places), request, options, restart)
        for same, old, new in moves:
            for part in parts_only_in(new.outfit, old):
                own, parent = (self._rows.links[path].find(ids[same]) for path in (part.path, part.path[:-1]))
                top = PartRows(self._rows.top, places[same])
                requests.start_new_part(part, own, parent, top, None if is_main else new.request)
        self._rows.dirty = True
        return events

    def _look(self, layers: Layers, running: PlayRequest | None) -> Look:
        return Look(layers, running, requests.outfit_for(self.context, self.model, layers, running))

    def _dress(self, changes: list[Change], undo: ExitStack, edited: Array = NOBODY) -> list[Event]:
        """Add and remove rows, and return the particle events. `undo` also resets the `edited` members."""
        undo.callback(self._rows.checkpoint(edited))
        self._rows.dress(changes)
        self._groups = None
        return list(_particle_events(changes))

    def _place(self, places: Array) -> None:
        self._rows.top.place(places, self._members.placements, self._members.links, IDENTITY)
        self._rows.dirty = True

    def _split(self, places: Array) -> list[tuple[Array, Group]]:
        return [
            (same, Group(self.context, outfit, self._members.ids[places[same]], self._posed_rows))
            for same, outfit in self._members.by_outfit(places)
        ]

    def _ensure_posed(self) -> None:
        if self._rows.dirty:
            self._rows.step(0.0, 0.0, self._threads)

    def _posed_rows(self, outfit: Outfit, ids: Array) -> list[PartRows]:
        self._ensure_posed()
        return self._rows.of_outfit(outfit, ids)


def _particle_events(changes: list[Change]) -> Iterator[Event]:
    for ids, old, new in changes:
        for event, name in differences(particle_names(old), particle_names(new)):
            yield event, name, frozen(ids.copy(), np.int64)
