"""Copies values between Lua and Python. Neither side ever holds a container of the other's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sprue.core import limits
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.entities.values import Flag, Flagged, Quaternion, Random, Value, Vector, as_value

CONSTRUCTORS = {
    "Vector": ("x", "y", "z"),
    "Quaternion": ("x", "y", "z", "w"),
    "Blob": ("bytes",),
    "Random": ("low", "high"),
    **{flag.value: ("value",) for flag in Flag},
}
"""The names of the arguments of each constructor that scripts can call."""

_NUMBERS = (int, float)
_COMPOUNDS = (Vector, Quaternion)
_ENTRY_BYTES = 128
"""About what Python spends on one entry of a table."""


@dataclass(eq=False, slots=True)
class Function:
    """A Lua function."""

    lua: Any
    token: int | None = None
    """Where the entry of a declaration that holds it has its value, as an index into that file's outline."""

    def __repr__(self) -> str:
        return "a function"


@dataclass(frozen=True)
class Constructed:
    """The unchecked arguments of a constructor such as `Vector`. `plain` and `declared` check them."""

    kind: str
    fields: dict[Any, Any]

    def __repr__(self) -> str:
        return f"{self.kind}(...)"


class Marshaller:
    """Copies Lua tables to dicts and strings to `str`. Bytes that are not UTF-8 become lone surrogates."""

    def __init__(
        self, constructors: Any, lua_type: Callable[[Any], str | None], table_from: Callable[[Any], Any]
    ) -> None:
        self._constructors, self._lua_type, self._table_from = constructors, lua_type, table_from
        self._copied = 0

    def reset(self) -> None:
        """Restart the count of copied bytes, which is limited since a table can repeat one long string."""
        self._copied = 0

    def to_python(self, value: Any, depth: int = 0) -> Any:
        """Return a Python copy of a Lua value."""
        if isinstance(value, bytes):
            if depth or len(value) > _ENTRY_BYTES:
                self._charge(len(value))
            return value.decode(errors="surrogateescape")
        if value is None or isinstance(value, _NUMBERS):
            return value
        if self._lua_type(value) == "function":
            return Function(value)
        if depth > limits.NESTING.most:
            raise SprueError(f"a table holds itself, or is nested more than {limits.NESTING.most} deep")
        table = {}
        for key, item in value.items():
            self._charge(_ENTRY_BYTES)
            if not isinstance(key, bytes | int | float):
                raise SprueError("a key of a table must be a name or a number")
            table[self.to_python(key, depth + 1)] = self.to_python(item, depth + 1)
        kind = None if "__kind" in table else value[b"__kind"]  # a constructor's is in the metatable
        name = kind.decode(errors="replace") if isinstance(kind, bytes) else ""
        return Constructed(name, table) if name in CONSTRUCTORS else table

    def to_lua(self, value: Any) -> Any:
        """Return a value as scripts see it. A dict becomes a new table, and Lua's own objects pass."""
        if isinstance(value, str):
            return value.encode(errors="surrogateescape")
        if isinstance(value, bytes):
            return self._constructors[b"Blob"](value)
        if isinstance(value, _COMPOUNDS):
            return self._constructors[type(value).__name__.encode()](*value)
        if isinstance(value, dict):
            return self._table_from({self.to_lua(key): self.to_lua(item) for key, item in value.items()})
        if isinstance(value, Random):
            return self._constructors[b"Random"](self.to_lua(value.low), self.to_lua(value.high))
        return value

    def _charge(self, size: int) -> None:
        self._copied += size
        limits.LUA_CALL_BYTES.check(self._copied, "what the script hands over")


def options_of(call: str, copied: Any, known: Sequence[str], example: str) -> dict[str, Any]:
    """Return the options that a script gave to a call, or raise unless they are a table of `known` keys."""
    if not isinstance(copied, dict | None):
        raise SprueError(f"the options of {call} are a table", f"for example {example}")
    for name in copied or ():
        if name not in known:
            raise SprueError(f"{call} has no option {name!r}", nearest_or_all(str(name), known))
    return copied or {}


def plain(copied: Any) -> Value:
    """Convert a copy of a Lua value to one of the six types, or raise a `SprueError`."""
    value = declared(copied)
    if isinstance(value, Random | Flagged):
        raise SprueError(f"{copied!r} cannot stand here", "give a plain value")
    return value


def declared(copied: Any) -> Value | Random | Flagged:
    """Convert a copy of a Lua value to a value, a `Random` or a flag, or raise a `SprueError`."""
    if not isinstance(copied, Constructed):
        if copied is None or isinstance(copied, dict):
            raise SprueError(f"{'nil' if copied is None else 'a table'} is not a value")
        if isinstance(copied, Function):
            raise SprueError("a function is not a value", "for a flag, write Sum() and not Sum")
        return as_value(copied)
    kind, names = copied.kind, CONSTRUCTORS[copied.kind]
    given = [copied.fields.get(name) for name in names]
    is_flag = names == ("value",)
    extra = copied.fields.keys() - set(names)
    if extra or (None in given and not is_flag):
        hint = "a decimal comma splits a number in two; write a point" if extra and kind != "Blob" else ""
        raise SprueError(f"the form is {kind}({', '.join(names)})", hint)
    if is_flag:
        value = None if given[0] is None else declared(given[0])
        if isinstance(value, Flagged):
            raise SprueError("an attribute takes one flag")
        return Flagged(Flag(kind), value)
    if kind == "Random":
        return _random(*map(plain, given))
    if kind == "Blob":
        if not isinstance(given[0], str):
            raise SprueError("a Blob is made of a string")
        return given[0].encode(errors="surrogateescape")
    return as_value([plain(number) for number in given])


def _random(low: Value, high: Value) -> Random:
    if isinstance(low, Vector) and isinstance(high, Vector):
        ordered, random = all(a <= b for a, b in zip(low, high, strict=True)), Random(low, high)
    elif isinstance(low, int | float) and isinstance(high, int | float):
        ordered = low <= high
        random = Random(low, high) if type(low) is type(high) else Random(float(low), float(high))
    else:
        raise SprueError("Random takes two numbers or two Vectors")
    if not ordered:
        raise SprueError("the low end of a Random lies above its high end")
    return random
