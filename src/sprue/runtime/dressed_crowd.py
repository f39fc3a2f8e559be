"""Who is in a crowd, where they stand, what they wear, and what there is to draw of them."""

import copy
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache, partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation import visibility
from sprue.animation.mixer import EVERY_ROW
from sprue.assets.color import WHITE
from sprue.core import limits
from sprue.core.arguments import one_or_each, per_member, whole
from sprue.core.arrays import Array, Doubles, Floats, alike, frozen
from sprue.core.errors import SprueError
from sprue.core.layers import Chosen, LayerChoices, resolve_choices
from sprue.core.memory import memory_to
from sprue.core.wording import counted
from sprue.kernels.place import IDENTITY
from sprue.model import Model
from sprue.outfit.compose import Outfit, Part
from sprue.runtime import request as requests
from sprue.runtime.context import Context
from sprue.runtime.crowd_frames import CrowdFrames
from sprue.runtime.events import Cancel, Event, Listener, Outbox
from sprue.runtime.frame import Frame
from sprue.runtime.frustum import Frustum, frustum_of
from sprue.runtime.group import Geometries, Group
from sprue.runtime.group_rows import GroupRows
from sprue.runtime.link_rows import NOBODY, Change, CrowdRows
from sprue.runtime.members import MemberTable
from sprue.runtime.morphs import morph_named, morph_weights, plan_by_name, weight_label
from sprue.runtime.outfit_table import NO_OUTFIT, OutfitTable
from sprue.runtime.particles import ParticleEvent, differences, particle_names
from sprue.runtime.remote_pose import RemoteFrame, RemoteLink
from sprue.runtime.request import PartRows, PlayRequest

_MEMORY_HINT = "the crowd is as it was; use fewer members or attachments"

Ids = ArrayLike | None
"""Ids, or one id; `None` is everyone. Arrays that go with it, and results, are in its order."""


