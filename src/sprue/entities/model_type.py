"""A Lua Model: its meshes, data and behaviour, with what it inherits copied in."""

from collections.abc import Sized
from itertools import chain
from typing import NamedTuple, TypeVar

from sprue.core import limits
from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.errors import SprueError
from sprue.core.tree import beside
from sprue.entities.data import DataVariable, ModelData, Variables, by_holder, holders_of, mismatch
from sprue.entities.declarations import Node
from sprue.entities.lua.marshal import Constructed, Function, plain
from sprue.entities.lua.syntax import Key
from sprue.entities.values import (
    IDENTITY,
    ORIGIN,
    Flagged,
    Quaternion,
    Random,
    Value,
    Vector,
    a_type,
    as_typed,
    fitted,
    type_of,
    unit,
)
from sprue.model import Mount

T = TypeVar("T", float, Vector, Quaternion)

_FARTHEST = 1e9

KEYS = ("parent", "mesh", "collision", "mounts", "data", "functions", "watch", "on_spawn", "also_watch")


class MeshName(NamedTuple):
    """The resource path of a mesh, and where a Model names it."""

    path: str
    source: Source


class MountPoint(NamedTuple):
    """A bone that a Model adds, and where it is declared."""

    mount: Mount
    source: Source


class ModelType:
    """A declared Model, which never changes. One with errors in `faults` can be listed, but not spawned."""

    def __init__(self, name: str, body: Node, keys: dict[Key, Node], parent: "ModelType | None") -> None:
        self.name = name
        self.source = body.source
        self.parent = parent

        self.own_meshes = _meshes(keys["mesh"]) if "mesh" in keys else ()
        self.mesh_levels: list[tuple[MeshName, ...]] = parent.mesh_levels if parent else []
        """The variants of this Model and of each ancestor that has a `mesh`, nearest first."""
        if self.own_meshes:
            self.mesh_levels = [self.own_meshes, *self.mesh_levels]
        self.meshes = self.mesh_levels[0] if self.mesh_levels else ()
        """The variants in use. Further levels only give clips. A Model with none holds only data."""
        self.collision: MeshName | None = parent.collision if parent else None
        if "collision" in keys:
            self.collision = _mesh(keys["collision"])
        self.mounts: dict[str, MountPoint] = dict(parent.mounts) if parent else {}
        if "mounts" in keys:
            self.mounts |= {name: _mount(name, node) for name, node in keys["mounts"].named().items()}
        if not body.within(limits.MOUNTS, len(self.mounts)):
            self.mounts = {}

        self.variables: Variables = dict(parent.variables) if parent else {}
        if "data" in keys:
            self._override(keys["data"])
        self.data: ModelData = ModelData(name, self.variables, parent.data if parent else None)
        self.randoms = {path: v.value for path, v in self.variables.items() if isinstance(v.value, Random)}

        self.functions: dict[str, Function] = parent.functions if parent else {}
        self.functions = self.functions | _functions(_named(keys.get("functions")))
        replacing, added = _named(keys.get("watch")), _named(keys.get("also_watch"))
        self.watches: dict[str, tuple[Function, ...]] = dict(parent.watches) if parent else {}
        """The functions that follow each attribute, in the order in which they run."""
        self.watches |= {path: (function,) for path, function in _functions(replacing).items()}
        for path, function in _functions(added).items():
            self.watches[path] = (*self.watches.get(path, ()), function)
        self.own_watches = {path: node.source for path, node in (added | replacing).items()}
        """Where each watch that is not inherited is written."""
        self.on_spawn: Function | None = parent.on_spawn if parent else None
        if "on_spawn" in keys:
            self.on_spawn = keys["on_spawn"].expect(Function)

        self.faults: list[Diagnostic] = [*(parent.faults if parent else ()), *body.faults]
        """The faults of the Model and its ancestors. `Registry.meshes` finds those of its meshes."""

    def __repr__(self) -> str:
        return f"<ModelType {self.name}>"

    @property
    def size(self) -> int:
        """The number of entries in the Model's tables, inherited ones included."""
        tables: list[Sized] = [self.variables, self.functions, self.mounts, self.faults]
        return sum(len(table) for table in (*tables, *self.watches.values(), *self.mesh_levels))

    @property
    def scripts(self) -> list[Function]:
        """The Model's `on_spawn`, watches and functions, inherited ones included."""
        return [*filter(None, [self.on_spawn]), *chain(*self.watches.values()), *self.functions.values()]

    @property
    def models(self) -> list["ModelType"]:
        """This Model alone, to match `ObjectType.models`."""
        return [self]

    @property
    def ancestors(self) -> list["ModelType"]:
        """The Model's parent, that Model's parent, and so on."""
        line, model = [], self.parent
        while model:
            line.append(model)
            model = model.parent
        return line

    def inheritance(self, path: str) -> str:
        """Return whether an attribute is "own", "inherited" or "overridden"."""
        variable = self.data.variable(path)
        inherited = self.parent.variables.get(path) if self.parent else None
        return "own" if inherited is None else "inherited" if inherited is variable else "overridden"

    def _override(self, data: Node) -> None:
        holders = by_holder(self.variables)
        for path, (value, node) in data.leaves().items():
            if isinstance(value, Flagged):
                node.report("bad-value", f"{path!r}: only an Object takes {value.flag}", "give a plain value")
            elif (fit := fit_over(path, value, node, self.variables, holders)) is not None:
                self.variables[path] = DataVariable(fit, f"Model {self.name}", node.source)


