"""Writes, lists and removes the watches that the builders make. Each is one statement of a Lua function."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from sprue.entities.lua import edits
from sprue.entities.lua.literals import INDENT, Code, is_name, unquote
from sprue.entities.lua.syntax import Field, Span
from sprue.entities.writer import Kind, LuaFile

_WATCH_KEYS = ("watch", "also_watch")

# Statements are matched with their tokens joined by spaces, and each string replaced by its token's number.
_NUMBER = r"(?:- )?\d+\.?\d*(?:e[+-]?\d+)?"
_PLAY = r"(?P=self) : play \( \$(?P<{}>\d+) \)"
_CLIP_WATCH = re.compile(
    r"(?P<self>\w+) (?P<value>\w+) \| "
    rf"(?P<test>if (?P=value) == (?P<when>\$\d+|{_NUMBER}) then )?"
    rf"{_PLAY.format('clip')}(?(test)(?: else {_PLAY.format('otherwise')})? end)"
)
_ENTITY_WATCH = re.compile(
    r"(?P<entity>\w+) \| (?P=entity) : watch \( \$(?P<attribute>\d+) , "
    r"function \( (?P<value>\w+) \).* end \)( ;)?"
)
_ARGUMENT = rf"(?:(?P=value)|{_NUMBER}|(?P=entity) : get \( \$\d+ \))"
_WIRE = re.compile(
    r"(?P<entity>\w+) (?P<value>\w+) \| (?P<local>local part = )?(?P=entity) : part \( \$(?P<part>\d+) \) "
    r"(?(local)part \[ \$(?P<quoted>\d+) \] \( part(?: ,)?|: (?P<function>\w+) \()"
    rf"(?P<arguments>(?: {_ARGUMENT}(?: , {_ARGUMENT})*)?) \)(?: ;)?"
)


class ClipWatch(NamedTuple):
    """A Model plays `clip` when an attribute changes to `when` (or at all, if `None`), else `otherwise`."""

    attribute: str
    clip: str
    when: int | float | str | None = None
    otherwise: str | None = None

    @property
    def always_plays(self) -> bool:
        """Whether the watch plays a clip for every value."""
        return self.when is None or self.otherwise is not None


class Wire(NamedTuple):
    """An Object calls a function of one of its parts whenever an attribute changes."""

    attribute: str
    part: str
    function: str


Arguments = tuple[int | float | str, ...]
"""What a wire passes: numbers, and the names of the attributes whose values it passes."""


def add_clip_watch(file: LuaFile, model: str, watch: ClipWatch, *, keep_inherited: bool = False) -> LuaFile:
    """Add a watch to a Model, in place of any for the same attribute and value.

    The last clip to be played wins, so a watch that plays for every value goes before the others, and takes
    over what they played for other values. The Model's first watch of an attribute replaces the inherited
    ones, unless it is to `keep_inherited`.
    """
    used = [key for key in _WATCH_KEYS if _field(file, "Model", model, [key, watch.attribute])]
    keys = [used[-1] if used else _WATCH_KEYS[keep_inherited], watch.attribute]
    older = [old for old in clip_watches(file, model) if old.attribute == watch.attribute]
    moved = [old for old in older if old.when == watch.when or watch.always_plays]
    kept = [old._replace(otherwise=None) for old in moved if old.when not in (None, watch.when)]
    for new in (watch, *kept):
        file = _append(file, "Model", model, keys, ("self", "value"), partial(_clip_statement, file, new))
    for old in moved:
        file = remove_clip_watch(file, model, old)
    return file


def clip_watches(file: LuaFile, model: str) -> list[ClipWatch]:
    """Return a Model's own watches that have the form that `add_clip_watch` writes."""
    return [watch for watch, _, _ in _clip_watches(file, model)]


def remove_clip_watch(file: LuaFile, model: str, watch: ClipWatch) -> LuaFile:
    """Remove a watch that `clip_watches` lists."""
    for known, key, span in _clip_watches(file, model):
        if known == watch:
            file = file.edited(edits.remove(file.outline, *span))
            return _without_empty(file, "Model", model, [key, watch.attribute])
    return file


def add_wire(file: LuaFile, name: str, wire: Wire, arguments: Arguments | None = None) -> LuaFile:
    """Add a wire to an Object's `on_spawn`, or change its `arguments`. By default it passes the new value."""
    given = (wire.attribute,) if arguments is None else arguments
    if (wire, given) in wired_calls(file, name):
        return file
    statement = partial(_wire_statement, file, wire, given)
    return _append(remove_wire(file, name, wire), "Object", name, ["on_spawn"], ("entity",), statement)


def wires(file: LuaFile, name: str) -> list[Wire]:
    """Return each call of the form that `add_wire` writes, in the watches of an Object's `on_spawn`."""
    return [wire for wire, _, _ in _wires(file, name)]


def wired_calls(file: LuaFile, name: str) -> list[tuple[Wire, Arguments]]:
    """Return the `wires` of an Object, each with its arguments."""
    return [(wire, arguments) for wire, arguments, _ in _wires(file, name)]


