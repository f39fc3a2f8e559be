"""Runs a Lua file, and gives each of its declarations as a table whose entries know their source lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from sprue.core import limits
from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.entities import seeded_random
from sprue.entities.data import holders_of
from sprue.entities.faults import fault
from sprue.entities.lua.grammar import runnable
from sprue.entities.lua.marshal import Function, declared
from sprue.entities.lua.sandbox import Sandbox
from sprue.entities.lua.script import Script
from sprue.entities.lua.syntax import Key
from sprue.entities.values import Flagged, Random, Value

T = TypeVar("T")

_EXPECTED = {str: "a string", dict: "a table", Function: "a function"}


@dataclass
class Node:
    """A value in a declaration. Its methods add what is wrong to `faults` and go on, and never raise."""

    value: Any
    label: str
    source: Source
    script: Script
    table: int | None
    """The index of the value's opening brace, if it is a table that is written out."""
    faults: list[Diagnostic] = field(default_factory=list)

    def report(self, code: str, message: str, hint: str = "") -> None:
        self.faults.append(fault(code, self.source, message, hint))

    def within(self, limit: limits.Limit, amount: int) -> bool:
        """Return whether an amount is within a limit, and report it if not."""
        if amount > limit.most:
            message = f"{self.label:.60}: {amount:,} is past the limit of {limit.most:,} {limit.what}"
            self.report("lua-limit", message)
        return amount <= limit.most

    def expect(self, kind: type[T]) -> T | None:
        """Return the value if it is of type `kind`, or else report it and return `None`."""
        if not isinstance(self.value, kind):
            self.report("bad-value", f"{self.label} must be {_EXPECTED[kind]}, not {_shown(self.value)}")
            return None
        return self.value

    def text(self) -> str | None:
        """Return the value if it is printable text, as a name or a path must be, or else report it."""
        text = self.expect(str)
        if text is not None and not (text and text.isprintable()):
            self.report("bad-value", f"{self.label} must be printable text, not {text!r}", _backslashes(text))
            return None
        return text

    def entries(self) -> dict[Key, "Node"]:
        """Return a table's entries: the numbered ones first, then the named ones in the order of the text."""
        table = self.expect(dict) or {}
        outline = self.script.outline
        nodes: dict[Key, Node] = {}
        for entry in outline.fields(self.table) if self.table is not None else ():
            if entry.key is None:
                continue
            last = entry.last if entry.first == entry.value else entry.first
            source = self.script.source(entry.first, last)
            node = self._entry(entry.key, table.get(entry.key), source, outline.table_of(entry))
            if isinstance(node.value, Function):
                node.value.token = entry.value
            if entry.key in nodes:
                first = nodes[entry.key].source
                node.report("duplicate-name", f"{entry.key!r} is given twice; first at {first}", "remove one")
            elif node.value is None and outline.word(entry.value) != "nil":
                written = outline.between(entry.value, entry.last)[:60]
                node.report("bad-value", f"{written} is nil", "put text in quotes, or define the name first")
            nodes[entry.key] = node
        for key in sorted(table.keys() - nodes.keys(), key=str):
            nodes[key] = self._entry(key, table[key], self.source, None)
        ordered = sorted(nodes, key=lambda key: (True, 0) if isinstance(key, str) else (False, key))
        return {key: nodes[key] for key in ordered if nodes[key].value is not None}

    def record(self, *known: Key) -> dict[Key, "Node"]:
        """Return a table's entries that have one of the `known` keys, and report the others."""
        entries = self.entries()
        for key, node in entries.items():
            if key not in known:
                what = f"key {key!r}" if isinstance(key, str) else f"place for {_shown(node.value)}"
                names = [name for name in known if isinstance(name, str)]
                hint = nearest_or_all(str(key), names)
                if key == "parent" and "forked_from" in names:
                    hint = "an Object inherits nothing; copy its template, and name that in forked_from"
                node.report("unknown-key", f"{self.label} has no {what}", hint)
        return {key: node for key, node in entries.items() if key in known}

    def named(self) -> dict[str, "Node"]:
        """Return a table's named entries, and report those without a name."""
        named = {}
        for key, node in self.entries().items():
            if isinstance(key, str) and key and key.isprintable():
                named[key] = node
                continue
            split = isinstance(node.value, int) and re.fullmatch(r"\d,", self.script.before(node.source, 2))
            hint = "a decimal comma splits a number in two; write a point" if split else "write name = value"
            node.report("bad-value", f"{_shown(node.value)} in {self.label} has no name", hint)
        return named

    def listed(self) -> list["Node"]:
        """Return a table's numbered entries, and report those with a name."""
        entries = self.entries()
        for key, node in entries.items():
            if isinstance(key, str):
                node.report("bad-value", f"{self.label} is a list, so it has no key {key!r}")
        return [node for key, node in entries.items() if not isinstance(key, str)]

    def leaves(self) -> dict[str, tuple[Value | Random | Flagged, "Node"]]:
        """Return the values of a `data` table by path, each with its node."""
        leaves: dict[str, tuple[Value | Random | Flagged, Node]] = {}
        holders: set[str] = set()
        for path, node in self._flattened(""):
            above = holders_of(path)
            if path in leaves or path in holders or not leaves.keys().isdisjoint(above):
                node.report("duplicate-name", f"{path!r} is given twice, or is both a value and a table")
                continue
            try:
                leaves[path] = declared(node.value), node
                holders.update(above)
            except SprueError as error:
                node.report("bad-value", f"{path!r}: {error.message}", error.hint)
        return leaves

    def _flattened(self, prefix: str) -> Iterator[tuple[str, "Node"]]:
        for name, node in self.named().items():
            if not node.within(limits.NESTING, (prefix + name).count(".")):
                continue
            if "" in name.split("."):
                node.report("bad-value", f"{name!r} is not a path", "a dot stands between two names")
            elif not isinstance(node.value, dict):
                yield prefix + name, node
            elif 1 in node.value and not any(isinstance(key, str) for key in node.value):
                hint = "write Vector(x, y, z), or names"
                node.report("bad-value", f"{name!r}: a list is not a value", hint)
            else:
                yield from node._flattened(f"{prefix}{name}.")

    def _entry(self, key: Key, value: Any, source: Source, table: int | None) -> "Node":
        label = f"`{key}`" if isinstance(key, str) else f"entry {key} of {self.label}"
        return Node(value, label, source, self.script, table, self.faults)


