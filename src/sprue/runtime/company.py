"""The bookkeeping behind a `Crowd`. Its arguments are checked already, and members go by their places."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from sprue.core.arrays import Array, Doubles, frozen
from sprue.core.layers import Layers
from sprue.kernels.place import place
from sprue.model import Model
from sprue.outfit.compose import Outfit
from sprue.runtime.batch import PartRows
from sprue.runtime.events import Cancel, Event, Listener, Outbox
from sprue.runtime.group import Group
from sprue.runtime.members import Look, MemberTable
from sprue.runtime.particles import ParticleEvent, differences
from sprue.runtime.request import PlayRequest
from sprue.runtime.sections import Change, Sections, parts_only_in

if TYPE_CHECKING:
    from sprue.runtime.context import Context

ParticleListener = Callable[[ParticleEvent, str, Array], Any]


class Company:
    """Keeps a roster and its rows in step. Python runs for each outfit and link, never for each member."""

    def __init__(self, context: "Context", model: Model) -> None:
        self._context, self._model = context, model
        self.roster, self.sections = MemberTable(), Sections(context.tables, model)
        self.threads = 1
        self._stale = True
        self._groups: list[Group] | None = None
        self._atlas = context.atlas
        self.outbox = Outbox()

    def add(self, count: int, layers: Layers) -> Array:
        """Returns their ids."""
        look = self._look(layers, None)
        places = self.roster.add(count, look)
        ids = self.roster.ids[places]
        changes = [Change(ids, None, look.outfit)] if count else []
        self._dress(changes)
        self.outbox.announce(_particle_events(changes))
        return np.asarray(ids)

    def remove(self, places: Array) -> None:
        """With their attachments."""
        changes = [
            Change(self.roster.ids[places[same]], look.outfit, None)
            for same, look in self.roster.by_look(places)
        ]
        self.roster.remove(places)
        self._dress(changes)
        self.outbox.announce(_particle_events(changes))

    def apply(
        self,
        places: Array,
        layers: Layers | None,
        cue: PlayRequest | None = None,
        phases: Doubles | None = None,
    ) -> None:
        """Dress, and give the cue to every part; attachments start whenever their member does.

        With no cue, new parts join the last one in step.
        """
        steps = [
            (same, old, self._look(old.layers if layers is None else layers, cue or old.cue))
            for same, old in self.roster.by_look(places)
        ]
        ids, restart = self.roster.ids[places], np.zeros(len(places), bool)
        moves = [(same, old.outfit, new) for same, old, new in steps if old.outfit.key != new.outfit.key]
        changes = [Change(ids[same], old, new.outfit) for same, old, new in moves]
        for same, old_look, new in steps:
            restart[same] = old_look.outfit.parts[0].layers != new.outfit.parts[0].layers
        self.roster.assign([(places[same], new) for same, _, new in steps])
        if changes:
            self._dress(changes)
            self.place(np.concatenate([places[same] for same, _, _ in moves]))

        if cue and phases is not None:
            for section in self.sections.by_path.values():
                if request := cue.request(section.tables.model):
                    has, rows = section.find(ids)
                    if len(rows):
                        started = section.start(rows, request, phases[has], restart[has])
                        restart = started if section is self.sections.top else restart
        for same, old, new in moves:
            self._start_new_parts(places[same], old, new.outfit, None if cue else new.cue)
        self._stale = True
        self.outbox.announce(_particle_events(changes))

    def place(self, places: Array) -> None:
        """Work out the roots of some members again."""
        for same, look in self.roster.by_look(places):
            place(self.sections.top.state, self.roster.members, places[same], look.outfit.parts[0].matrix)
        self._stale = True

    def seek(self, places: Array, seconds: Doubles) -> None:
        """Attachments keep in step, at their own rates."""
        ids, top_rates = self.roster.ids[places], self.sections.top.authored_rates(places)
        for section in self.sections.by_path.values():
            has, rows = section.find(ids)
            section.seek(rows, seconds[has] * (section.authored_rates(rows) / top_rates[has]))
        self._stale = True

    def step(self, seconds: float | None) -> None:
        """Advance and pose."""
        self.sections.step(seconds, self.threads)
        self._stale = False

    def ensure_posed(self) -> None:
        """Pose again if anything has changed since the last time."""
        if self._stale:
            self.step(None)

    def groups(self) -> list[Group]:
        """Everyone, by outfit. The list is kept until members or their outfits change."""
        if self._groups is None or self._atlas is not self._context.atlas:
            self._groups = [group for _, group in self.split(self.roster.places(None))]
            self._atlas = self._context.atlas
        return list(self._groups)

    def split(self, places: Array) -> list[tuple[Array, Group]]:
        """Some members by outfit, each group with its indices into `places`."""
        wearers: dict[object, tuple[Outfit, list[Array]]] = {}
        for same, look in self.roster.by_look(places):
            wearers.setdefault(look.outfit.key, (look.outfit, []))[1].append(same)
        chosen = [(np.sort(np.concatenate(runs)), outfit) for outfit, runs in wearers.values()]
        return [
            (same, Group(self._context, outfit, self.roster.ids[places[same]], self._seats))
            for same, outfit in sorted(chosen, key=lambda item: int(item[0][0]))
        ]

    def listen(self, listener: Listener) -> Cancel:
        """Tell of particles, starting with those that are active."""
        wearing = [Change(group.ids, None, group.outfit) for group in self.groups()]
        return self.outbox.listen(listener, _particle_events(wearing))

    def _look(self, layers: Layers, cue: PlayRequest | None) -> Look:
        """Does everything that can fail, before anything has changed."""
        outfit = self._context.outfit(self._model, layers, cue and cue.pair)
        for part in outfit.parts:
            tables = self._context.tables(part.model)
            if cue and (request := cue.request(part.model)):
                tables.prepare(request[0])
        return Look(layers, cue and cue._replace(fade=0.0), outfit)

    def _dress(self, changes: list[Change]) -> None:
        self.sections.dress(changes)
        self._groups, self._stale = None, True

    def _start_new_parts(self, places: Array, old: Outfit, new: Outfit, running: PlayRequest | None) -> None:
        """New attachments snap fast-transition joints, and join the `running` cue."""
        ids = self.roster.ids[places]
        for part in parts_only_in(new, old):
            section, parent = self.sections.by_path[part.path], self.sections.by_path[part.path[:-1]]
            if running and (request := running.request(part.model)):
                section.join(section.find(ids)[1], request, self.sections.top, places)
            parent.snap(parent.find(ids)[1], part.link.bone if part.link else "")

    def _seats(self, outfit: Outfit, ids: Array) -> PartRows:
        self.ensure_posed()
        return self.sections.seats(outfit, ids)


def _particle_events(changes: list[Change]) -> Iterator[Event]:
    for ids, old, new in changes:
        for event, name in differences(_particles(old), _particles(new)):
            yield event, name, frozen(ids.copy(), np.int64)


def _particles(outfit: Outfit | None) -> dict[tuple[int, ...], str]:
    parts = outfit.parts if outfit else ()
    return {(*part.path, i): part.model.definition.links[i].child for part in parts for i in part.particles}
