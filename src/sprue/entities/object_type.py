"""An Object: Models joined at bones, with values of its own and the flags that combine its parts'."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from sprue.core import limits
from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.entities import aggregation
from sprue.entities.data import DataHolder, DataVariable, Variables, by_holder, mismatch
from sprue.entities.declarations import Node
from sprue.entities.faults import fault
from sprue.entities.lua.marshal import Function
from sprue.entities.lua.syntax import Key
from sprue.entities.model_type import ModelType, fit_over
from sprue.entities.values import Flag, Flagged, Random, alike

KEYS = ("forked_from", "parts", "data", "on_spawn")


class PartType(NamedTuple):
    """A Model in its place."""

    name: str
    model: ModelType
    at: str | None
    """`part.Bone`; or `part`, to share its skeleton; or `None`, for the origin."""
    source: Source

    @property
    def host(self) -> str | None:
        return self.at and self.at.partition(".")[0]

    @property
    def bone(self) -> str | None:
        return (self.at or "").partition(".")[2] or None


class ObjectType:
    """It never changes once it is made. One with errors in `faults` can be shown, but not spawned."""

    def __init__(self, name: str, source: Source, parts: Iterable[PartType]) -> None:
        """`read` makes one from a declaration."""
        self.name = name
        self.source = source
        self.parts = {part.name: part for part in parts}
        """In the order of the declaration."""
        self.top = next((name for name, part in self.parts.items() if part.at is None), None)
        """The part that carries the rest."""
        self.forked_from: str | None = None
        self.on_spawn: Function | None = None
        self.own: Variables = {}
        self.flags: dict[str, Flag] = {}
        """A plain value counts as Override."""
        self.variables: Variables = {}
        """What its Entities start with. A total of `Random` values is the range that it can take."""
        self.data = DataHolder(name, self.variables)
        self.drawn: list[str] = []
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

    @classmethod
    def read(cls, name: str, body: Node, model_of: Callable[[Node], ModelType | None]) -> "ObjectType":
        """`model_of` finds the Model that a part names, or reports why it cannot."""
        keys = body.record(*KEYS)
        made = cls(name, body.source, _parts(keys["parts"], model_of) if "parts" in keys else [])
        made.forked_from = keys["forked_from"].text() if "forked_from" in keys else None
        made.on_spawn = keys["on_spawn"].expect(Function) if "on_spawn" in keys else None
        places = made._take_data(keys["data"]) if "data" in keys else {}
        made._collate(places)
        made.faults += body.faults
        return made

    @classmethod
    def around(cls, model: ModelType) -> "ObjectType":
        """A Model on its own. What it watches but does not hold is an integer, 0."""
        made = cls(
            model.name, model.source, [PartType(model.name.replace(".", "_"), model, None, model.source)]
        )
        made.own = {path: DataVariable(0, "preview") for path in model.watches if path not in model.variables}
        made.flags = dict.fromkeys(made.own, Flag.OVERRIDE)
        made._collate({})
        return made

    def collisions(self, model: ModelType) -> dict[str, list[str]]:
        """What a builder asks a flag for before it adds a part: each attribute, with those that hold it now.

        The Object's own plain value is among them, under the Object's name.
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
            kept[path] = next(share for share in shares if share.type is aggregation.common_type(shares))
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
            self._judge(path, flag)
            given = [own, *shares] if own else shares
            place = places.get(path, self.source)
            try:
                low = aggregation.settle(
                    path, flag, own and _end(own, "low"), [_end(s, "low") for s in shares]
                )
                high = aggregation.settle(
                    path, flag, own and _end(own, "high"), [_end(s, "high") for s in shares]
                )
            except SprueError as error:
                self.faults.append(fault("flag-unfit", place, error.message))
                continue
            if low != high:
                low = low._replace(value=Random(low.value, high.value))  # type: ignore[arg-type]
            self.variables[path] = low
            if any(isinstance(share.value, Random) for share in given):
                self.drawn.append(path)

    def _judge(self, path: str, flag: Flag | None) -> None:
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
    """What to say of an attribute that several parts have."""
    *most, last = map(repr, parts)
    return f"{path!r} is in parts {', '.join(most)} and {last}, and no flag says how to combine them"


def part_name_fault(name: object) -> str:
    """Why a part cannot have this name, or ""."""
    if not isinstance(name, str) or not name or not name.isprintable() or "." in name:
        return f"a part cannot be named {name!r}: its name must be text without a dot"
    return ""


def _end(variable: DataVariable, end: str) -> DataVariable:
    return (
        variable._replace(value=getattr(variable.value, end))
        if isinstance(variable.value, Random)
        else variable
    )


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
        if problem := part_name_fault(name):
            entry.report("bad-value", problem, 'give it name = "..."')
        elif name in named:
            message = f"a part is named {name!r} already, at {named[name].source}"
            entry.report("duplicate-name", message, 'give each its own name = "..."')
        else:
            named[name] = entry
            if "at" in keys and keys["at"].text():
                places[name] = keys["at"]
            if model:
                at = places.get(name)
                parts.append(PartType(name, model, at.value if at else None, (at or entry).source))
    _judge_places(places, named)
    return parts


def _judge_places(places: dict[str, Node], names: dict[str, Node]) -> None:
    """Every chain of hosts must end at a part that stands at the origin."""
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
