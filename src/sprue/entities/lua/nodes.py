"""The syntax tree of a Lua file, as far as tracing needs it. A `token` is an index into its outline."""

from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(eq=False, slots=True)
class Local:
    """A local variable or a parameter."""

    name: str
    is_reassigned: bool = False
    """Whether a function assigns it. What the file's top level assigns is settled before any spawn."""


class Name(NamedTuple):
    """A use of a variable. A global one has no `local`."""

    text: str
    local: Local | None


class Literal(NamedTuple):
    """A string as `text`, or else a number, `nil`, `true`, `false` or `...` as `word`."""

    word: str
    text: str | None = None


class Index(NamedTuple):
    """`target.key` or `target[key]`."""

    token: int
    target: "Expression"
    key: "Expression"


class Call(NamedTuple):
    """`callee(arguments)` or `callee:method(arguments)`. `token` is the name of what is called."""

    token: int
    callee: "Expression"
    method: str | None
    arguments: list["Expression"]


class Operation(NamedTuple):
    """An operator and its operands. Brackets are "(", a loop's range is "for", and its iterator is "in"."""

    operator: str
    operands: list["Expression"]


class Table(NamedTuple):
    """A table constructor, as its keys and values. An entry of a list has no key."""

    entries: list[tuple["Expression | None", "Expression"]]


@dataclass(eq=False, slots=True)
class Body:
    """A function as it is written, from `function` at token `first` to `end` at token `last`."""

    first: int
    name: str
    """The variable or the key that it is written under, or ""."""
    is_nested: bool
    """Whether it stands inside a function or another block."""
    last: int = 0
    parameters: list[Local] = field(default_factory=list)
    statements: list["Statement"] = field(default_factory=list)


class Declare(NamedTuple):
    """`local names = values`."""

    names: list[Local]
    values: list["Expression"]


class Assign(NamedTuple):
    """`targets = values`, or a `function` statement."""

    targets: list["Expression"]
    values: list["Expression"]


class Branches(NamedTuple):
    """An `if` or a loop: blocks that may not run, each after its test. An `else` has no test."""

    blocks: list[tuple["Expression | None", list["Statement"]]]


class Leave(NamedTuple):
    """`return values`, or a `break` or `goto`, which have `None`."""

    values: list["Expression"] | None


Expression = Name | Literal | Index | Call | Operation | Table | Body
Statement = Expression | Declare | Assign | Branches | Leave
