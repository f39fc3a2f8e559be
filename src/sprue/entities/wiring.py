"""Writes, lists and removes the watches that the builders make. Each is one statement of a Lua function."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sprue.entities.lua import edits
from sprue.entities.lua.literals import INDENT, Code, is_name, unquote
from sprue.entities.lua.syntax import Field
from sprue.entities.writer import Kind, LuaFile

# Statements are matched with their tokens joined by spaces, and each string replaced by its token's number.
_PLAY = r"(?P=self) : play \( \$(?P<{}>\d+) \)"
_CLIP_WATCH = re.compile(
    r"(?P<self>\w+) (?P<value>\w+) \| "
    r"(?P<test>if (?P=value) == (?P<when>\$\d+|(?:- )?\d+\.?\d*(?:e[+-]\d+)?) then )?"
    rf"{_PLAY.format('clip')}(?(test)(?: else {_PLAY.format('otherwise')})? end)"
)
_WIRE = re.compile(
    r"(?P<entity>\w+) \| (?P=entity) : watch \( \$(?P<attribute>\d+) , function \( (?P<value>\w+) \) "
    r"(?P<local>local part = )?(?P=entity) : part \( \$(?P<part>\d+) \) "
    r"(?(local)part \[ \$(?P<quoted>\d+) \] \( part ,|: (?P<function>\w+) \() (?P=value) \) end \)"
)


class ClipWatch(NamedTuple):
    """A Model plays `clip` when an attribute changes to `when` (or at all, if `None`), else `otherwise`."""

    attribute: str
    clip: str
    when: int | float | str | None = None
    otherwise: str | None = None


class Wire(NamedTuple):
    """An Object hands each new value of an attribute to a function of one of its parts."""

    attribute: str
    part: str
    function: str


def add_clip_watch(file: LuaFile, model: str, watch: ClipWatch) -> LuaFile:
    """Add a watch to a Model, in place of any for the same attribute and value."""
    for old in clip_watches(file, model):
        if (old.attribute, old.when) == (watch.attribute, watch.when):
            file = remove_clip_watch(file, model, old)

    def statement(part: str, value: str) -> str:
        play = f"{part}:play({file.spell(watch.clip)})"
        if watch.when is None:
            return play
        otherwise = f" else {part}:play({file.spell(watch.otherwise)})" if watch.otherwise else ""
        return f"if {value} == {file.spell(watch.when)} then {play}{otherwise} end"

    return _append(file, "Model", model, ["watch", watch.attribute], ("self", "value"), statement)


def clip_watches(file: LuaFile, model: str) -> list[ClipWatch]:
    """Return a Model's own watches that have the form that `add_clip_watch` writes."""
    return [watch for watch, _ in _clip_watches(file, model)]


def remove_clip_watch(file: LuaFile, model: str, watch: ClipWatch) -> LuaFile:
    """Remove a watch that `clip_watches` lists."""
    span = next((span for known, span in _clip_watches(file, model) if known == watch), None)
    return _remove(file, "Model", model, ["watch", watch.attribute], span)


def add_wire(file: LuaFile, name: str, wire: Wire) -> LuaFile:
    """Add a watch to an Object's `on_spawn`, unless it is there."""

    def statement(entity: str) -> str:
        value = "value" if entity != "value" else "new_value"
        part = f"{entity}:part({file.spell(wire.part)})"
        call = f"{part}:{wire.function}({value})"
        if not is_name(wire.function):
            call = f"local part = {part}\n{INDENT}part[{file.spell(wire.function)}](part, {value})"
        return f"{entity}:watch({file.spell(wire.attribute)}, function({value})\n{INDENT}{call}\nend)"

    if wire in wires(file, name):
        return file
    return _append(file, "Object", name, ["on_spawn"], ("entity",), statement)


def wires(file: LuaFile, name: str) -> list[Wire]:
    """Return the watches in an Object's `on_spawn` that have the form that `add_wire` writes."""
    return [wire for wire, _ in _wires(file, name)]


def remove_wire(file: LuaFile, name: str, wire: Wire) -> LuaFile:
    """Remove a watch that `wires` lists."""
    span = next((span for known, span in _wires(file, name) if known == wire), None)
    return _remove(file, "Object", name, ["on_spawn"], span)


def _append(
    file: LuaFile, kind: Kind, name: str, keys: list[str], names: Sequence[str], statement: Callable[..., str]
) -> LuaFile:
    if not _field(file, kind, name, keys):
        file = file.set(kind, name, keys, Code(f"function({', '.join(names)})\nend"))
    [field] = _field(file, kind, name, keys)
    file = file.edited(edits.with_parameters(file.outline, field, names))
    [field] = _field(file, kind, name, keys)
    given = (edits.parameters(file.outline, field) or names)[: len(names)]
    return file.edited(edits.append_statement(file.outline, field, statement(*given)))


def _remove(file: LuaFile, kind: Kind, name: str, keys: list[str], span: tuple[int, int] | None) -> LuaFile:
    """Remove a statement, and its function too if nothing is left in that, not even a comment."""
    if span is None:
        return file
    file = file.edited(edits.remove(file.outline, *span))
    [field] = _field(file, kind, name, keys)
    empty = re.fullmatch(r"function\s*\([\w\s,]*\)\s*end", file.outline.between(field.value, field.last))
    return file.set(kind, name, keys, None) if empty else file


def _field(file: LuaFile, kind: Kind, name: str, keys: list[str]) -> list[Field]:
    return file.outline.follow(file.body(kind, name), keys)[len(keys) - 1 :]


def _matches(
    file: LuaFile, field: Field, form: re.Pattern[str]
) -> Iterator[tuple[re.Match[str], tuple[int, int]]]:
    tokens, names = file.outline.tokens, edits.parameters(file.outline, field) or []
    for first, last in edits.body(file.outline, field):
        words = (f"${i}" if tokens[i].kind == "string" else tokens[i].text for i in range(first, last + 1))
        if found := form.fullmatch(" ".join([*names, "|", *words])):
            yield found, (first, last)


def _string(file: LuaFile, token: str) -> str:
    return unquote(file.outline.word(int(token.removeprefix("$"))))


def _clip_watches(file: LuaFile, model: str) -> Iterator[tuple[ClipWatch, tuple[int, int]]]:
    tables = [file.outline.table_of(field) for field in _field(file, "Model", model, ["watch"])]
    for field in file.outline.fields(tables[0]) if tables and tables[0] is not None else ():
        for found, span in _matches(file, field, _CLIP_WATCH):
            when = found["when"] and _constant(file, found["when"].replace(" ", ""))
            otherwise = found["otherwise"] and _string(file, found["otherwise"])
            yield ClipWatch(str(field.key), _string(file, found["clip"]), when, otherwise), span


def _constant(file: LuaFile, text: str) -> int | float | str:
    if text.startswith("$"):
        return _string(file, text)
    return int(text) if text.lstrip("-").isdigit() else float(text)


def _wires(file: LuaFile, name: str) -> Iterator[tuple[Wire, tuple[int, int]]]:
    for field in _field(file, "Object", name, ["on_spawn"]):
        for found, span in _matches(file, field, _WIRE):
            function = found["function"] or _string(file, found["quoted"])
            yield Wire(_string(file, found["attribute"]), _string(file, found["part"]), function), span