class DressedCrowd:
    """The part of `Crowd` that has members, placements, outfits, morph weights, particles and groups."""

    def __init__(
        self, context: Context, model: Model, count: int, layers: LayerChoices | None = None
    ) -> None:
        self.context = context
        self.model = model
        self._members, self._rows = MemberTable(OutfitTable(context, model)), CrowdRows(context, model)
        self._root_motion, self._frames = False, CrowdFrames(context)
        self._groups: list[Group] | None = None
        self._options, self._geometries = context.outfits.options, dict[object, Geometries]()
        """The options that `groups` were made with, and the geometry of each outfit among them."""
        self._morph_names: tuple[str, ...] | None = None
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
        return self._rows.view()

    @property
    def threads(self) -> int:
        """How many threads `update` uses; 1 at first."""
        return self._rows.threads

    @threads.setter
    def threads(self, value: int) -> None:
        self._rows.threads = whole(value, "threads", 1, limits.THREADS.most)

    def add(self, count: int = 1, layers: LayerChoices | None = None) -> Array:
        """Add members, frozen at the first `Anim`, and return their ids.

        Each value in `layers` may be an array with one for each member, or `layers` a list of mappings.
        """
        count = whole(count, "the number of members", 0, 2**31 - 1)
        limits.CROWD_JOINTS.check((len(self) + count) * len(self.model.rig), self.model.path)
        with self._all_or_nothing(f"add {counted(count, 'member')} to") as undo:
            ids = self._members.add(
                resolve_choices(self.context.settings, {} if layers is None else layers, count)
            )
            places = np.arange(len(self) - count, len(self))
            change = self._change(ids, np.full(count, NO_OUTFIT), self._members.outfit_numbers[places])
            self._dress(change, undo)
            if self._root_motion:
                self._rows.top.set_root_motion(places, True)
        self._outbox.announce(_particle_events(change))
        return ids

    def remove(self, which: ArrayLike) -> None:
        """Remove members and their attachments. The others keep their ids and their playback."""
        if which is None:
            raise SprueError("`remove` needs ids", "to remove everyone, give `crowd.ids`")
        with self._all_or_nothing("remove members from") as undo:
            members, places = self._members, self._members.places(which)
            change = self._change(
                members.ids[places], members.outfit_numbers[places], np.full(len(places), NO_OUTFIT)
            )
            members.remove(places)
            self._dress(change, undo)
        self._outbox.announce(_particle_events(change))

    def set_layers(self, layers: LayerChoices, *, which: Ids = None) -> None:
        """Replace all the layer values of some members. Clips go on, and new attachments join in step.

        `layers` may differ from member to member, as in `add`.
        """
        with self._all_or_nothing("dress") as undo:
            places = self._members.places(which)
            events = self._apply(undo, places, resolve_choices(self.context.settings, layers, len(places)))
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
                self._members.placements[name][EVERY_ROW if which is None else places] = value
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
        if self._morph_names is None:
            outfits = (outfit for _, outfit in self._members.by_number(self._members.places(None)))
            models = dict.fromkeys([self.model, *(part.model for outfit in outfits for part in outfit.parts)])
            self._morph_names = tuple(dict.fromkeys(slot.name for model in models for slot in model.morphs))
        return self._morph_names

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
            parts = self._rows_of(outfit, places[same]).unposed()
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
        wearing = self._change(self._members.ids, np.full(len(self), NO_OUTFIT), self._members.outfit_numbers)
        return self._outbox.listen(Listener(callback), _particle_events(wearing))

    def joint(self, name: str, which: Ids = None) -> Floats:
        """Return (k, 4, 4): a copy of one joint's matrix for each member."""
        places = self._members.places(which, repeats=True)
        return np.asarray(self.matrices[places, self.model.joint_named(name)])

    def frame(self, camera: Frustum | ArrayLike | None = None) -> Frame[Floats]:
        """Return all that an engine draws: everyone's palettes, and a draw for each distinct mesh.

        With a `camera`, which is a `Frustum` or its matrix, members who are out of view are left out, and the
        others get the levels of detail that suit their size on screen. The next call reuses the arrays.
        """
        frustum = frustum_of(camera)
        with self._memory_to("make a frame of"):
            plan = self._frames.plan(self._members, self._rows, frustum)
            return self._frames.framer.frame(plan, self._rows.pose_for_frame(), self._rows.threads)

    def remote_frame(self, camera: Frustum | ArrayLike | None) -> RemoteFrame:
        """Plan a `frame`, and leave its posing and its palettes to the caller, as `GpuCrowd` needs."""
        frustum = frustum_of(camera)
        with self._memory_to("make a frame of"):
            plan, seen = self._frames.plan(self._members, self._rows, frustum), None
            if len(plan.ids) < len(self):
                seen = np.zeros(len(self), bool)
                seen[self._members.ids.searchsorted(plan.ids)] = True
            jobs, none = dict(plan.jobs), np.zeros((0, 3), np.int32)
            links = [
                RemoteLink(path, link, seen, jobs.get(link, none)) for path, link in self._rows.links.items()
            ]
            return RemoteFrame(plan, self._frames.framer.wardrobe.blocks.packed, links)

    @property
    def groups(self) -> list[Group]:
        """A `Group` for each outfit that is worn, with its ids, batches and palettes."""
        if self._groups is None or self._options is not self.context.outfits.options:
            self._groups = [group for _, group in self._split(self._members.places(None))]
            self._geometries = {group.outfit.key: group.geometries for group in self._groups}
            self._options = self.context.outfits.options
        return list(self._groups)

    def skin(self, which: Ids = None) -> Floats:
        """Return (k, V, 3): the posed vertices of members of one outfit, with its batches end to end."""
        groups = (
            self.groups
            if which is None
            else [g for _, g in self._split(self._members.places(which, repeats=True))]
        )
        if len(groups) > 1:
            hint = "skin the `ids` of each of `crowd.groups` in turn"
            raise SprueError(f"these members of {self.model.path} wear {len(groups)} different outfits", hint)
        return groups[0].skin() if groups else np.zeros((0, 0, 3), np.float32)

    def bounds(self, which: Ids = None) -> Floats:
        """Return (k, 2, 3): for culling, a box around each member and all it wears, with no skinning."""
        places = self._members.places(which, repeats=True)
        boxes = np.empty((len(places), 2, 3), np.float32)
        everyone = (
            ((self._members.ids.searchsorted(g.ids), g) for g in self.groups) if which is None else None
        )
        for chosen, group in everyone or self._split(places):
            boxes[chosen] = group.bounds()
        return boxes

    def copy(self) -> Self:
        """Return an independent crowd in the same state, with no callbacks."""
        other = copy.copy(self)
        with self._memory_to("copy"):
            other._members, other._rows = self._members.copy(), self._rows.copy()
        other._groups, other._outbox, other._frames = None, Outbox(), CrowdFrames(self.context)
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
            self._members.drop_unworn()
            undo.pop_all()

    def _apply(
        self,
        undo: ExitStack,
        places: Array,
        chosen: Chosen | None,
        request: PlayRequest | None = None,
        options: Array | None = None,
    ) -> Iterator[Event]:
        """Dress some members, and start a request. Unless that is for track 0, new parts join the running."""
        members, is_main = self._members, request is not None and not request.track
        olds = members.outfit_numbers[places]
        if request and is_main:
            members.request_numbers[places] = members.request_number(request.after(None))
        members.dress(places, chosen)
        moves = members.outfit_numbers[places] != olds
        change = self._change(members.ids[places[moves]], olds[moves], members.outfit_numbers[places[moves]])
        joined = self._dress(change, undo, members.ids[places])
        self._place(places[moves])
        if request and options is not None:
            restart = np.zeros(len(places), bool)
            restart[moves] = is_main and _have_other_layers(change)
            requests.start(self._rows.of(places), request, options, restart)
        for part, ids in joined:
            wearers = members.ids.searchsorted(ids)
            for same, running in members.by_request(wearers):
                own, parent = (self._rows.links[path].find(ids[same]) for path in (part.path, part.path[:-1]))
                top = PartRows(self._rows.top, wearers[same])
                requests.start_new_part(part, own, parent, top, None if is_main else running)
        return _particle_events(change)

    def _change(self, ids: Array, olds: Array, news: Array) -> Change:
        return Change(ids, olds, news, self._members.table.outfits)

    def _dress(self, change: Change, undo: ExitStack, edited: Array = NOBODY) -> list[tuple[Part, Array]]:
        """Do `CrowdRows.dress`. `undo` takes that back, and also resets the `edited` members."""
        if not len(change.ids):
            return []
        undo.callback(self._rows.checkpoint(edited))
        self._groups = self._morph_names = None
        return self._rows.dress(change)

    def _place(self, places: Array) -> None:
        self._rows.top.place(places, self._members.placements, self._members.links, IDENTITY)
        self._rows.dirty = True

    def _rows_of(self, outfit: Outfit, places: Array) -> GroupRows:
        return GroupRows(self.context, self._members, self._rows, outfit, self._members.ids[places])

    def _split(self, places: Array) -> list[tuple[Array, Group]]:
        """Return a group for each outfit of some members, with its indices into `places`."""
        ids = self._members.ids[places]
        return [
            (same, Group(outfit, ids[same], self._rows_of(outfit, places[same]), self._geometry_of(outfit)))
            for same, outfit in self._members.by_outfit(places)
        ]

    def _geometry_of(self, outfit: Outfit) -> Geometries:
        """Return what keeps an outfit's geometry while it is worn, however many others the library builds."""
        kept = self._geometries.get(outfit.key) if self._options is self.context.outfits.options else None
        return kept or cache(partial(self.context.outfits.geometry, outfit))


def _steps(change: Change) -> Iterator[tuple[Array, Outfit | None, Outfit | None]]:
    """Yield the indices of the members who go from one outfit to one other, with both of those."""
    count = len(change.outfits) + 1
    for same, _ in alike(change.olds * np.int64(count) + change.news):
        old, new = (
            None if n == NO_OUTFIT else change.outfits[n]
            for n in (change.olds[same[0]], change.news[same[0]])
        )
        yield same, old, new


def _have_other_layers(change: Change) -> Array:
    """Return (k,) bool: whose top model sees other layer values than before."""
    differs = np.zeros(len(change.ids), bool)
    for same, old, new in _steps(change):
        differs[same] = not (old and new) or old.parts[0].layers != new.parts[0].layers
    return differs


def _particle_events(change: Change) -> Iterator[Event]:
    for same, old, new in _steps(change):
        for event, name in differences(particle_names(old), particle_names(new)):
            yield event, name, frozen(change.ids[same], np.int64)