def remove_wire(file: LuaFile, name: str, wire: Wire) -> LuaFile:
    """Remove a wire that `wires` lists, and its watch too if nothing else is in that."""
    span = next((span for known, _, span in _wires(file, name) if known == wire), None)
    if span is None:
        return file
    return _without_empty(file.edited(edits.remove(file.outline, *span)), "Object", name, ["on_spawn"])


def _without_empty(file: LuaFile, kind: Kind, name: str, keys: Sequence[str]) -> LuaFile:
    """Remove the functions and tables along a path of keys that hold nothing, not even a comment."""
    for count in range(len(keys), 0, -1):
        for field in _field(file, kind, name, keys[:count]):
            text = file.outline.between(field.value, field.last)
            if re.fullmatch(r"function\s*\([\w\s,]*\)\s*end|\{\s*\}", text):
                file = file.set(kind, name, keys[:count], None)
    return file


def _clip_statement(file: LuaFile, watch: ClipWatch, part: str, value: str) -> str:
    play = f"{part}:play({file.spell(watch.clip)})"
    if watch.when is None:
        return play
    otherwise = f" else {part}:play({file.spell(watch.otherwise)})" if watch.otherwise else ""
    return f"if {value} == {file.spell(watch.when)} then {play}{otherwise} end"


def _wire_statement(file: LuaFile, wire: Wire, arguments: Arguments, entity: str) -> str:
    value = "value" if entity != "value" else "new_value"
    reads = {name: f"{entity}:get({file.spell(name)})" for name in arguments if isinstance(name, str)}
    reads[wire.attribute] = value
    spelt = [reads[each] if isinstance(each, str) else file.spell(each) for each in arguments]
    part = f"{entity}:part({file.spell(wire.part)})"
    call = f"{part}:{wire.function}({', '.join(spelt)})"
    if not is_name(wire.function):
        call = (
            f"local part = {part}\n{INDENT}part[{file.spell(wire.function)}]({', '.join(['part', *spelt])})"
        )
    return f"{entity}:watch({file.spell(wire.attribute)}, function({value})\n{INDENT}{call}\nend)"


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


def _field(file: LuaFile, kind: Kind, name: str, keys: Sequence[str]) -> list[Field]:
    return file.outline.follow(file.body(kind, name), keys)[len(keys) - 1 :]


def _match(file: LuaFile, form: re.Pattern[str], names: Sequence[str], span: Span) -> re.Match[str] | None:
    """Match some statements of a function whose parameters are `names`."""
    tokens = file.outline.tokens
    words = (f"${i}" if tokens[i].kind == "string" else tokens[i].text for i in range(span[0], span[1] + 1))
    return form.fullmatch(" ".join([*names, "|", *words]))


def _matches(file: LuaFile, field: Field, form: re.Pattern[str]) -> Iterator[tuple[re.Match[str], Span]]:
    names = edits.parameters(file.outline, field) or []
    for span in edits.body(file.outline, field):
        if found := _match(file, form, names, span):
            yield found, span


def _string(file: LuaFile, token: str) -> str:
    return unquote(file.outline.word(int(token.removeprefix("$"))))


def _constant(file: LuaFile, words: str) -> int | float | str:
    """Return the number that some matched words spell, or else the first string among them."""
    if string := re.search(r"\$\d+", words):
        return _string(file, string[0])
    number = words.replace(" ", "")
    return int(number) if number.lstrip("-").isdigit() else float(number)


def _clip_watches(file: LuaFile, model: str) -> Iterator[tuple[ClipWatch, str, Span]]:
    """Yield each watch with the key of its table and its statement."""
    for key in _WATCH_KEYS:
        tables = [file.outline.table_of(field) for field in _field(file, "Model", model, [key])]
        for field in file.outline.fields(tables[0]) if tables and tables[0] is not None else ():
            for found, span in _matches(file, field, _CLIP_WATCH) if isinstance(field.key, str) else ():
                when = found["when"] and _constant(file, found["when"])
                otherwise = found["otherwise"] and _string(file, found["otherwise"])
                yield ClipWatch(str(field.key), _string(file, found["clip"]), when, otherwise), key, span


def _wires(file: LuaFile, name: str) -> Iterator[tuple[Wire, Arguments, Span]]:
    """Yield each wire with its text: its call, or its whole watch if that holds nothing else."""
    outline = file.outline
    for field in _field(file, "Object", name, ["on_spawn"]):
        for watch, whole in _matches(file, field, _ENTITY_WATCH):
            function = int(watch["attribute"]) + 2
            body = outline.between(outline.closer(function + 1), outline.closer(function))
            statements = outline.statements(function)
            pairs = [(first, last) for (first, _), (_, last) in pairwise(statements)]
            for span in (*statements, *pairs):
                if call := _match(file, _WIRE, [watch["entity"], watch["value"]], span):
                    is_alone = body.replace(outline.between(*span), " ", 1).split() == [")", "end"]
                    yield *_wire(file, _string(file, watch["attribute"]), call), whole if is_alone else span


def _wire(file: LuaFile, attribute: str, call: re.Match[str]) -> tuple[Wire, Arguments]:
    given = [words.strip() for words in call["arguments"].split(",") if words]
    arguments = tuple(attribute if words == call["value"] else _constant(file, words) for words in given)
    function = call["function"] or _string(file, call["quoted"])
    return Wire(attribute, _string(file, call["part"]), function), arguments
