"""Makes the frames of one crowd or fleet, in memory that it keeps from one to the next."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sprue.animation.mixer import Mixer
from sprue.animation.visibility import visible_groups
from sprue.core import limits
from sprue.core.arrays import Array, Floats, Ints, aligned, alike, any_true, frozen
from sprue.kernels.frame import CULLED, LEVELS, Entries, allowed_errors, list_entries
from sprue.kernels.palettes import Writing, write_palettes
from sprue.model import MorphSlot
from sprue.outfit.batch_morphs import WeightPlan, plan_weights
from sprue.outfit.compose import LinkPath
from sprue.runtime.frame import Draw, Frame
from sprue.runtime.frustum import Frustum
from sprue.runtime.morphs import morph_weights
from sprue.runtime.request import PartRows
from sprue.runtime.wardrobe import Wardrobe

_NO_ERRORS, _NO_MASKS = np.zeros(0, np.float32), np.zeros(0, np.uint64)


class Cast(NamedTuple):
    """Some k wearers whose top models are the rows of one mixer."""

    ids: Array
    """(k,): the id that each has in a frame."""
    lists: Ints
    """(k,): the number of each one's list in the wardrobe, or -1 for a row that is not drawn."""
    links: Mapping[LinkPath, tuple[Mixer, Ints]]
    """The mixer of each link that has one, with the wearer of each of its rows, rising."""
    roots: Floats
    """(k, 16): where each one's root is."""
    is_culled: bool = True
    """False if their joints follow another model's, and so may be anywhere."""
    led: Callable[[Array], Mapping[str, Any]] | None = None
    """Returns the morph weights that some of them take from their hosts."""


class Jobs(NamedTuple):
    """The palettes that one mixer gives, as `write_palettes` takes them."""

    mixer: Mixer
    jobs: Ints


class Plan(NamedTuple):
    """A frame whose palettes are still to be written."""

    jobs: list[Jobs]
    palette_count: int
    draws: list[Draw]
    ids: Array


