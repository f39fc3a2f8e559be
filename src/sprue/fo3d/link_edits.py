"""Writes a link's bone and numbers back to the lines that set them."""

from collections.abc import Mapping

from sprue.core.dialects import DIALECTS, Dialect
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.core.tree import Tree
from sprue.fo3d.description import Description, Statement
from sprue.fo3d.directives import DIRECTIVES, FIELDS
from sprue.fo3d.edits import Editor
from sprue.fo3d.numbers import format_float, single
from sprue.fo3d.quoting import checked_spelling
from sprue.model import Link

_SCALES = DIRECTIVES["Scale"].fields


def link_fields(link: Link) -> dict[str, float | str]:
    """Return the final values of `Link`, `RotX` and the other fields, signed as in a description."""
    return {
        "Link": link.bone,
        **dict(zip(FIELDS, (*link.rot, *link.move, *link.scale, link.speed), strict=True)),
    }


def placeholder_fields(description: Description, link: Link) -> set[str]:
    """Return the fields of a link to which a `%name%` contributes. They are set by an `Include`."""
    return {
        field
        for field in link_fields(link)
        if any(word.replaced for statement in _setters(description, link, field) for word in statement.words)
    }


def set_link_fields(
    tree: Tree,
    description: Description,
    link: Link,
    fields: Mapping[str, float | str],
    flags: Dialect = DIALECTS["standard"],
) -> dict[str, bytes]:
    """Return the new bytes of each file that must change for a link's fields to end at these values.

    A plain assignment gets a new argument. After a `+` or `*` form, or a `Scale` whose axes part ways, an
    assignment is added. A `Link` of "" is removed. Nothing is written to disk.
    """
    changes = _changes(description, link, fields)
    if changes.get("Link"):
        changes["Link"] = checked_spelling(changes["Link"], flags)
    editors: dict[str, Editor] = {}

    def editor(statement: Statement) -> Editor:
        path = statement.source.file
        return editors.get(path) or editors.setdefault(path, Editor(path, tree.read(path)))

    for name, text in changes.items():
        setters = _setters(description, link, _SCALES[0] if name == "Scale" else name)
        if not text:
            for statement in setters:
                editor(statement).remove(statement.source)
        elif setters and setters[-1].directive.name == name:
            editor(setters[-1]).replace(setters[-1].arguments[0].source, text)
        else:
            anchor = setters[-1] if setters else _end_of_line(description, link)
            editor(anchor).insert_after(anchor.source, f"{name} {text}")
    return {path: editor.result() for path, editor in editors.items()}


def _changes(description: Description, link: Link, fields: Mapping[str, float | str]) -> dict[str, str]:
    """Return the arguments that must change, by directive. Three equal scales become one `Scale`."""
    now = {field: _argument(field, value) for field, value in link_fields(link).items() if field != "Link"}
    now["Link"] = link.bone
    for field in fields.keys() - now.keys():
        raise SprueError(f"a link has no field {field!r}", nearest_or_all(field, now))
    wanted = {field: _argument(field, fields[field]) if field in fields else now[field] for field in now}
    changes = {field: wanted[field] for field in ("Link", *FIELDS) if wanted[field] != now[field]}
    for field in sorted(changes.keys() & placeholder_fields(description, link)):
        where = link.set_by[field][-1]
        raise SprueError(f"{field} comes from a %name%, at {where}", "change it in the Include that sets it")
    last = {link.set_by.get(field, (None,))[-1] for field in _SCALES}
    if len(last) == 1 and len({changes.get(field) for field in _SCALES}) == 1 and _SCALES[0] in changes:
        changes["Scale"] = [changes.pop(field) for field in _SCALES].pop()
    return changes


def _argument(field: str, value: float | str) -> str:
    if field == "Link":
        if not isinstance(value, str):
            raise SprueError(f"Link must be the name of a node, not {value!r}")
        return value
    if isinstance(value, str) or single(value) is None:
        raise SprueError(f"{field} must be a finite number, not {value!r}")
    return format_float(value)


def _setters(description: Description, link: Link, field: str) -> list[Statement]:
    return [description.statement(source) for source in link.set_by.get(field, ())]


def _end_of_line(description: Description, link: Link) -> Statement:
    """Return the last of a link's statements on the line that starts the link."""
    own = [statement for statement in description.statements if statement.link == link.source]
    if not own:
        raise SprueError(f"{description.path} has no statement for this link", "add a Root line to it")
    first = own[0].source
    place = (first.file, first.line, first.included_from)
    return [s for s in own if (s.source.file, s.source.line, s.source.included_from) == place][-1]
