"""Edits the Models and Objects in a Lua file, and changes only the text that it must."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from sprue.core import limits
from sprue.core.errors import SprueError
from sprue.entities.lua import edits
from sprue.entities.lua.literals import key_text, literal, unquote
from sprue.entities.lua.script import Script
from sprue.entities.lua.syntax import Field, Key, Written
from sprue.entities.object_type import check_part_name, host_of

Kind = Literal["Model", "Object"]


class LuaFile:
    """The bytes of a Lua file. Each edit returns a new `LuaFile`, with the same encoding and line ends."""

    def __init__(self, path: str, data: bytes = b"") -> None:
        """Take the file at the resource path `path`. Without `data` the file is new."""
        self.path = path
        self.data = data
        self._script = Script(path, data)
        self.outline = self._script.outline

    def relative(self, resource: str) -> str:
        """Return the path by which this file must name a resource."""
        return posixpath.relpath(f"/{resource}", f"/{posixpath.dirname(self.path)}")

    def spell(self, value: Any) -> str:
        """Return a value as Lua text that this file's encoding can hold."""
        return literal(value, ascii_only=self._ascii_only)

    def declare(self, kind: Kind, name: str, body: Mapping[str, Any] | None = None) -> "LuaFile":
        """Add a Model or an Object at the end. `body` maps its keys to values, lists and mappings."""
        if not name or not name.isprintable():
            raise SprueError(f"{kind} {name!r} needs a name of printable text")
        if any((found.kind, found.name) == (kind, name) for found in self.outline.declarations):
            raise SprueError(f"{self.path} declares {kind} {name!r} already")
        text, line = self.outline.text, edits.newline_of(self.outline.text)
        declaration = f"{kind} {self.spell(name)} {{{line}}}{line}"
        last = list(self.outline.statements())[-1:]
        if last and self.outline.word(last[0][0]) == "return":
            start = self.outline.tokens[last[0][0]].start
            made = self.edited(text[:start] + declaration + line + text[start:])
        else:
            made = self.edited(text.rstrip("\r\n") + line * 2 + declaration if text.strip() else declaration)
        for key, value in (body or {}).items():
            made = made.set(kind, name, [key], value)
        return made

    def set(self, kind: Kind, name: str, keys: Sequence[str], value: Any) -> "LuaFile":
        """Set the entry at a path of keys, such as `["mesh"]` or `["mounts", "Bay3"]`. `None` removes it."""
        table = self.body(kind, name)
        found = self.outline.follow(table, keys)
        if len(found) == len(keys):
            if value is None:
                return self.edited(edits.remove_field(self.outline, found[-1]))
            return self.edited(edits.replace_value(self.outline, found[-1], self.spell(value)))
        table = self._table(found[-1]) if found else table
        if value is None:
            return self
        key, *below = keys[len(found) :]
        if below:
            return self.set(kind, name, keys[: len(found) + 1], {}).set(kind, name, keys, value)
        entry = f"{key_text(key, ascii_only=self._ascii_only)} = {self.spell(value)}"
        return self.edited(edits.insert_field(self.outline, table, entry))

    def set_value(self, kind: Kind, name: str, path: str, value: Any) -> "LuaFile":
        """Set an attribute to a value, a `Random` or a `Flagged`. `None` removes it."""
        steps = path.split(".")
        if not all(steps) or not path.isprintable():
            raise SprueError(f"{path!r} is not the name of an attribute", "a dot stands between two names")
        data = self.outline.follow(self.body(kind, name), ["data"])
        known = dict(self._attributes(self._table(data[0]), [])) if data else {}
        for other in known if value is not None else ():
            if other.startswith(f"{path}.") or path.startswith(f"{other}."):
                message = f"{kind} {name!r} has {other!r}, so it cannot have {path!r} too"
                raise SprueError(message, "a name holds either a value or a table")
        if path not in known and value is None:
            return self
        return self.set(kind, name, ["data", *known.get(path, steps)], value)

    def add_part(self, name: str, model: str, part: str | None = None, at: str | None = None) -> "LuaFile":
        """Give an Object one more part, named `part` or else after its Model."""
        part = part or model
        check_part_name(part)
        if any(known == part for known, _, _ in self._parts(name)):
            raise SprueError(f"Object {name!r} has a part named {part!r} already")
        found = self.outline.follow(self.body("Object", name), ["parts"])
        if not found:
            return self.set("Object", name, ["parts"], []).add_part(name, model, part, at)
        entry: dict[Key, str | None] = {1: model, "name": None if part == model else part, "at": at}
        spelt = self.spell({key: text for key, text in entry.items() if text})
        return self.edited(edits.insert_field(self.outline, self._table(found[0]), spelt))

    def remove_part(self, name: str, part: str) -> "LuaFile":
        """Remove a part from an Object, with the parts that hang from it."""
        field = next((field for known, _, field in self._parts(name) if known == part), None)
        if field is None:
            message = f"{self.path} does not write out a part {part!r} of Object {name!r}"
            raise SprueError(message, "edit it by hand")
        made = self.edited(edits.remove_field(self.outline, field))
        while hanging := [known for known, at, _ in made._parts(name) if known and host_of(at) == part]:
            made = made.remove_part(name, hanging[0])
        return made

    def written(self, kind: Kind, name: str) -> Written:
        """Return where a declaration is in the text, or raise if it is not written out."""
        for found in self.outline.declarations:
            if (found.kind, found.name) == (kind, name) and found.table is not None:
                return found
        hint = "one that a loop or a function makes can only be edited by hand"
        raise SprueError(f"{self.path} does not write out {kind} {name!r}", hint)

    def body(self, kind: Kind, name: str) -> int:
        """Return the index of the token that opens a declaration's table."""
        table = self.written(kind, name).table
        assert table is not None
        return table

    def edited(self, text: str) -> "LuaFile":
        """Return this file with new text."""
        return LuaFile(self.path, self._script.saved.encode(text))

    @property
    def _ascii_only(self) -> bool:
        return not self._script.saved.encoding.startswith("utf")

    def _table(self, field: Field) -> int:
        table = self.outline.table_of(field)
        if table is None:
            place = self._script.source(field.first, field.first)
            message = f"{place}: `{field.key}` is not a table that is written out there"
            raise SprueError(message, "edit it by hand")
        return table

    def _attributes(self, table: int, above: list[str]) -> Iterator[tuple[str, list[str]]]:
        """Yield the path of each value in a table, with its keys. One key may hold several steps."""
        limits.NESTING.check(len(above), self.path)
        for field in self.outline.fields(table):
            if isinstance(field.key, str):
                keys, inner = [*above, field.key], self.outline.table_of(field)
                yield from [(".".join(keys), keys)] if inner is None else self._attributes(inner, keys)

    def _parts(self, name: str) -> Iterator[tuple[str, str, Field]]:
        """Yield the name, the `at` and the entry of each part. A text that is not written out is ""."""
        for parts in self.outline.follow(self.body("Object", name), ["parts"]):
            for field in self.outline.fields(self._table(parts)):
                table = self.outline.table_of(field)
                named = self.outline.follow(table, ["name"]) or self.outline.follow(table, [1]) or [field]
                yield self._string(named), self._string(self.outline.follow(table, ["at"])), field

    def _string(self, found: list[Field]) -> str:
        token = self.outline.tokens[found[0].value] if found and found[0].value == found[0].last else None
        return unquote(token.text) if token and token.kind == "string" else ""