class Framer:
    """Sorts wearers into the draws of a wardrobe, and answers for those draws until the next frame."""

    def __init__(self, wardrobe: Wardrobe) -> None:
        self.wardrobe = wardrobe
        self._draws: dict[int, Draw | None] = {}
        self._slots: dict[int, list[MorphSlot]] = {}
        self._plans: dict[tuple[int, int], WeightPlan] = {}
        self._casts: Sequence[Cast] = ()
        self._entries, self._palettes = _empty_entries(np.zeros(1, np.int64), 0), aligned(0)
        self._tints: Floats | None = None

    def plan(self, casts: Sequence[Cast], frustum: Frustum | None) -> Plan:
        """Decide who is seen, and how finely, and where each palette goes."""
        allowed = self._allowed(casts, frustum) if frustum else [_NO_ERRORS] * len(casts)
        passes, first = [], 0
        for cast, errors in zip(casts, allowed, strict=True):
            for path, (mixer, places) in cast.links.items():
                if (source := self.wardrobe.sources.get(path)) is not None:
                    is_switched = source in self.wardrobe.switched
                    masks = visible_groups(mixer, np.arange(len(places))) if is_switched else _NO_MASKS
                    passes.append((mixer, (source, places, masks, (first, cast.ids, cast.lists, errors))))
            first += len(cast.ids)

        lists = self.wardrobe.lists
        if len(self._entries.ends) != len(lists.errors):
            self._entries = _with_room(self._entries, len(lists.errors))
        while True:
            entries, jobs = self._entries, []
            entries.ends[:], entries.totals[:] = entries.edges[:-1], 0
            for mixer, arguments in passes:
                start = entries.totals[0]
                list_entries(*arguments, lists[:], entries[:])
                jobs.append(Jobs(mixer, entries.jobs[start : entries.totals[0]]))
            limits.FRAME_PALETTES.check(entries.totals[1], "a frame")
            if entries.totals[0] <= len(entries.jobs) and not any_true(entries.ends > entries.edges[1:]):
                break
            self._entries = _with_room(entries, len(lists.errors))
        self._casts, self._tints = casts, None
        used = np.flatnonzero(entries.ends > entries.edges[:-1]).tolist()
        draws = [draw for slot in used if (draw := self._draw(slot))]
        return Plan(jobs, int(entries.totals[1]), draws, _seen(casts, allowed))

    def frame(self, plan: Plan, unposed: Collection[Mixer] = (), threads: int = 1) -> Frame[Floats]:
        """Write the palettes of a plan. All its mixers have been posed, but for the `unposed` ones."""
        size = plan.palette_count * 12
        if not size <= len(self._palettes) <= 4 * size + 4096:
            self._palettes = aligned(size + size // 8)
        for mixer, jobs in plan.jobs:
            writing = Writing(jobs, *self.wardrobe.blocks.packed, self._palettes)
            if mixer in unposed:
                mixer.pose_into(writing, threads)
            else:
                write_palettes(mixer.matrices, writing[:])
        return Frame(
            frozen(self._palettes[:size].reshape(-1, 3, 4), np.float32),
            plan.draws,
            plan.ids,
            plan.palette_count,
        )

    def ids(self, slot: int) -> Array:
        """Return `Draw.ids`."""
        return frozen(self._entries.ids[self._span(slot)], np.int64)

    def palette_starts(self, slot: int) -> Ints:
        """Return `Draw.palette_starts`."""
        return frozen(self._entries.palette_starts[self._span(slot)], np.int32)

    def tints(self, slot: int) -> Floats | None:
        """Return `Draw.tints`, or `None` if nobody has been given any."""
        tops = [cast.links[()][0] for cast in self._casts]
        if not any(top.appearance for top in tops):
            return None
        if self._tints is None:
            self._tints = np.concatenate([top.tints(np.arange(len(top.rows))) for top in tops]).astype(
                np.float32
            )
        return self._tints.take(self._entries.wearers[self._span(slot)], 0)

    def morph_weights(self, slot: int) -> Floats:
        """Return `Draw.morph_weights`."""
        span, firsts = self._span(slot), np.cumsum([0, *(len(cast.ids) for cast in self._casts)])
        wearers, wearings = self._entries.wearers[span], self._entries.wearings[span]
        weights = np.empty((len(wearers), len(self._slots[slot])), np.float32)
        owners = firsts.searchsorted(wearers, "right") - 1 if len(self._casts) > 1 else 0
        for same, kind in alike(wearings * np.int64(len(self._casts)) + owners):
            wearing, number = divmod(kind, len(self._casts))
            weights[same] = self._weights(slot, wearing, self._casts[number], wearers[same] - firsts[number])
        return weights

    def _weights(self, slot: int, wearing: int, cast: Cast, wearers: Array) -> Array:
        *_, outfit, part = self.wardrobe.wearings[wearing]
        if (slot, wearing) not in self._plans:
            plan = plan_weights(outfit, [outfit.morph_sources[part][each] for each in self._slots[slot]])
            playing = tuple(each for each in plan.driven if outfit.parts[each[0]].model.clips)
            self._plans[slot, wearing] = plan._replace(driven=playing)
        plan = self._plans[slot, wearing]
        parts = [PartRows(cast.links[()][0], wearers)] * len(outfit.parts)
        for number, _ in plan.driven:
            mixer, places = cast.links[outfit.parts[number].path]
            parts[number] = PartRows(mixer, places.searchsorted(wearers) if number else wearers)
        return morph_weights(plan, parts, cast.led(wearers) if cast.led else {})

    def _span(self, slot: int) -> slice:
        return slice(self._entries.edges[slot], self._entries.ends[slot])

    def _allowed(self, casts: Sequence[Cast], frustum: Frustum) -> list[Floats]:
        mixers = [mixer for cast in casts for mixer, _ in cast.links.values()]
        clips = frozenset(
            (mixer.rig, len(mixer.rig.clips.ready)) for mixer in mixers if mixer.rig.clips.ready
        )
        heaviest = max((mixer.appearance.heaviest for mixer in mixers if mixer.appearance), default=0.0)
        self.wardrobe.measure(clips, heaviest, levels=frustum.tolerance > 0)
        lists, found = self.wardrobe.lists[:], [np.empty(len(cast.ids), np.float32) for cast in casts]
        for cast, out in zip(casts, found, strict=True):
            planes = frustum.planes if cast.is_culled else frustum.planes[:0]
            allowed_errors(cast.roots, cast.lists, lists, planes, frustum.depth, out)
        return found

    def _draw(self, slot: int) -> Draw | None:
        """Return the draw of a slot, or `None` if its level has no face of that material left."""
        if slot not in self._draws:
            (number, level), wardrobe = divmod(slot, LEVELS), self.wardrobe
            mesh = wardrobe.meshes[number]
            geometry = mesh.geometry(level, wardrobe.options.atlas) if level else wardrobe.geometries[number]
            self._slots[slot] = wardrobe.morph_slots(number, geometry) if geometry else []
            self._draws[slot] = (
                Draw(geometry, mesh.places, mesh.is_mirrored, level, slot, self) if geometry else None
            )
        return self._draws[slot]


def _empty_entries(edges: Array, jobs: int) -> Entries:
    counters = edges, edges[:-1].copy(), np.zeros(2, np.int64)
    return Entries(
        *counters,
        np.zeros((jobs, 3), np.int32),
        np.zeros(edges[-1], np.int64),
        *np.zeros((3, edges[-1]), np.int32),
    )


def _with_room(entries: Entries, slots: int) -> Entries:
    """Return entries for so many slots, with room for more than some others have counted."""
    counts = np.pad(entries.ends - entries.edges[:-1], (0, slots - len(entries.ends)))
    return _empty_entries(np.append(0, np.cumsum(counts + counts // 4 + 32)), entries.totals[0] * 5 // 4 + 32)


def _seen(casts: Sequence[Cast], allowed: list[Floats]) -> Array:
    """Return the ids of those who are in view, each once."""
    seen = [
        cast.ids[errors != CULLED if len(errors) else cast.lists >= 0]
        for cast, errors in zip(casts, allowed, strict=True)
    ]
    return (
        seen[0] if len(seen) == 1 else np.flatnonzero(np.bincount(np.concatenate([np.zeros(0, int), *seen])))
    )
