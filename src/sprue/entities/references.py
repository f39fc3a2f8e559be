"""Finds the strings that name a Model or an Object in a Lua file, and makes them name another."""

from collections.abc import Iterator
from typing import NamedTuple

from sprue.entities.document import Document, Kind
from sprue.entities.lua.edits import Splice
from sprue.entities.lua.syntax import Field, Outline, Span


class Reference(NamedTuple):
    """A string token that names a declaration."""

    token: int
    naming: tuple[Span, str, str] | None = None
    """For a part named after its Model: some tokens, and what to put around them. `{}` is `name = …`."""


def references(outline: Outline, kind: Kind, name: str) -> list[Reference]:
    """Return each `parent`, part and `attach` that names a Model, or each `forked_from` for an Object."""
    return sorted(
        found for found in _candidates(outline, kind) if outline.string(found.token, found.token) == name
    )


def redirection(file: Document, kind: Kind, old: str, new: str) -> Iterator[Splice]:
    """Yield the changes that make references name `new`. A part named after `old` keeps that name."""
    for token, naming in references(file.outline, kind, old):
        yield file.respelling(file.outline.tokens[token], new)
        if naming:
            (first, last), before, after = naming
            start, end = file.outline.tokens[first].start, file.outline.tokens[last].end
            yield Splice(start, start, before)
            yield Splice(end, end, after.format(f"name = {file.spell(old)}"))


def _candidates(outline: Outline, kind: Kind) -> Iterator[Reference]:
    for written in outline.declarations:
        if written.kind == kind:
            key = "parent" if kind == "Model" else "forked_from"
            yield from (Reference(f.value) for f in outline.follow(written.table, [key]) if f.value == f.last)
        elif kind == "Model":
            for parts in outline.follow(written.table, ["parts"]):
                table = outline.table_of(parts)
                yield from _parts(outline, [] if table is None else outline.fields(table))
    if kind == "Model":
        calls = (
            n
            for n, token in enumerate(outline.tokens)
            if token.text == "attach" and outline.word(n - 1) == ":"
        )
        yield from filter(None, (_attached(outline, call + 1) for call in calls))


def _parts(outline: Outline, entries: list[Field]) -> Iterator[Reference]:
    for entry in entries:
        table = outline.table_of(entry)
        if entry.value == entry.last:
            yield Reference(entry.value, ((entry.value, entry.last), "{ ", ", {} }}"))
        for model in outline.follow(table, [1]):
            if model.value == model.last:
                is_named = outline.follow(table, ["name"])
                yield Reference(model.value, None if is_named else ((model.value, model.last), "", ", {}"))


def _attached(outline: Outline, opener: int) -> Reference | None:
    """Return the Model of a call `attach(model, at, options)`. `at` and `options` may be left out."""
    arguments = outline.arguments(opener)
    if not arguments or arguments[0][0] != arguments[0][1]:
        return None
    model, last = arguments[0][0], arguments[-1]
    if (options := outline.table_at(*last)) is not None:
        is_named, is_empty = outline.field(options, "name"), not outline.fields(options)
        return Reference(
            model, None if is_named else ((options, options), "", " {} " if is_empty else " {},")
        )
    if opener == model:
        return Reference(model, (last, "(", ", {{ {} }})"))
    is_text = any(outline.tokens[end].kind == "string" for end in last) or outline.word(last[0]) == "nil"
    return Reference(model, (last, "", ", {{ {} }}") if len(arguments) < 3 and is_text else None)
