"""Finds the text of a function that Lua holds, and the strings and functions that it has captured."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sprue.entities.lua.marshal import Function
from sprue.entities.lua.nodes import Body, Local
from sprue.entities.lua.parser import Chunk
from sprue.entities.lua.sandbox import Sandbox
from sprue.entities.lua.script import Script
from sprue.entities.lua.syntax import Key


@dataclass(eq=False)
class Closure:
    """A function with the variables around it: those in `scope`, then those that `function` captured."""

    body: Body
    script: Script
    function: Function
    """The function itself or, if it is made as the game runs, the one that makes it."""
    scope: dict[Local, object] = field(default_factory=dict)


class Builtin(NamedTuple):
    """A function that the sandbox provides, such as "math.min"."""

    name: str


class Captured(NamedTuple):
    """A table that a function has captured: the variable's name, and then the keys that lead to the table."""

    function: Function
    keys: tuple[Key, ...]


class Closures:
    """The functions of some files that have run. A file is parsed when it is first needed."""

    def __init__(self, sandbox: Sandbox, scripts: Iterable[Script]) -> None:
        self._sandbox = sandbox
        self._scripts = {script.path: script for script in scripts}
        self._chunks: dict[Script, Chunk] = {}
        self._by_end: dict[tuple[str, int], list[Body]] = {}
        self._closures: dict[str, Closure] = {}

    @cached_property
    def assigned_functions(self) -> set[str]:
        """The keys under which any function may store a function, and so may add one to a proxy."""
        scripted = (script for script in self._scripts.values() if "function" in script.text)
        return {key for script in scripted for key in self.chunk(script).assigned_functions}

    def chunk(self, script: Script) -> Chunk:
        """Return a file's parsed text."""
        if script not in self._chunks:
            self._chunks[script] = Chunk(script.outline)
            for body in self._chunks[script].bodies:
                line = script.source(body.last, body.last).line
                self._by_end.setdefault((script.path, line), []).append(body)
        return self._chunks[script]

    def of(self, function: Function, name: str = "") -> Closure | Builtin | None:
        """Return a function with its text, or `None` if several on its line are alike.

        Lua tells only the line and the parameters. `name`, by which it was reached, settles what is left.
        """
        found = self._sandbox.definition(function)
        if isinstance(found, str):
            return Builtin(found)
        if found.address not in self._closures:
            script = self._scripts[found.path]
            self.chunk(script)
            alike = [
                body
                for body in self._by_end.get((found.path, found.last_line), ())
                if [parameter.name for parameter in body.parameters] == found.parameters
            ]
            named = [body for body in alike if body.name == name]
            bodies = [body for body in alike if body.first == function.token] or named or alike
            if len(bodies) != 1:
                return None
            self._closures[found.address] = Closure(bodies[0], script, function)
        return self._closures[found.address]

    def captured(
        self, function: Function, keys: tuple[Key, ...]
    ) -> str | Closure | Builtin | Captured | None:
        """Return what a captured variable, or a field of it, holds now. Other kinds of value give `None`."""
        value = self._sandbox.captured(function, keys)
        if isinstance(value, Function):
            return self.of(value, str(keys[-1]))
        return Captured(function, keys) if value is True else value or None

    def items(self, table: Captured, only_list: bool) -> list[object]:
        """Return the values of a captured table, or only those under numbers. A long table gives none."""
        keys = self._sandbox.captured_keys(table.function, table.keys)
        wanted = (key for key in keys if isinstance(key, int) or not only_list)
        return [self.captured(table.function, (*table.keys, key)) for key in wanted]
