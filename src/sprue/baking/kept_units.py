"""The units of the last bake, and which of them still hold."""

import msgspec
from msgspec.structs import replace

from sprue.baking.sources import Sources
from sprue.baking.units import Task, Unit
from sprue.core.cache import Cache
from sprue.core.settings import Settings
from sprue.fo3d.layout import Layout
from sprue.pack.models import with_moved_lines
from sprue.pack.store import Store


class _Kept(msgspec.Struct, array_like=True):
    """A unit, with the state of each of its inputs and the layout of its texts when it was made."""

    unit: Unit
    states: list[str]
    layouts: dict[str, Layout]


class KeptUnits:
    """Keeps units in the disk cache. A stale one is kept too, since a rebake starts from it."""

    def __init__(self, sources: Sources, settings: Settings, store: Store) -> None:
        self._sources, self._store = sources, store
        self._cache = Cache(("bake", sources.tree.root, settings), _Kept, sources.state)

    def get(self, path: str) -> Unit | None:
        """Return a unit that still holds. If comments have moved its lines, so do the places in its pack."""
        entry = self._cache.get(path)
        if entry is None or self._changed(entry.value):
            return None
        unit, before = entry.value.unit, entry.value.layouts
        if not all(map(self._store.has, unit.packs)):
            return None
        if (now := self._layouts(unit)) != before:
            room = unit.room - sum(max(now[file].size - old.size, 0) for file, old in before.items())
            if room < 0:
                return None
            assert isinstance(unit.model, str)
            pack = self._store.read(unit.model)
            for file, old in before.items():
                if old.starts != now[file].starts or old.lines != now[file].lines:
                    pack = with_moved_lines(pack, path, file, old.moves_to(now[file]))
            unit = replace(unit, model=self._store.add(pack, ".pack"), room=room)
            self.put(path, unit)
        return unit

    def task(self, path: str) -> Task:
        """Return the task that bakes a description, starting from what its last bake left."""
        entry = self._cache.get(path)
        return Task([path], entry.value.unit.memo, self._changed(entry.value)) if entry else Task([path])

    def put(self, path: str, unit: Unit) -> None:
        """Keep a unit that was made from the sources as they are now."""
        self._cache.put(path, _Kept(unit, [*map(self._sources.state, unit.inputs)], self._layouts(unit)), [])

    def save(self) -> None:
        """Write the cache, once it is known that no source file was saved during the bake."""
        self._cache.save()
        self._sources.save()

    def _changed(self, kept: _Kept) -> set[str]:
        state = self._sources.state
        return {path for path, was in zip(kept.unit.inputs, kept.states, strict=True) if state(path) != was}

    def _layouts(self, unit: Unit) -> dict[str, Layout]:
        return {path: layout for path in unit.texts if (layout := self._sources.layout(path))}
