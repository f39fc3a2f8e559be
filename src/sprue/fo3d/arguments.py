"""The values of a directive's arguments, by their kind."""

import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from sprue.core.config.name_list import as_member
from sprue.core.diagnostics import Source
from sprue.core.enums import ACTION, LISTED, STATE, Enums, member_of
from sprue.core.settings import Settings
from sprue.core.suggest import nearest
from sprue.core.tree import Tree, beside, join
from sprue.fo3d.description import LEGACY_HINT
from sprue.fo3d.directives import Kind
from sprue.fo3d.numbers import engine_reading, number_hint, parse_float, parse_int
from sprue.fo3d.paths import resource_path
from sprue.fo3d.words import Word, items, misspelling
from sprue.model.links import HEAVIEST_MORPH

Report = Callable[[str, Source, str, str], None]
"""Reports a fault, given its code, place, message and hint."""
Number = TypeVar("Number", int, float)

ALL = "All"

_MEMBER = re.compile(r"(?:([A-Za-z_]\w*)(::|\.))?([A-Za-z_]\w*)")
_WITH_FOLDER = re.compile(r"[^./\\].*[/\\]")
_ENUMS_HINT = "name the game's enums with `enums`, or in sprue.toml"
_LIST_HINT = "put the game's DefineNames.lst at the root, or name it or the game's enums with `enums`"


