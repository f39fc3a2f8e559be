"""A Lua file whose declarations' entries can be set and removed, by paths of keys."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, Literal, Self

from sprue.core.errors import SprueError
from sprue.core.tree import relative
from sprue.entities.declarations import declarations_of
from sprue.entities.lua import edits
from sprue.entities.lua.edits import Splice
from sprue.entities.lua.literals import key_text, literal, requoted, unquote
from sprue.entities.lua.marshal import declared
from sprue.entities.lua.rewriting import rewriting
from sprue.entities.lua.sandbox import Sandbox
from sprue.entities.lua.script import Script
from sprue.entities.lua.syntax import Field, Key, Token, Written

Kind = Literal["Model", "Object"]


class Document:
    """The bytes of a Lua file. Each edit returns a new file, with the same encoding and line ends.

    An edit keeps every comment, and the text of whatever keeps its value. It runs the file to learn which.
    """

    def __init__(self, path: str, data: bytes = b"") -> None:
        """Take the file at the resource path `path`. Without `data` the file is new."""
        self.path = path
        self.data = data
        self.script = Script(path, data)
        self.outline = self.script.outline

    def relative(self, resource: str) -> str:
        """Return the path by which this file must name a resource."""
        return relative(resource, self.path)

    def spell(self, value: Any) -> str:
        """Return a value as Lua text that this file's encoding can hold."""
        return literal(value, ascii_only=self._ascii_only)

    def check_syntax(self) -> None:
        """Raise a `SprueError` unless the whole file is understood, as any edit needs."""
        if (offset := self.outline.error) is not None:
            place = self.script.place(offset, offset)
            hint = "mend the syntax there, or write it in a plainer way"
            raise SprueError(f"{self.path} cannot be edited: its Lua is not understood at {place}", hint)

    def written(self, kind: Kind, name: str) -> Written:
        """Return where a declaration is in the text, or raise if it is not written out."""
        self.check_syntax()
        found = [each for each in self.outline.declarations if (each.kind, each.name) == (kind, name)]
        if len(found) > 1:
            raise SprueError(f"{self.path} writes out {kind} {name!r} more than once", "edit it by hand")
        if found and found[0].table is not None:
            return found[0]
        hint = "one that a loop or a function makes can only be edited by hand"
        raise SprueError(f"{self.path} does not write out {kind} {name!r}", hint)

    def body(self, kind: Kind, name: str) -> int:
        """Return the index of the token that opens a declaration's table."""
        table = self.written(kind, name).table
        assert table is not None
        return table

    def table(self, field: Field) -> int:
        """Return the opening brace of an entry's value, or raise if that is not a written-out table."""
        table = self.outline.table_of(field)
        if table is None:
            raise self.refusal(field, "is not a table that is written out there")
        return table

    def refusal(self, field: Field, reason: str) -> SprueError:
        """Return the error for an entry that only a person can edit."""
        place = self.script.source(field.first, field.first)
        return SprueError(f"{place}: `{field.key}` {reason}", "edit it by hand")

    def get(self, kind: Kind, name: str, keys: Sequence[Key]) -> Any:
        """Return what Lua makes of an entry: a value, or a dict for a table. `None` if absent or unknown."""
        value = self._bodies.get((kind, name))
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        with suppress(SprueError):
            return value if isinstance(value, dict) else declared(value)
        return None

    def set(self, kind: Kind, name: str, keys: Sequence[Key], value: Any) -> Self:
        """Set the entry at a path of keys, such as `["mesh"]` or `["mounts", "Bay3"]`. `None` removes it.

        A list or a mapping is worked into a table that is there, entry by entry.
        """
        body = self.body(kind, name)
        found = self.outline.follow(body, keys)
        if len(found) == len(keys):
            return self._change(kind, name, keys, found[-1], value)
        table = self.table(found[-1]) if found else body
        key, *below = keys[len(found) :]
        computed = next((field for field in self.outline.fields(table) if field.key is None), None)
        if computed and self.get(kind, name, [*keys[: len(found)], key]) is not None:
            raise self.refusal(computed._replace(key=key), "is set under a key that is computed")
        if value is None:
            return self
        if below:
            return self.set(kind, name, keys[: len(found) + 1], {}).set(kind, name, keys, value)
        entry = f"{key_text(str(key), ascii_only=self._ascii_only)} = {self.spell(value)}"
        return self.edited(edits.insert_field(self.outline, table, entry))

    def rename_key(self, kind: Kind, name: str, keys: Sequence[Key], new: str) -> Self:
        """Give the named entry at a path of keys another name."""
        found = self.outline.follow(self.body(kind, name), keys)
        if len(found) < len(keys):
            raise SprueError(
                f"{self.path} does not write out {keys[-1]!r} in {kind} {name!r}", "edit it by hand"
            )
        if new != keys[-1] and len(self.outline.follow(self.body(kind, name), [*keys[:-1], new])) == len(
            keys
        ):
            raise SprueError(f"{kind} {name!r} has {new!r} already")
        key = key_text(new, ascii_only=self._ascii_only)
        return self.spliced([edits.replacement(self.outline, found[-1].first, found[-1].value - 2, key)])

    def replace_strings(self, change: Callable[[str], str]) -> Self:
        """Pass the value of every string through `change`. One that it changes keeps its kind of quotes."""
        strings = (token for token in self.outline.tokens if token.kind == "string")
        changed = [(token, new) for token in strings if (new := change(old := unquote(token.text))) != old]
        if changed:
            self.check_syntax()
        return self.spliced(self.respelling(token, new) for token, new in changed)

    def respelling(self, token: Token, text: str) -> Splice:
        """Return the change that gives a string another value."""
        return Splice(token.start, token.end, requoted(self.spell(text), like=token.text))

    def listed(self, kind: Kind, name: str, keys: Sequence[Key]) -> list[Field]:
        """Return the entries of the list at a path of keys, or raise unless each item is written out."""
        field = self.outline.follow(self.body(kind, name), keys)[-1]
        fields = [entry for entry in self.outline.fields(self.table(field)) if not isinstance(entry.key, str)]
        # Only a call at the end of a list can give more than one item, or none.
        is_open = any(last.value < last.last and self.outline.table_of(last) is None for last in fields[-1:])
        items = self.get(kind, name, keys) if is_open else None
        if any(entry.key is None for entry in fields) or (items is not None and len(items) != len(fields)):
            raise self.refusal(field, "has items that are not written out one by one")
        return fields

    def edited(self, text: str) -> Self:
        """Return this file with new text."""
        return type(self)(self.path, self.script.saved.encode(text))

    def spliced(self, splices: Iterable[Splice]) -> Self:
        """Return this file with some changes to its text."""
        text = edits.spliced(self.outline, splices)
        return self if text == self.outline.text else self.edited(text)

    @property
    def _ascii_only(self) -> bool:
        return not self.script.saved.encoding.startswith("utf")

    @cached_property
    def _bodies(self) -> dict[tuple[str, str], Any]:
        """The table that Lua makes of each declaration. A file that fails has none."""
        with suppress(SprueError):
            found = declarations_of(self.script, Sandbox(lambda _: self.data))
            return {(each.kind, each.name): each.body.value for each in reversed(found)}
        return {}

    def _change(self, kind: Kind, name: str, keys: Sequence[Key], field: Field, value: Any) -> Self:
        if value is None:
            made = self.edited(edits.remove_field(self.outline, field))
            return (
                made.set(kind, name, keys, None) if isinstance(keys[-1], str) else made
            )  # it may be there twice
        table = self.outline.table_of(field)
        if table is not None and isinstance(value, list):
            return self._set_items(kind, name, keys, value)
        if table is not None and isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
            made, fields = self, self.outline.fields(table)
            known = [entry.key for entry in fields if isinstance(entry.key, str)]
            if len(known) == len(fields):
                for key in dict.fromkeys([*value, *known]):
                    made = made.set(kind, name, [*keys, key], value.get(key))
                return made
        old = self.get(kind, name, keys)
        if isinstance(value, list) and old is not None and old in value:
            listed = self.spliced(edits.wrapping(self.outline, field.value, field.last, "{ ", " }"))
            return listed.set(kind, name, keys, value)
        return self.spliced(rewriting(self.outline, (field.value, field.last), old, value, self.spell))

    def _set_items(self, kind: Kind, name: str, keys: Sequence[Key], items: list[Any]) -> Self:
        """Add, change and remove the fewest items of a written list, from its end, so that places hold."""
        made, fields = self, self.listed(kind, name, keys)
        old = [
            self.outline.string(f.value, f.last) or self.get(kind, name, [*keys, n])
            for n, f in enumerate(fields, 1)
        ]
        matcher = SequenceMatcher(a=[*map(repr, old)], b=[*map(repr, items)], autojunk=False)
        for tag, start, end, first, last in reversed(matcher.get_opcodes()):
            if tag == "equal":
                continue
            shared = min(end - start, last - first)
            for place in range(end, start + shared, -1):
                made = made.set(kind, name, [*keys, place], None)
            for place, item in enumerate(items[first:last], start + 1):
                is_there = place <= start + shared
                made = (
                    made.set(kind, name, [*keys, place], item)
                    if is_there
                    else made._insert(kind, name, keys, place, item)
                )
        return made

    def _insert(self, kind: Kind, name: str, keys: Sequence[Key], place: int, item: Any) -> Self:
        table = self.table(self.outline.follow(self.body(kind, name), keys)[-1])
        if following := self.outline.field(table, place):
            return self.edited(edits.insert_before(self.outline, following, self.spell(item)))
        return self.edited(edits.insert_field(self.outline, table, self.spell(item)))
