"""The live attributes of an Entity and of its parts, and how a change to one reaches totals and watches."""

from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any

import msgspec

from sprue.core.errors import ContentError, SprueError
from sprue.core.suggest import nearest_or_all
from sprue.entities.aggregation import aggregate
from sprue.entities.data import DataHolder, DataVariable, Variables, mismatch
from sprue.entities.faults import fault
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import needs_flag
from sprue.entities.values import Flag, alike
from sprue.entities.watches import Change, Watches, raise_all


class ClashError(ContentError):
    """A new part has attributes that need a flag, or that have another type in the Entity."""


class EntityData(DataHolder):
    """The attributes of an Entity: its own values, combined with its parts' as its flags say."""

    def __init__(self, name: str, values: Variables, own: Variables, flags: dict[str, Flag]) -> None:
        self.name = name
        self._variables = values
        self.own = own
        """The values that the Entity holds itself, and not in a part."""
        self.flags = flags
        self.watches = Watches()
        self._parts: Mapping[str, PartData] = {}

    @property
    def values(self) -> Variables:
        """Every attribute, with totals and overrides applied. Callers must not change it."""
        return self._variables

    def find(self, path: str) -> DataVariable | None:
        variable = self._variables.get(path)
        if variable is None:
            name, _, rest = path.partition(".")
            return self._parts[name].find(rest) if name in self._parts else None
        return variable

    def holders(self, path: str) -> list["PartData"]:
        """Return the parts that have an attribute."""
        return [part for part in self._parts.values() if path in part._variables]

    def is_total(self, path: str) -> bool:
        """Return whether an attribute is a Sum or an Average, and so cannot be assigned."""
        return self.flags.get(path, Flag.OVERRIDE) is not Flag.OVERRIDE

    def watchable(self, path: str) -> str:
        """Return `path`, or raise if it is not an attribute of the Entity itself."""
        if not isinstance(path, str) or path not in self._variables:
            self.variable(path)
            hint = f"watch {path.partition('.')[2]!r}, which follows it"
            raise SprueError(f"{path!r} is a part's value", hint)
        return path

    def recompute(self, paths: Iterable[str], without: Container["PartData"] = ()) -> list[Change]:
        """Aggregate some attributes again, leaving out the parts in `without`, and return the changes.

        If one of them fails, none changes. No watch runs.
        """
        computed = {path: self._aggregated(path, without) for path in paths}
        changes: list[Any] = []
        for path, variable in computed.items():
            before = self._variables.get(path)
            if variable is None:
                self._variables.pop(path, None)
                continue
            self._variables[path] = variable
            if before is None or before.value != variable.value:
                changes.append((path, variable.value))
        return changes

    def _holder(self, path: str) -> DataHolder | None:
        name, _, rest = path.partition(".")
        return super()._holder(path) or (self._parts[name]._holder(rest) if name in self._parts else None)

    def _aggregated(self, path: str, without: Container["PartData"]) -> DataVariable | None:
        flag, before = self.flags.get(path), self._variables.get(path)
        shares = [part._variables[path] for part in self.holders(path) if part not in without]
        if flag is None:
            return shares[0] if shares else None
        return aggregate(path, flag, self.own.get(path), shares, before.type if before else int)

    def _assign(self, table: Variables, path: str, variable: DataVariable) -> None:
        """Put a variable in the Entity's or a part's `own`, then update the total and run the watches."""
        before, table[path] = table.get(path), variable
        try:
            changes = self.recompute([path])
        except SprueError:
            assert before  # only a total can fail, and it is made of what was there
            table[path] = before
            raise
        raise_all(self.watches.notify(changes))

    def _store(self, path: str, variable: DataVariable) -> None:
        flag = self.flags.get(path)
        if path not in self._variables:
            name, _, rest = path.partition(".")
            self._parts[name]._store(rest, variable)
        elif flag is None:
            self.holders(path)[0]._store(path, variable)
        elif flag is Flag.OVERRIDE:
            self._assign(self.own, path, variable)
        else:
            example = "".join(f", as {part.name}.{path}" for part in self.holders(path)[:1])
            message = f"{path!r} is the {flag} of the parts of {self.name}, so it cannot be assigned"
            raise SprueError(message, f"set a part's value{example}")


class PartData(DataHolder):
    """The attributes of a part. One that it lacks, or that the Entity overrides, is the Entity's."""

    __slots__ = ("_declared", "detached", "entity")

    def __init__(self, entity: EntityData, name: str, variables: Variables) -> None:
        self.name = name
        self._variables = self._declared = variables  # shared with the Model until a value is set
        self.entity = entity
        self.detached = False

    @property
    def parent(self) -> DataHolder:
        return self.entity

    @property
    def path(self) -> str:
        return self.name

    @property
    def own(self) -> Variables:
        """The part's values before any override. Totals follow a new table only at `recompute`."""
        return self._variables

    @own.setter
    def own(self, variables: Variables) -> None:
        self._variables = variables

    def find(self, path: str) -> DataVariable | None:
        mine = self._variables.get(path)
        return self.entity.values.get(path) if mine is None or self._is_overridden(path, mine) else mine

    def __iter__(self) -> Iterator[str]:
        return iter({**self._variables, **self.entity.values})

    def _is_overridden(self, path: str, mine: DataVariable) -> bool:
        own = self.entity.own.get(path)
        return own is not None and self.entity.flags[path] is Flag.OVERRIDE and alike(own.type, mine.type)

    def _refuse_if_detached(self) -> None:
        if self.detached:
            raise SprueError(f"part {self.name!r} has been detached")

    def _store(self, path: str, variable: DataVariable) -> None:
        self._refuse_if_detached()
        mine = self._variables.get(path)
        if mine is None or self._is_overridden(path, mine):
            self.entity._store(path, variable)
        else:
            if self._variables is self._declared:
                self._variables = dict(self._variables)
            self.entity._assign(self._variables, path, variable)


def checked_flags(entity: EntityData, model: ModelType, name: str, flags: object) -> dict[str, Flag]:
    """Return the flags that were given with a new part, or raise if one is wrong or missing."""
    if not isinstance(flags, Mapping):
        raise SprueError(f"flags must map attributes to flags, not {flags!r}", 'for example {"mass": "Sum"}')
    known = {**model.variables, **entity.values}
    new = {path: Flag.named(flag) for path, flag in flags.items()}
    for path, flag in new.items():
        if path not in known:
            raise SprueError(f"there is no attribute {path!r} to flag", nearest_or_all(str(path), known))
        kept = entity.flags.get(path, Flag.OVERRIDE)
        if kept is not flag and kept is not Flag.OVERRIDE:
            message = f"{path!r} is flagged {kept} already, and flags persist"
            raise SprueError(message, "leave it out of flags=")
    _refuse_clashes(entity, model, name, new)
    return new


def _refuse_clashes(entity: EntityData, model: ModelType, name: str, new_flags: dict[str, Flag]) -> None:
    faults = []
    for path in (path for path in model.variables if path in entity.values):
        share, kept, holders = model.variables[path], entity.values[path], entity.holders(path)
        source = share.source or model.source
        if path not in entity.flags and path not in new_flags:
            hint = f'pass flags={{"{path}": "Sum"}}, or "Average" or "Override"'
            faults.append(fault("flag-needed", source, needs_flag(path, [holders[0].name, name]), hint))
        elif (holders or path in entity.own) and not alike(share.type, kept.type):
            faults.append(fault("type-mismatch", source, mismatch(path, share.type, kept)))
    if faults:
        raise ClashError(msgspec.structs.replace(found, severity="error") for found in faults)