class Arguments:
    """Reads the arguments of one description. A faulty argument is reported, and has the value `None`."""

    def __init__(self, path: str, tree: Tree, settings: Settings, report: Report) -> None:
        self._path, self._tree, self._settings, self._report = path, tree, settings, report
        self._values = {kind: set(settings.enums[kind].values()) for kind in (STATE, ACTION)}
        self._listed = settings.enums.get(LISTED, {}) if settings.flags.bare_enum_members else {}
        self._undefined: set[Source] = set()
        self._joined: dict[tuple[str, str], str] = {}
        self.sought: set[str] = set()
        """The paths whose presence decided how a word was read."""
        self.readers: dict[Kind, Callable[[Word], Any]] = {
            "word": lambda word: word,
            "path": self.path,
            "int": self.integer,
            "float": self.number,
            "fraction": self.fraction,
            "weight": self.weight,
            "phase": self.phase,
            "layer": self.layer,
            "slot": self.slot,
            "state": lambda word: self.member(word, STATE),
            "action": lambda word: self.member(word, ACTION),
            "list": items,
            "layers": lambda word: self.layers(word, allow_all=False),
            "cut": lambda word: self.layers(word, allow_all=True),
        }

    def path(self, word: Word) -> Word:
        """Join a path to the folder of its line's file, or where old engines did if only that finds it."""
        key = word.source.file, word.text
        if key not in self._joined:
            path = resource_path(*key, self._settings.flags)
            if self._settings.flags.paths_from_description and (old := beside(self._path, word.text)) != path:
                self.sought |= {path, old}
                path = path if self._tree.find(path) and not self._tree.find(old) else old
            self._joined[key] = self._or_from_root(path, word.text)
        return Word(self._joined[key], word.source, word.written)

    def clip_path(self, word: Word) -> Word:
        """Join the path of a clip file to the folder of the description, whichever file has the line."""
        path = resource_path(self._path, word.text, self._settings.flags)
        return Word(self._or_from_root(path, word.text), word.source, word.written)

    def is_keyword(self, word: Word, keyword: str) -> bool:
        """Return whether an argument is `All` or `ModelFile`, whichever `keyword` is."""
        return word.text == keyword or (
            self._settings.flags.old_spellings and word.text.lower() == keyword.lower()
        )

    def has_undefined(self, words: Iterable[Word]) -> bool:
        """Return whether any of these words was an unknown name, and so counted as 0."""
        return any(word.source in self._undefined for word in words)

    def known_integer(self, word: Word) -> int | None:
        """Return a whole number, or the number of a name in the game's list. Report nothing."""
        return self._listed.get(word.text, parse_int(word.text))

    def number(self, word: Word) -> float | None:
        text = without_plus(word.text) if self._settings.flags.old_spellings else word.text
        value = self._parsed(text, word.source, parse_float)
        if value is None:
            self._not_a_number(word, "a number")
        return value

    def fraction(self, word: Word) -> float | None:
        """Read one channel of a colour."""
        return self._within(word, 0, 1, "a colour runs from 0 to 1; divide a number from 0 to 255 by 255")

    def weight(self, word: Word) -> float | None:
        """Read the weight of a morph target."""
        hint = "a weight of 1 gives the whole shape, so write 70% as 0.7"
        return self._within(word, -HEAVIEST_MORPH, HEAVIEST_MORPH, hint)

    def phase(self, word: Word) -> float | None:
        """Read a moment of a clip."""
        return self._within(word, 0, 1, "a phase runs from 0 to 1; divide a time by the length of the clip")

    def integer(self, word: Word, enum: str = "") -> int | None:
        """Read a whole number or an enum member. A bare name is sought first in `enum`."""
        if (value := self._parsed(word.text, word.source, parse_int)) is not None:
            return value
        if word.text in self._listed:
            return self._bare_name(word, enum)
        if not (match := _MEMBER.fullmatch(word.text)):
            self._not_a_number(word, "a whole number or an enum member")
            return None
        kind, separator, name = match.groups()
        if not kind:
            return self._bare_name(word, enum)
        members = self._settings.enums.get(kind)
        value = None if members is None else member_of(self._settings.enums, kind, name)
        if members is None:
            hint = nearest(kind, self._settings.enums) or _ENUMS_HINT
            self._report("enum-unknown", word.source, f"no enum is named {kind!r}", hint)
        elif value is None:
            hint = " Or ".join(filter(None, [nearest(name, members), _ENUMS_HINT]))
            self._report("enum-unknown", word.source, f"{kind} has no member {name!r}", hint)
        elif separator == ".":
            message = f"the engine does not resolve {word.text!r}"
            self._report("enum-dotted", word.source, message, f"write {kind}::{name}")
        return value

    def member(self, word: Word, enum: str) -> int | None:
        """Read a state or an action, which must be a value of `enum`."""
        value = self.integer(word, enum)
        listed = word.text.removeprefix(f"{enum}::") in self._settings.enums.get(LISTED, ())
        if value is not None and value not in self._values[enum] and not listed:
            hint = f"it is {value}, a member of another enum" if "::" in word.text else _ENUMS_HINT
            self._report("anim-value-unknown", word.source, f"{word.text} is not a value of {enum}", hint)
        return value

    def layer(self, word: Word) -> int | None:
        return self._below(word, self._settings.limits.layers, "layer", "limits.layers")

    def is_no_layer(self, word: Word) -> bool:
        """Return whether the argument of a `Layer` takes back the selection, as it did in old engines."""
        return self._settings.flags.negative_layer_is_none and (self.known_integer(word) or 0) < 0

    def slot(self, word: Word) -> int | None:
        return self._below(word, self._settings.limits.textures, "slot", "limits.textures")

    def layers(self, word: Word, *, allow_all: bool) -> list[tuple[int | None, Word]] | None:
        """Read a list of layers, and return each layer with its item. The layer is `None` for `All`.

        No layer holds a hyphen, so quotes round the whole list join nothing.
        """
        numbers = items(Word(word.text, word.source, word.written) if word.as_list else word)
        kept = (item for item in numbers if allow_all or not self._is_passed_over(item))
        named = [(item, allow_all and self.is_keyword(item, ALL)) for item in kept]
        layers = [(None if is_all else self.layer(item), item) for item, is_all in named]
        faulty = any(
            layer is None and not is_all for (layer, _), (_, is_all) in zip(layers, named, strict=True)
        )
        return None if faulty else layers

    def _parsed(self, text: str, source: Source, parse: Callable[[str], Number | None]) -> Number | None:
        """Parse a number, as the engine does if the dialect asks for that."""
        value = parse(text)
        if value is None or not self._settings.flags.engine_numbers:
            return value
        read = engine_reading(text, whole=parse is parse_int)
        if read not in ("", text):
            message = f"the engine reads {text} as {read}"
            self._report("number-wrapped", source, message, "it keeps 64 bits; write fewer digits")
        return parse(read)

    def _is_passed_over(self, item: Word) -> bool:
        """Return whether old engines passed over an item of `DisableLayer`, and if so, report it."""
        count, layer = self._settings.limits.layers, self.known_integer(item)
        if not self._settings.flags.skips_absent_layers or layer is None or 0 <= layer < count:
            return False
        hint = f"layers run from 0 to {count - 1}; limits.layers in sprue.toml sets their number"
        self._report("directive-ignored", item.source, f"there is no layer {layer} to switch off", hint)
        return True

    def _or_from_root(self, path: str, written: str) -> str:
        """Return a joined path, unless only old engines find its file: theirs had folders from the root."""
        if not self._settings.flags.resource_folders or not _WITH_FOLDER.match(written):
            return path
        old = join("", written)
        self.sought |= {path, old}
        return old if self._tree.find(old) and not self._tree.find(path) else path

    def _within(self, word: Word, low: float, high: float, hint: str) -> float | None:
        value = self.number(word)
        if value is None or low <= value <= high:
            return value
        self._report("number-out-of-range", word.source, f"{word.text} is not from {low} to {high}", hint)
        return None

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
        owners = enums_with(word.text, enums, enum)
        allowed = self._settings.flags.bare_enum_members
        if owners and allowed:
            return enums[owners[0]][word.text]
        if owners:
            message = f"{word.text!r} lacks its enum's name"
            hint = LEGACY_HINT if owners[0] == LISTED else f"write {owners[0]}::{word.text}"
        else:
            message = f"{word.text!r} is not a number or a known name" + ", and counts as 0" * allowed
            hint = LEGACY_HINT if word.text.isupper() or as_member(word.text) else "write Type::Member"
        if allowed:
            self._undefined.add(word.source)
            hint = "add it to the game's list of names" if LISTED in enums else _LIST_HINT
            hint = nearest(word.text, self._listed) or hint
        self._report("name-undefined", word.source, message, hint)
        return 0 if allowed else None

    def _not_a_number(self, word: Word, wanted: str) -> None:
        hint = misspelling(word.text) or number_hint(word.text)
        self._report("number-invalid", word.source, f"{word.text!r} is not {wanted}", hint)


def enums_with(name: str, enums: Enums, first: str) -> list[str]:
    """Return the enums that have a member of this name, in the order in which a bare name is sought."""
    owners = (kind for kind in enums if name in enums[kind])
    return sorted(owners, key=lambda kind: (kind != LISTED, kind != first))


def without_plus(number: str) -> str:
    """Return a float argument without the plus sign that old engines allowed."""
    return re.sub(r"^\+(?=[\d.])", "", number)