def fit_over(
    path: str, value: Value | Random, node: Node, kept: Variables, holders: Variables
) -> Value | Random | None:
    """Return a value as the type of the variable that it overrides, or report why it does not fit."""
    above = next((holder for holder in holders_of(path) if holder in kept), None)
    if path in holders:
        message = f"{path!r} is a table at {holders[path].source}, so {a_type(type_of(value))} is not applied"
    elif above:
        message = (
            f"{above!r} is {a_type(kept[above].type)} at {kept[above].source}, so a table is not applied"
        )
    elif path not in kept:
        return value
    elif (fit := fitted(value, kept[path].type)) is not None:
        return fit
    else:
        message = mismatch(path, type_of(value), kept[path])
    node.report("type-mismatch", message, "keep the type, or use another name")
    return None


def _named(table: Node | None) -> dict[str, Node]:
    return table.named() if table else {}


def _functions(nodes: dict[str, Node]) -> dict[str, Function]:
    own = {name: node.expect(Function) for name, node in nodes.items()}
    return {name: function for name, function in own.items() if function}


def _meshes(node: Node) -> tuple[MeshName, ...]:
    variants = node.listed() if isinstance(node.value, dict) else [node]
    if not variants:
        node.report("bad-value", "`mesh` lists no variant", "name a mesh, or leave the key out")
    return tuple(filter(None, map(_mesh, variants)))


def _mesh(node: Node) -> MeshName | None:
    path = node.text()
    return MeshName(beside(node.source.file, path), node.source) if path else None


def _mount(name: str, node: Node) -> MountPoint:
    """Read a mount, which is a Vector or a table of `bone`, `position`, `rotation` and `scale`."""
    short = isinstance(node.value, Constructed)
    keys: dict[Key, Node] = (
        {"position": node} if short else node.record("bone", "position", "rotation", "scale")
    )
    position = _typed(keys.get("position"), ORIGIN)
    rotation = _typed(keys.get("rotation"), IDENTITY)
    scale = _typed(keys.get("scale"), 1.0)
    if max(map(abs, (*position, scale))) > _FARTHEST:
        node.report("bad-value", f"the position and scale of mount {name!r} must lie within {_FARTHEST:g}")
        position, scale = ORIGIN, 1.0
    if not any(rotation):
        keys["rotation"].report("bad-value", "a Quaternion of zeros is no rotation")
        rotation = IDENTITY
    bone = keys["bone"].text() if "bone" in keys else None
    return MountPoint(Mount(name, bone or "", (*position, *unit(rotation), scale, scale, scale)), node.source)


def _typed(node: Node | None, default: T) -> T:
    if node is None:
        return default
    try:
        return as_typed(plain(node.value), type(default))
    except SprueError as error:
        node.report("bad-value", f"{node.label}: {error.message}", error.hint)
        return default
