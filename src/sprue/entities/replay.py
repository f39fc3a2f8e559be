"""Runs the `on_spawn` of restored parts again, for its watches. The save decides which parts there are."""

from collections.abc import Mapping

from sprue.core.errors import ContentError
from sprue.core.names import Names
from sprue.entities.entity import Entity
from sprue.entities.object_type import host_of
from sprue.entities.part import Part


class Replay:
    """Answers a script's `part`, `attach` and `detach` while an Entity is restored.

    A part that the script expects, and that was detached before the save, is attached until `start` ends.
    """

    def __init__(self, entity: Entity, spawned: Mapping[str, Part]) -> None:
        """`spawned` holds the parts that the Entity had before it was given the saved ones."""
        self._entity, self._spawned = entity, spawned
        self._waiting: dict[Part, None] = {}

    def start(self, added: list[Part]) -> list[str]:
        """Start the scripts of the parts that the restore has added, and describe each that failed."""
        entity, saved, failures = self._entity, set(self._entity.parts.values()), []
        entity.scripts.add_watches(added)
        entity.scripts.keeper, self._waiting = self, dict.fromkeys(added)
        for part in added:
            try:
                self._start(part)
            except ContentError as error:  # the part and its values matter more than the rest of its script
                failures.append(f"the on_spawn of part {part.name} now stops at {error.diagnostics[0]}")
        entity.scripts.keeper = entity
        entity.drop_parts([part for part in entity.parts.values() if part not in saved])
        return failures

    def part(self, name: str) -> Part:
        if isinstance(name, str) and name not in self._entity.parts and name in self._spawned:
            return self.attach(self._spawned[name].model.name, self._spawned[name].at, name=name, flags=None)
        return self._entity.part(name)

    def attach(
        self, model: str, at: str | None, *, name: str | None, flags: Mapping[str, str] | None
    ) -> Part:
        parts, name = self._entity.parts, model if name is None else name
        if isinstance(name, str) and name in parts:
            if parts[name].model.name == model:
                self._start(parts[name])
                return parts[name]
            name = Names(parts).claim(name)
        is_lost = isinstance(at, str) and host_of(at) not in parts
        return self._entity.attach(model, None if is_lost else at, name=name, flags=flags)

    def detach(self, name: str) -> None:
        """Do nothing: a part that is in the save stays, and any other goes when `start` ends."""

    def _start(self, part: Part) -> None:
        if part in self._waiting:
            del self._waiting[part]
            self._entity.scripts.run_on_spawn(part)
