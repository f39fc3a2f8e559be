"""Adds layers, values and links to a description's text, copies values, and deletes them all.

A new layer or value is written into the description itself, never into a template that others include.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sprue.fo3d.description import NO_LAYER, Description, Statement
from sprue.fo3d.rewriting import Editors, Files, Meaning, Rewriter, Way, meaning
from sprue.fo3d.words import items
from sprue.model import Link

_FURTHER_LINK = " " * len("Value 1 ")
_LAYER_LISTS = {"DisableLayer": 0, "Cover": 0, "Cut": 1}
"""Which argument of a directive lists layers."""


class Selected(NamedTuple):
    """A statement, with the layer and the value that are selected once it has been read."""

    statement: Statement
    layer: int | None
    value: int | None

    @property
    def name(self) -> str:
        return self.statement.directive.name

    @property
    def starts_link(self) -> bool:
        return self.statement.link == self.statement.keyword.source


class NewLink(NamedTuple):
    """A link that is to be written: an `Attach` of `child`, or else a `Root`."""

    child: str = ""
    modifiers: str = ""
    """The words that follow, as in `Link Head Cover 0`."""
    expected: Meaning = {}  # noqa: RUF012 (it is never changed)
    """What those words must turn out to mean."""

    def words(self, text: Rewriter, file: str) -> str:
        start = f"Attach {text.path_word(self.child, file)}" if self.child else "Root"
        return f"{start} {self.modifiers}".rstrip()

    def meaning(self, layer: int, value: int) -> Meaning:
        kind = "attach" if self.child else "root"
        return {"kind": kind, "child": self.child, "layer": layer, "value": value, **self.expected}


def selections(description: Description) -> Iterator[Selected]:
    """Yield every statement with what is selected there."""
    layer: int | None = None
    value: int | None = 0
    for statement in description.statements:
        if (word := statement.keyword.text.capitalize()) in ("Layer", "Value"):
            number = statement.values[0] if statement.values else None
            layer, value = (number, value) if word == "Layer" else (layer, number)
        yield Selected(statement, None if layer == NO_LAYER else layer, value)


def values_by_layer(description: Description) -> dict[int, dict[int, list[Link]]]:
    """Return the links of each value of each layer. A `Layer` line without values counts too."""
    selected = (s.values[0] for s in description.statements if s.directive.name == "Layer")
    found: dict[int, dict[int, list[Link]]] = {n: {} for n in selected if n not in (None, NO_LAYER)}
    for link in (link for link in description.links if link.layer != NO_LAYER):
        found[link.layer].setdefault(link.value, []).append(link)
    return found


def add_layer(text: Rewriter, layer: int, name: str) -> Files:
    """Add a `Layer` line that has no values yet."""

    def append(editors: Editors) -> None:
        editors[text.description.path].append_paragraph(_named(f"Layer {layer}", name))

    return text.proved([append], text.meanings().values())


def add_value(text: Rewriter, layer: int, value: int, link: NewLink, names: tuple[str, str]) -> Files:
    """Add a value with one link. The `names` of its layer and of itself become comments."""
    path = text.description.path
    line = _named(f"Value {value} {link.words(text, path)}", names[1])
    own = [
        each
        for each in selections(text.description)
        if each.layer == layer
        and not each.statement.keyword.source.included_from
        and (each.statement.link or each.name in ("Layer", "Value"))
    ]

    def below_the_last(editors: Editors) -> None:
        values = [each.statement for each in own if each.name == "Value"]
        before = editors[path].before(values[-1].source) if values else ""
        start = _indent(before) + f"Layer {layer} " * before.lstrip().startswith("Layer")
        editors[path].insert_below(own[-1].statement.words[-1].source, start + line)

    def at_the_end(editors: Editors) -> None:
        editors[path].append_paragraph(f"{_named(f'Layer {layer}', names[0])}\n{line}")

    ways = [below_the_last, at_the_end] if own else [at_the_end]
    return text.proved(ways, [*text.meanings().values(), link.meaning(layer, value)])


def add_link(text: Rewriter, layer: int, value: int, link: NewLink) -> Files:
    """Add a link to a value, after its others. It takes the place of a lone `Root` that does nothing."""
    siblings = values_by_layer(text.description)[layer][value]
    statements, expected = text.statements_of(siblings[-1]), text.meanings()
    first, last = statements[0], statements[-1]

    def instead(editors: Editors) -> None:
        editors.of(first).replace(first.source, link.words(text, first.source.file))

    def below(editors: Editors) -> None:
        before = editors.of(first).before(first.source)
        indent = _indent(before) + _FURTHER_LINK * bool(before.strip())
        editors.of(last).insert_below(last.words[-1].source, indent + link.words(text, last.source.file))

    def beside(editors: Editors) -> None:
        editors.of(last).insert_after(last.source, link.words(text, last.source.file))

    def at_the_end(editors: Editors) -> None:
        path = text.description.path
        editors[path].append_paragraph(f"Layer {layer}\nValue {value} {link.words(text, path)}")

    ways: list[Way] = [below, beside, at_the_end]
    if len(siblings) == len(statements) == 1 and siblings[0].kind == "root":
        ways = [instead]
        del expected[siblings[0].source]
    return text.proved(ways, [*expected.values(), link.meaning(layer, value)])


def copy_value(
    text: Rewriter, links: Sequence[Link], layer: int, value: int, names: tuple[str, str]
) -> Files:
    """Add a value whose links say what these links say, in the same words."""
    files = Files()
    for link in links:
        _, *modifiers = text.statements_of(link)
        words = " ".join(statement.written for statement in modifiers)
        new = NewLink(link.child, words, meaning(link) | {"layer": layer, "value": value})
        now = text.after(files)
        files |= add_link(now, layer, value, new) if files else add_value(now, layer, value, new, names)
    return files


def delete_link(text: Rewriter, link: Link) -> Files:
    """Delete a link with its modifiers. A value's only link leaves a `Root`, so that the value stays."""
    statements, expected = text.statements_of(link), text.meanings()
    is_alone = len(values_by_layer(text.description)[link.layer][link.value]) == 1

    def delete(editors: Editors) -> None:
        editors.delete(statements[is_alone:])
        if is_alone:
            editors.of(statements[0]).replace(statements[0].source, "Root")

    del expected[link.source]
    left = [meaning(Link("root", link.source, link.layer, link.value))] * is_alone
    return text.proved([delete], [*expected.values(), *left])


