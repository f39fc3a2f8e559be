"""The data tree: holders of typed variables, reached by paths such as `engine.thrust`.

A holder keeps its whole subtree in one table, with what it inherits already in it, so a read is one lookup.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sprue.core.diagnostics import Source
from sprue.core.errors import SprueError, UsageError
from sprue.core.suggest import nearest_or_all
from sprue.entities.values import Random, Value, a_type, as_value, fitted, parse, type_of


class DataVariable(NamedTuple):
    """An attribute's value, whose type never changes, and where the value came from."""

    value: Value | Random
    """A `Random` only in a Model or an Object. An Entity holds the value that its seed gave."""
    origin: str
    """Who gave the value, such as "Model turret", "Object freighter" or "assigned"."""
    source: Source | None = None
    """Where the attribute is declared."""

    @property
    def type(self) -> type:
        return type_of(self.value)


Variables = dict[str, DataVariable]


class TypeMismatchError(SprueError):
    """An attribute was given a value of another type."""


class DataHolder:
    """A node of the data tree. Those of Models and Objects are read-only; Entities and parts can be set."""

    __slots__ = ("_variables", "name")

    def __init__(self, name: str, variables: Variables) -> None:
        self.name = name
        self._variables = variables

    @property
    def root(self) -> "DataHolder":
        """The Entity, part, Model or Object whose data this holder is, or is a table of."""
        return self

    @property
    def parent(self) -> "DataHolder | None":
        """The holder above: a table's holder, a part's Entity or a Model's parent. Otherwise `None`."""
        return None

    @property
    def path(self) -> str:
        """The path to this holder from its Entity, Model or Object, which themselves have the path ""."""
        return ""

    @property
    def children(self) -> dict[str, "DataHolder"]:
        """The tables directly below this holder, sorted by name."""
        names = {path.partition(".")[0] for path in self if "." in path}
        return {name: self._branch(name) for name in sorted(names)}

    @property
    def variables(self) -> Variables:
        """The variables directly below this holder, sorted by name."""
        return {name: self.variable(name) for name in sorted(self) if "." not in name}

    def get(self, path: str) -> Any:
        """Return the value at `path`, or a `DataHolder` if the path names a table.

        Raises `SprueError` if nothing is there.
        """
        variable = self.find(path) if isinstance(path, str) else None
        if variable:
            return variable.value
        holder = self._holder(path) if isinstance(path, str) else None
        if holder is None:
            raise self._missing(path)
        return holder

    def set(self, path: str, value: Any) -> None:
        """Give the attribute at `path` a new value of the same type. An integer may stand for a float.

        Raises `SprueError` if there is no such attribute, if it is a total, if the value has another type, or
        if a watch fails. After a failed watch the value stays set.
        """
        variable = self.variable(path)
        try:
            given = as_value(value)
        except SprueError as error:
            raise SprueError(f"cannot set {path!r} of {self.name}: {error.message}", error.hint) from error
        fit = fitted(given, variable.type)
        if fit is None:
            raise TypeMismatchError(mismatch(path, type(given), variable))
        self._store(path, DataVariable(fit, "assigned", variable.source))

    def set_text(self, path: str, text: str) -> None:
        """Set an attribute from text as a person types it: `3`, `0.5`, `1,2,3`, or base64 for a Blob."""
        kind = self.variable(path).type
        try:
            value = parse(text, kind)
        except SprueError as error:
            raise UsageError(f"cannot set {path!r} of {self.name}: {error.message}", error.hint) from error
        self.set(path, value)

    def variable(self, path: str) -> DataVariable:
        """Return the variable at `path`, with its type and origin. Raises `SprueError` if there is none."""
        variable = self.find(path) if isinstance(path, str) else None
        if variable is None:
            raise self._missing(path)
        return variable

    def find(self, path: str) -> DataVariable | None:
        """Return the variable at `path`, or `None`."""
        return self._variables.get(path)

    def items(self) -> list[tuple[str, Any]]:
        """Return the path and the value of every variable below this holder."""
        return [(path, self.get(path)) for path in self]

    __getitem__ = get
    __setitem__ = set

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and (self.find(path) or self._holder(path)) is not None

    def _holder(self, path: str) -> "DataHolder | None":
        return self._branch(path) if any(known.startswith(f"{path}.") for known in self) else None

    def _branch(self, path: str) -> "DataHolder":
        return _Branch(self, path)

    def _store(self, path: str, variable: DataVariable) -> None:
        raise SprueError(f"the data of {self.name} cannot be set", "set it on an Entity or one of its parts")

    def _missing(self, path: str) -> SprueError:
        if path in self:
            return SprueError(f"{path!r} of {self.name} holds other values", f"name one, as {path}.NAME")
        return SprueError(f"{self.name} has no attribute {path!r}", nearest_or_all(str(path), self))


class ModelData(DataHolder):
    """The data of a Model, with what it inherits."""

    __slots__ = ("_parent",)

    def __init__(self, name: str, variables: Variables, parent: "ModelData | None") -> None:
        super().__init__(name, variables)
        self._parent = parent

    @property
    def parent(self) -> DataHolder | None:
        return self._parent


class _Branch(DataHolder):
    """A live view of the variables below a path."""

    __slots__ = ("_prefix", "_root")

    def __init__(self, root: DataHolder, path: str) -> None:
        super().__init__(f"{root.name}.{path}", {})
        self._root, self._prefix = root, f"{path}."

    @property
    def root(self) -> DataHolder:
        return self._root

    @property
    def parent(self) -> DataHolder:
        above = self._prefix[:-1].rpartition(".")[0]
        return _Branch(self._root, above) if above else self._root

    @property
    def path(self) -> str:
        return ".".join(filter(None, (self._root.path, self._prefix[:-1])))

    def find(self, path: str) -> DataVariable | None:
        return self._root.find(self._prefix + path)

    def __iter__(self) -> Iterator[str]:
        return (path.removeprefix(self._prefix) for path in self._root if path.startswith(self._prefix))

    def _branch(self, path: str) -> DataHolder:
        return _Branch(self._root, self._prefix + path)

    def _store(self, path: str, variable: DataVariable) -> None:
        self._root._store(self._prefix + path, variable)


def mismatch(path: str, given: type, kept: DataVariable) -> str:
    """Return the message for a value that is not applied because its type differs from that of `kept`."""
    place = f" at {kept.source}" if kept.source else ""
    return f"{path!r} is {a_type(kept.type)}{place}, so {a_type(given)} is not applied"


def holders_of(path: str) -> list[str]:
    """Return the paths above a variable: `a` and `a.b` for `a.b.c`."""
    return [path[:index] for index, letter in enumerate(path) if letter == "."]


def by_holder(variables: Mapping[str, DataVariable]) -> Variables:
    """Map the path of each holder to one of the variables below it."""
    return {holder: found for path, found in variables.items() if "." in path for holder in holders_of(path)}
