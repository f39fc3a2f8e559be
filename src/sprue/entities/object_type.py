"""A Lua Object: Models joined at bones, its own values, and the flags that combine its parts' values."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from sprue.core import limits
from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.entities.aggregation import aggregate, common_type
from sprue.entities.data import DataHolder, DataVariable, Variables, by_holder, mismatch
from sprue.entities.declarations import Node
from sprue.entities.faults import fault
from sprue.entities.lua.marshal import Function
from sprue.entities.lua.syntax import Key
from sprue.entities.model_type import ModelType, fit_over
from sprue.entities.values import ZEROS, Flag, Flagged, Random, alike

KEYS = ("forked_from", "parts", "data", "on_spawn")


def host_of(at: str | None) -> str | None:
    """Return the name of the part in a place such as `hull.Bay1`, or `None` for the origin."""
    return at and at.partition(".")[0]


def bone_of(at: str | None) -> str | None:
    """Return the bone in a place such as `hull.Bay1`, or `None` if the place names none."""
    return (at or "").partition(".")[2] or None


class PartType(NamedTuple):
    """A part as an Object declares it: a named Model and its place."""

    name: str
    model: ModelType
    at: str | None
    """The place: `part.Bone`; or `part`, to share that part's skeleton; or `None`, for the origin."""
    source: Source

    @property
    def host(self) -> str | None:
        return host_of(self.at)

    @property
    def bone(self) -> str | None:
        return bone_of(self.at)


class ObjectType:
    """A declared Object, which never changes. One with errors in `faults` can be listed, but not spawned."""

    def __init__(self, name: str, source: Source, parts: Iterable[PartType]) -> None:
        self.name = name
        self.source = source
        self.parts = {part.name: part for part in parts}
        """The parts by name, in the order of the declaration."""
        self.top = next((name for name, part in self.parts.items() if part.at is None), None)
        """The name of the part that carries the rest."""
        self.forked_from: str | None = None
        self.on_spawn: Function | None = None
        self.own: Variables = {}
        self.flags: dict[str, Flag] = {}
        """The flag of each attribute in `data`. A plain value counts as Override."""
        self.variables: Variables = {}
        """The attributes that an Entity starts with. A total of `Random` values is their range."""
        self.data = DataHolder(name, self.variables)
        self.random_paths: list[str] = []
        """The attributes that depend on the seed."""
        self.conflicts: dict[str, list[str]] = {}
        """Each attribute that needs a flag, with the parts that have it."""
        self.faults: list[Diagnostic] = [found for part in self.parts.values() for found in part.model.faults]
        self.sharers: dict[str, list[PartType]] = {}
        """The parts that have each attribute."""
        for part in self.parts.values():
            for path in part.model.variables:
                self.sharers.setdefault(path, []).append(part)

    def __repr__(self) -> str:
        return f"<ObjectType {self.name}>"

    @property
    def models(self) -> list[ModelType]:
        """The Models of the parts, each once."""
        return list(dict.fromkeys(part.model for part in self.parts.values()))

    @classmethod
    def read(cls, name: str, body: Node, model_of: Callable[[Node], ModelType | None]) -> "ObjectType":
        """Read a declaration. `model_of` finds the Model that a part names, or reports why it cannot."""
        keys = body.record(*KEYS)
        made = cls(name, body.source, _parts(keys["parts"], model_of) if "parts" in keys else [])
        made.forked_from = keys["forked_from"].text() if "forked_from" in keys else None
        made.on_spawn = keys["on_spawn"].expect(Function) if "on_spawn" in keys else None
        places = made._take_data(keys["data"]) if "data" in keys else {}
        made._collate(places)
        made._check_paths(places)
        made.faults += body.faults
        return made

    @classmethod
    def around(cls, model: ModelType, watched: Mapping[str, type]) -> "ObjectType":
        """Return an Object whose only part is `model`. Each `watched` attribute that it lacks is zero."""
        made = cls(
            model.name, model.source, [PartType(model.name.replace(".", "_"), model, None, model.source)]
        )
        lacking = {path: kind for path, kind in watched.items() if path not in model.variables}
        made.own = {path: DataVariable(ZEROS[kind], "preview") for path, kind in lacking.items()}
        made.flags = dict.fromkeys(made.own, Flag.OVERRIDE)
        made._collate({})
        return made

    def collisions(self, model: ModelType) -> dict[str, list[str]]:
        """Return the attributes that would need a flag if `model` became a part, with who holds each now.

        The Object's own plain values are among them, under the Object's name.
        """
        plain = [path for path in self.own if self.flags[path] is Flag.OVERRIDE and path not in self.sharers]
        holders = {
            path: [p.name for p in parts] for path, parts in self.sharers.items() if path not in self.flags
        }
        holders |= {path: [self.name] for path in plain}
        return {path: holders[path] for path in model.variables if path in holders}

    def _shares(self, path: str) -> list[DataVariable]:
        return [part.model.variables[path] for part in self.sharers.get(path, ())]

    def _take_data(self, data: Node) -> dict[str, Source]:
        kept = {}
        for path in self.sharers:
            shares = self._shares(path)
            kept[path] = next(share for share in shares if share.type is common_type(shares))
        holders, leaves = by_holder(kept), data.leaves()
        for path, (written, node) in leaves.items():
            entry = written if isinstance(written, Flagged) else Flagged(Flag.OVERRIDE, written)
            value = None if entry.value is None else fit_over(path, entry.value, node, kept, holders)
            if value is not None:
                self.own[path] = DataVariable(value, f"Object {self.name}", node.source)
            if value is not None or entry.value is None or path in kept:
                self.flags[path] = entry.flag
        return {path: node.source for path, (_, node) in leaves.items()}

    def _collate(self, places: dict[str, Source]) -> None:
        for path in {**self.flags, **self.sharers}:
            flag, own, shares = self.flags.get(path), self.own.get(path), self._shares(path)
            self._check_shares(path, flag)
            given = [own, *shares] if own else shares
            place = places.get(path, self.source)
            try:
                low, high = (
                    aggregate(path, flag, own and _end(own, end), [_end(share, end) for share in shares])
                    for end in ("low", "high")
                )
            except SprueError as error:
                self.faults.append(fault("flag-unfit", place, error.message))
                continue
            if low != high:
                low = low._replace(value=Random(low.value, high.value))  # type: ignore[arg-type]
            self.variables[path] = low
            if any(isinstance(share.value, Random) for share in given):
                self.random_paths.append(path)

    def _check_paths(self, places: dict[str, Source]) -> None:
        """Report each attribute such as `pod.load`, which is read in place of the value of part `pod`."""
        for path, variable in self.variables.items():
            name, _, rest = path.partition(".")
            if name in self.parts and rest in self.parts[name].model.variables:
                message = f"{path!r} of {self.name} hides {rest!r} of part {name!r}, and does not change it"
                hint = "give the part a child Model with that value, or choose another name"
                source = places.get(path) or variable.source or self.source
                self.faults.append(fault("part-shadowed", source, message, hint))

    def _check_shares(self, path: str, flag: Flag | None) -> None:
        if path not in self.sharers:
            return
        first, *others = self.sharers[path]
        if others and flag is None:
            self.conflicts[path] = [part.name for part in (first, *others)]
            hint = f"add {path} = Sum(), Average() or Override() to the data of Object {self.name!r}"
            self.faults.append(
                fault("flag-needed", others[0].source, needs_flag(path, self.conflicts[path]), hint)
            )
        kept = first.model.variables[path]
        for part in others:
            share = part.model.variables[path]
            if not alike(share.type, kept.type):
                message = f"part {part.name!r} of {self.name}: {mismatch(path, share.type, kept)}"
                self.faults.append(fault("type-mismatch", share.source or part.source, message))