@dataclass
class Declaration:
    """A `Model` or an `Object` as one file declares it."""

    kind: str
    name: str
    body: Node


def declarations_of(script: Script, sandbox: Sandbox) -> list[Declaration]:
    """Run a file and return its declarations. Raises `ContentError` if the file fails."""
    found: list[Declaration] = []
    stream = seeded_random.Stream(0, script.path)

    def answer(request: str, handle: Any, arguments: list[Any]) -> Any:
        if request == "random":
            if found and found[-1].body.value is None:  # within the table of a declaration
                message = "math.random is called as the file is read, so every Entity gets the same number"
                hint = "write Random(low, high), or call it in on_spawn"
                found[-1].body.faults.append(fault("random-unseeded", sandbox.where(), message, hint))
            return stream.next(*arguments)
        if request == "define":
            found[arguments[0]].body.value = arguments[1]
            return None
        found.append(_declared(script, arguments[0], arguments[1], sandbox.where().line))
        return len(found) - 1

    sandbox.call(answer, sandbox.compile(runnable(script.text), script.path, script.own_fields()))
    return found


def _declared(script: Script, kind: str, name: Any, line: int) -> Declaration:
    if not isinstance(name, str) or not name or not name.isprintable():
        raise SprueError(f"{kind} needs a name, not {_shown(name)}", f'write {kind} "name" {{ ... }}')
    written = script.written(kind, name, line)
    source = script.source(written.first, written.first + 1) if written else Source(script.path, line)
    table = written.table if written else None
    return Declaration(kind, name, Node(None, f"{kind} {name!r}", source, script, table))


def _shown(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "nil", True: "true", False: "false"}[value]
    return "a table" if isinstance(value, dict) else f"{value!r:.60}"


def _backslashes(text: str) -> str:
    escaped = any(letter in text for letter in "\a\b\f\n\r\t\v")
    return "a backslash starts an escape in Lua; write paths with /" if escaped else ""
