"""Edits the Models and Objects in a Lua file, and changes only the text that it must."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sprue.core import limits
from sprue.core.diagnostics import Source
from sprue.core.errors import SprueError
from sprue.core.tree import beside
from sprue.entities.document import Document, Kind
from sprue.entities.lua import edits
from sprue.entities.lua.syntax import Field, Key
from sprue.entities.object_type import check_part_name, host_of
from sprue.entities.references import redirection, references
from sprue.entities.values import IDENTITY, ORIGIN, Flag, Flagged, Vector

__all__ = ["Kind", "LuaFile"]

MOUNT_DEFAULTS = {"bone": "", "position": ORIGIN, "rotation": IDENTITY, "scale": 1.0}


class LuaFile(Document):
    """A Lua file, with the edits that know what Models and Objects hold. Each returns a new `LuaFile`."""

    def declare(self, kind: Kind, name: str, body: Mapping[str, Any] | None = None) -> "LuaFile":
        """Add a Model or an Object at the end. `body` maps its keys to values, lists and mappings."""
        self._check_new(kind, name)
        text, line = self.outline.text, edits.newline_of(self.outline.text)
        declaration = f"{kind} {self.spell(name)} {{{line}}}{line}"
        last = self.outline.statements()[-1:]
        if last and self.outline.word(last[0][0]) == "return":
            start = edits.with_comments(self.outline, *last[0])[0]
            made = self.edited(text[:start] + declaration + line + text[start:])
        else:
            gap = 2 - text.endswith(line) - text.endswith(line * 2) if text else 0
            made = self.edited(text + line * gap + declaration)
        for key, value in (body or {}).items():
            made = made.set(kind, name, [key], value)
        return made

    def undeclare(self, kind: Kind, name: str) -> "LuaFile":
        """Remove a declaration, with the comments inside it. Comments around it, and references, stay."""
        return self.edited(edits.remove(self.outline, *self.statement(kind, name), keep_comments=False))

    def rename(self, kind: Kind, name: str, new: str) -> "LuaFile":
        """Give a declaration another name. `redirect` does the same for the references to it."""
        first = self.written(kind, name).first
        self._check_new(kind, new)
        token = first + 1 + (self.outline.word(first + 1) == "(")
        return self.spliced([self.respelling(self.outline.tokens[token], new)])

    def references(self, kind: Kind, name: str) -> list[Source]:
        """Return where a string names a Model, as a parent, a part or in an `attach`; or a fork's Object."""
        return [self.script.source(token, token) for token, _ in references(self.outline, kind, name)]

    def redirect(self, kind: Kind, old: str, new: str) -> "LuaFile":
        """Make the `references` to one name refer to another. A part that was named after `old` stays so."""
        if any(self.outline.string(n, n) == old for n in range(len(self.outline.tokens))):
            self.check_syntax()
        return self.spliced(redirection(self, kind, old, new))

    def statement(self, kind: Kind, name: str) -> tuple[int, int]:
        """Return the first and last token of a declaration, or raise unless it is a statement of the file."""
        first = self.written(kind, name).first
        for span in self.outline.statements():
            if span[0] == first:
                return span
        raise SprueError(f"{kind} {name!r} is made inside other code in {self.path}", "do this by hand")

    def set_meshes(self, name: str, meshes: Sequence[str]) -> "LuaFile":
        """Set a Model's variants to some resource paths. Those that stay keep their text and comments."""
        old = self.get("Model", name, ["mesh"])
        if (
            isinstance(old, dict)
            and meshes
            and (found := self.outline.follow(self.body("Model", name), ["mesh"]))
        ):
            self.table(found[0])  # a list under a name may serve other Models too
        texts = old.values() if isinstance(old, dict) else [old]
        spelt = {beside(self.path, text).casefold(): text for text in texts if isinstance(text, str)}
        items = [spelt.get(mesh.casefold()) or self.relative(mesh) for mesh in meshes]
        if len(items) == 1 and not isinstance(old, dict):
            return self.set("Model", name, ["mesh"], items[0])
        return self.set("Model", name, ["mesh"], items or None)

    def set_mount(self, name: str, mount: str, **fields: Any) -> "LuaFile":
        """Add a mount to a Model, or change its `bone`, `position`, `rotation` or `scale`. The rest stays."""
        if not mount or not mount.isprintable():
            raise SprueError(f"a mount cannot be named {mount!r}", "give it a name of printable text")
        keys = ["mounts", mount]
        found = self.outline.follow(self.body("Model", name), keys)[1:]
        needed = {key: value for key, value in fields.items() if value != MOUNT_DEFAULTS[key]}
        made = self
        if not found or self.outline.table_of(found[0]) is None:
            if found and not isinstance(self.get("Model", name, keys), Vector):
                raise self.refusal(found[0], "is not a mount that is written out there")
            if needed.keys() <= {"position"}:
                position = fields.get("position", None if found else ORIGIN)
                return self if position is None else self.set("Model", name, keys, position)
            if not found:
                return self.set("Model", name, keys, needed)
            made = self.spliced(
                edits.wrapping(self.outline, found[0].value, found[0].last, "{ position = ", " }")
            )
        for key, value in fields.items():
            old = made.get("Model", name, [*keys, key])
            if value != (MOUNT_DEFAULTS[key] if old is None else old):
                made = made.set("Model", name, [*keys, key], value if key == "position" else needed.get(key))
        return made

    def remove_mount(self, name: str, mount: str) -> "LuaFile":
        """Remove a Model's own mount, and `mounts` too if nothing is left in it."""
        made = self.set("Model", name, ["mounts", mount], None)
        for field in made.outline.follow(made.body("Model", name), ["mounts"]):
            if "".join(made.outline.between(field.value, field.last).split()) == "{}":
                return made.set("Model", name, ["mounts"], None)
        return made

    def set_value(self, kind: Kind, name: str, path: str, value: Any) -> "LuaFile":
        """Set an attribute to a value, a `Random` or a `Flagged`. `None` removes it."""
        steps = path.split(".")
        if not all(steps) or not path.isprintable():
            raise SprueError(f"{path!r} is not the name of an attribute", "a dot stands between two names")
        known = self._attribute_keys(kind, name)
        for other in known if value is not None else ():
            if other.startswith(f"{path}.") or path.startswith(f"{other}."):
                message = f"{kind} {name!r} has {other!r}, so it cannot have {path!r} too"
                raise SprueError(message, "a name holds either a value or a table")
        if (
            value is None
            and path not in known
            and isinstance(self.get(kind, name, ["data", *steps]), dict | None)
        ):
            return self
        return self.set(kind, name, ["data", *known.get(path, steps)], value)

    def set_flag(self, name: str, path: str, flag: Flag) -> "LuaFile":
        """Give an attribute of an Object a flag. Any value of the Object's own stays as it is written."""
        keys = self._attribute_keys("Object", name).get(path)
        old = self.get("Object", name, ["data", *keys]) if keys else None
        if keys and old is None:
            raise self.refusal(
                self.outline.follow(self.body("Object", name), ["data", *keys])[-1], "has no value"
            )
        return self.set_value(
            "Object", name, path, Flagged(flag, old.value if isinstance(old, Flagged) else old)
        )

    def add_part(self, name: str, model: str, part: str | None = None, at: str | None = None) -> "LuaFile":
        """Give an Object one more part, named `part` or else after its Model."""
        part = part or model
        check_part_name(part)
        if any(known == part for known, _, _ in self._parts(name)):
            raise SprueError(f"Object {name!r} has a part named {part!r} already")
        found = self.outline.follow(self.body("Object", name), ["parts"])
        if not found:
            return self.set("Object", name, ["parts"], []).add_part(name, model, part, at)
        self.listed("Object", name, ["parts"])
        entry: dict[Key, str | None] = {1: model, "name": None if part == model else part, "at": at}
        spelt = self.spell({key: text for key, text in entry.items() if text})
        return self.edited(edits.insert_field(self.outline, self.table(found[0]), spelt))

    def move_part(self, name: str, part: str, at: str) -> "LuaFile":
        """Give a part of an Object another place."""
        field, made = self._part(name, part), self
        if self.outline.table_of(field) is None:
            made = self.spliced(edits.wrapping(self.outline, field.value, field.last, "{ ", " }"))
        return made.set("Object", name, ["parts", field.key or 0, "at"], at)

    def remove_part(self, name: str, part: str) -> "LuaFile":
        """Remove a part from an Object, with the parts that hang from it."""
        field = self._part(name, part)
        made = self.edited(edits.remove_field(self.outline, field))
        while hanging := [known for known, at, _ in made._parts(name) if known and host_of(at) == part]:
            made = made.remove_part(name, hanging[0])
        return made

    def _check_new(self, kind: Kind, name: str) -> None:
        self.check_syntax()
        if not name or not name.isprintable():
            raise SprueError(f"{kind} {name!r} needs a name of printable text")
        if any((found.kind, found.name) == (kind, name) for found in self.outline.declarations):
            raise SprueError(f"{self.path} declares {kind} {name!r} already")

    def _attribute_keys(self, kind: Kind, name: str) -> dict[str, list[str]]:
        data = self.outline.follow(self.body(kind, name), ["data"])
        return dict(self._attributes(self.table(data[0]), [])) if data else {}

    def _attributes(self, table: int, above: list[str]) -> Iterator[tuple[str, list[str]]]:
        """Yield the path of each value in a table, with its keys. One key may hold several steps."""
        limits.NESTING.check(len(above), self.path)
        for field in self.outline.fields(table):
            if isinstance(field.key, str):
                keys, inner = [*above, field.key], self.outline.table_of(field)
                yield from [(".".join(keys), keys)] if inner is None else self._attributes(inner, keys)

    def _part(self, name: str, part: str) -> Field:
        for known, _, field in self._parts(name):
            if known == part and isinstance(field.key, int):
                return field
        raise SprueError(
            f"{self.path} does not write out a part {part!r} of Object {name!r}", "edit it by hand"
        )

    def _parts(self, name: str) -> Iterator[tuple[str, str, Field]]:
        """Yield the name, the `at` and the entry of each part. A text that is not written out is ""."""
        for parts in self.outline.follow(self.body("Object", name), ["parts"]):
            for field in self.outline.fields(self.table(parts)):
                table = self.outline.table_of(field)
                named = self.outline.follow(table, ["name"]) or self.outline.follow(table, [1]) or [field]
                yield self._string(named), self._string(self.outline.follow(table, ["at"])), field

    def _string(self, found: list[Field]) -> str:
        return (found and self.outline.string(found[0].value, found[0].last)) or ""