def needs_flag(path: str, parts: list[str]) -> str:
    """Return the message for an attribute that several parts have, and that has no flag."""
    *most, last = map(repr, parts)
    return f"{path!r} is in parts {', '.join(most)} and {last}, and no flag says how to combine them"


def check_part_name(name: object) -> None:
    """Raise a `SprueError` unless a part can have this name."""
    if not isinstance(name, str) or not name or not name.isprintable() or "." in name:
        raise SprueError(f"a part cannot be named {name!r}: its name must be text without a dot")


def _end(variable: DataVariable, end: str) -> DataVariable:
    is_random = isinstance(variable.value, Random)
    return variable._replace(value=getattr(variable.value, end)) if is_random else variable


def _parts(table: Node, model_of: Callable[[Node], ModelType | None]) -> list[PartType]:
    parts: list[PartType] = []
    named: dict[str, Node] = {}
    places: dict[str, Node] = {}
    entries = table.listed()
    for entry in entries if table.within(limits.ATTACHMENTS, len(entries)) else ():
        keys: dict[Key, Node] = {1: entry} if isinstance(entry.value, str) else entry.record(1, "name", "at")
        if 1 not in keys:
            entry.report(
                "bad-value", "a part starts with its Model's name", 'write { "pod", at = "hull.Bay1" }'
            )
            continue
        model, name = model_of(keys[1]), keys["name"].text() if "name" in keys else keys[1].text()
        if name is None:
            continue
        try:
            check_part_name(name)
        except SprueError as error:
            entry.report("bad-value", error.message, 'give it name = "..."')
            continue
        if name in named:
            message = f"a part is named {name!r} already, at {named[name].source}"
            entry.report("duplicate-name", message, 'give each its own name = "..."')
        else:
            named[name] = entry
            if "at" in keys and keys["at"].text():
                places[name] = keys["at"]
            if model:
                at = places.get(name)
                parts.append(PartType(name, model, at.value if at else None, (at or entry).source))
    _check_places(places, named)
    return parts


def _check_places(places: dict[str, Node], names: dict[str, Node]) -> None:
    """Report each chain of hosts that does not end at a part that stands at the origin."""
    hosts = {name: node.value.partition(".")[0] for name, node in places.items()}
    for name, node in places.items():
        chain = [name, hosts[name]]
        while (
            chain[-1] in hosts
            and chain[-1] not in chain[:-1]
            and len(chain) <= limits.ATTACHMENT_DEPTH.most + 1
        ):
            chain.append(hosts[chain[-1]])
        if hosts[name] not in names:
            hint = nearest_or_all(hosts[name], [other for other in names if other != name])
            node.report("unknown-part", f"no part is named {hosts[name]!r}", hint)
        elif node.value == f"{hosts[name]}.":
            node.report("bad-value", f"{node.value!r} names no bone", "write part.Bone")
        elif chain[-1] == name and name == min(chain):
            node.report("part-cycle", f"these parts hang from each other: {' -> '.join(chain)}")
        elif len(set(chain)) > limits.ATTACHMENT_DEPTH.most + 1:
            limit = limits.ATTACHMENT_DEPTH
            node.report("part-cycle", f"part {name!r} is past the limit of {limit.most} {limit.what}")
            return
