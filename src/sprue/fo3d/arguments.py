"""The values of a directive's arguments, by their kind."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from sprue.core.diagnostics import Source
from sprue.core.enums import ACTION, STATE
from sprue.core.settings import Settings
from sprue.core.suggest import nearest
from sprue.core.tree import Tree, beside
from sprue.fo3d.description import LEGACY_HINT
from sprue.fo3d.directives import Kind
from sprue.fo3d.numbers import engine_reading, number_hint, parse_float, parse_int
from sprue.fo3d.paths import resource_path
from sprue.fo3d.words import Word, items, misspelling

Report = Callable[[str, Source, str, str], None]
"""Reports a fault, given its code, place, message and hint."""
Number = TypeVar("Number", int, float)

ALL = "All"

_MEMBER = re.compile(r"(?:([A-Za-z_]\w*)(::|\.))?([A-Za-z_]\w*)")
_ENUMS_HINT = "name the game's enums with `enums`, or in sprue.toml"


class Arguments:
    """Reads the arguments of one description. A faulty argument is reported, and has the value `None`."""

    def __init__(self, path: str, tree: Tree, settings: Settings, report: Report) -> None:
        self._path, self._tree, self._settings, self._report = path, tree, settings, report
        self._values = {kind: set(settings.enums[kind].values()) for kind in (STATE, ACTION)}
        self._joined: dict[tuple[str, str], str] = {}
        self.sought: set[str] = set()
        """The paths whose presence decided how a word was read."""
        self.readers: dict[Kind, Callable[[Word], Any]] = {
            "word": lambda word: word,
            "path": self.path,
            "int": self.integer,
            "float": self.number,
            "layer": self.layer,
            "slot": self.slot,
            "state": lambda word: self.member(word, STATE),
            "action": lambda word: self.member(word, ACTION),
            "list": items,
            "layers": lambda word: self.layers(word, allow_all=False),
            "cut": lambda word: self.layers(word, allow_all=True),
        }

    def path(self, word: Word) -> Word:
        """Join a path to the folder of its line's file, or to the description's as old engines did."""
        key = word.source.file, word.text
        if key not in self._joined:
            path = resource_path(*key, self._settings.flags)
            if self._settings.flags.paths_from_description and (old := beside(self._path, word.text)) != path:
                self.sought |= {path, old}
                path = path if self._tree.find(path) and not self._tree.find(old) else old
            self._joined[key] = path
        return Word(self._joined[key], word.source, word.written)

    def number(self, word: Word) -> float | None:
        value = self._parsed(word, parse_float)
        if value is None:
            self._not_a_number(word, "a number")
        return value

    def integer(self, word: Word, enum: str = "") -> int | None:
        """Read a whole number or an enum member. A bare name is sought first in `enum`."""
        if (value := self._parsed(word, parse_int)) is not None:
            return value
        if not (match := _MEMBER.fullmatch(word.text)):
            self._not_a_number(word, "a whole number or an enum member")
            return None
        kind, separator, name = match.groups()
        if not kind:
            return self._bare_name(word, enum)
        members = self._settings.enums.get(kind)
        if members is None:
            hint = nearest(kind, self._settings.enums) or _ENUMS_HINT
            self._report("enum-unknown", word.source, f"no enum is named {kind!r}", hint)
        elif name not in members:
            hint = " Or ".join(filter(None, [nearest(name, members), _ENUMS_HINT]))
            self._report("enum-unknown", word.source, f"{kind} has no member {name!r}", hint)
        elif separator == ".":
            message = f"the engine does not resolve {word.text!r}"
            self._report("enum-dotted", word.source, message, f"write {kind}::{name}")
        return (members or {}).get(name)

    def member(self, word: Word, enum: str) -> int | None:
        """Read a state or an action, which must be a value of `enum`."""
        value = self.integer(word, enum)
        if value is not None and value not in self._values[enum]:
            hint = f"it is {value}, a member of another enum" if "::" in word.text else _ENUMS_HINT
            self._report("anim-value-unknown", word.source, f"{word.text} is not a value of {enum}", hint)
        return value

    def layer(self, word: Word) -> int | None:
        return self._below(word, self._settings.limits.layers, "layer", "limits.layers")

    def slot(self, word: Word) -> int | None:
        return self._below(word, self._settings.limits.textures, "slot", "limits.textures")

    def layers(self, word: Word, *, allow_all: bool) -> list[tuple[int | None, Word]] | None:
        """Read a list of layers, and return each layer with its item. The layer is `None` for `All`."""
        named = [(item, allow_all and item.text == ALL) for item in items(word)]
        layers = [(None if is_all else self.layer(item), item) for item, is_all in named]
        faulty = any(
            layer is None and not is_all for (layer, _), (_, is_all) in zip(layers, named, strict=True)
        )
        return None if faulty else layers

    def _parsed(self, word: Word, parse: Callable[[str], Number | None]) -> Number | None:
        """Parse a number, as the engine does if the dialect asks for that."""
        value = parse(word.text)
        if value is None or not self._settings.flags.engine_numbers:
            return value
        read = engine_reading(word.text, whole=parse is parse_int)
        if read not in ("", word.text):
            message = f"the engine reads {word.text} as {read}"
            self._report("number-wrapped", word.source, message, "it keeps 64 bits; write fewer digits")
        return parse(read)

    def _below(self, word: Word, count: int, what: str, setting: str) -> int | None:
        value = self.integer(word)
        if value is None or 0 <= value < count:
            return value
        hint = f"{what}s run from 0 to {count - 1}; {setting} in sprue.toml sets their number"
        self._report(f"{what}-out-of-range", word.source, f"{what} {value} is out of range", hint)
        return None

    def _bare_name(self, word: Word, enum: str) -> int | None:
        """Read a name without `Type::`. Old engines sought it among the defines, and else took 0."""
        enums = self._settings.enums
        owners = sorted((kind for kind in enums if word.text in enums[kind]), key=lambda kind: kind != enum)
        allowed = self._settings.flags.bare_enum_members
        if owners and allowed:
            return enums[owners[0]][word.text]
        if owners:
            message, hint = f"{word.text!r} lacks its enum's name", f"write {owners[0]}::{word.text}"
        else:
            message = f"{word.text!r} is not a number or a known name" + ", and counts as 0" * allowed
            hint = _ENUMS_HINT if allowed else LEGACY_HINT if word.text.isupper() else "write Type::Member"
        self._report("name-undefined", word.source, message, hint)
        return 0 if allowed else None

    def _not_a_number(self, word: Word, wanted: str) -> None:
        hint = misspelling(word.text) or number_hint(word.text)
        self._report("number-invalid", word.source, f"{word.text!r} is not {wanted}", hint)