def delete_values(text: Rewriter, layer: int, value: int | None, names: Iterable[str] = ()) -> Files:
    """Delete one value, or with `None` a whole layer and the mentions of it in other lines.

    A comment goes with its line if it is one of `names`.
    """
    links = {k.source for k in text.description.links if k.layer == layer and value in (None, k.value)}
    everything, comments = list(selections(text.description)), set(names)

    def is_inside(each: Selected) -> bool:
        return each.layer == layer and value in (None, each.value)

    def is_doomed(each: Selected) -> bool:
        statement = each.statement
        return statement.link in links or (
            statement.directive.modifies_link and not statement.link and is_inside(each)
        )

    own = [each.statement for each in everything if is_doomed(each)]
    layer_lines = [each.statement for each in everything if each.name == "Layer" and each.layer == layer]
    idle_layers = _idle(everything, "Layer", is_doomed, lambda each: value is None and each.layer == layer)
    stays = value is not None and len(idle_layers) == len(layer_lines)
    selectors = [*idle_layers[stays:], *_idle(everything, "Value", is_doomed, is_inside)]

    def delete(editors: Editors, doomed: list[Statement]) -> None:
        for statement in _with_whole_includes(text.description, doomed):
            editor, is_layer = editors.of(statement), statement.directive.name == "Layer"
            editor.delete(
                statement, with_comment=editor.comment(statement.source) in comments, with_gap=is_layer
            )
        if value is None:
            _forget_layer(
                text, editors, layer, [each.statement for each in everything if not is_doomed(each)]
            )

    ignored = layer if value is None else None
    expected = [link for source, link in text.meanings(ignored).items() if source not in links]
    return text.proved(
        [partial(delete, doomed=own + selectors), partial(delete, doomed=own)], expected, ignored
    )


def _idle(
    everything: Sequence[Selected],
    selector: str,
    is_doomed: Callable[[Selected], bool],
    is_inside: Callable[[Selected], bool],
) -> list[Statement]:
    """Return the `Layer` or `Value` statements that select nothing but what is being deleted."""
    starts = [at for at, each in enumerate(everything) if each.name == selector]
    idle = []
    for start, end in zip(starts, [*starts[1:], len(everything)], strict=False):
        fates = [is_doomed(each) for each in everything[start:end] if each.starts_link]
        if all(fates) and (fates or is_inside(everything[start])):
            idle.append(everything[start].statement)
    return idle


def _with_whole_includes(description: Description, doomed: list[Statement]) -> list[Statement]:
    """Return statements to delete, with an `Include` in the place of all that it brings."""
    fated = {statement.keyword.source: statement for statement in doomed}
    for include in reversed([s for s in description.statements if s.directive.name == "Include"]):
        sources = (statement.keyword.source for statement in description.statements)
        brought = [source for source in sources if source.included_from == include.keyword.source]
        if brought and all(source in fated for source in brought):
            fated = {source: statement for source, statement in fated.items() if source not in brought}
            fated[include.keyword.source] = include
    return list(fated.values())


def _forget_layer(text: Rewriter, editors: Editors, layer: int, statements: list[Statement]) -> None:
    """Take a layer out of `DisableLayer`, `Cover`, `Cut` and `AnimLayerValue`.

    A mention stays in a file through which another description keeps the layer. To `Cover` and `Cut`, 0 is
    the body.
    """
    keepers = (
        other
        for other in text.others
        if any(k.layer == layer and k.source.file not in text.description.files for k in other.links)
    )
    spared = {file for other in keepers for file in other.files}
    for statement in (s for s in statements if s.source.file not in spared):
        name = statement.directive.name
        if name == "AnimLayerValue" and statement.values[2] == layer:
            editors.delete([statement])
        elif name in _LAYER_LISTS and (layer or name == "DisableLayer"):
            at = _LAYER_LISTS[name]
            mentions = {item.text for number, item in statement.values[at] or () if number == layer}
            kept = [item.text not in mentions for item in items(statement.arguments[at])]
            if mentions:
                editors.relist(statement, at, kept.__getitem__)


def _named(line: str, name: str) -> str:
    return f"{line}  # {name}" if name else line


def _indent(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]
