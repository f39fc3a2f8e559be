"""Writes what a link hides, covers, tints and morphs, and changes the file that it attaches.

Most calls take *holders*: links that act together, such as the `Root` links of one value. A line that one of
them has is changed where it stands, and a new one goes to the last of them.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from sprue.core.diagnostics import Source
from sprue.core.errors import SprueError
from sprue.fo3d.arguments import ALL
from sprue.fo3d.description import Statement
from sprue.fo3d.layer_edits import NewLink, add_link, values_by_layer
from sprue.fo3d.numbers import format_float
from sprue.fo3d.quoting import checked_spelling, spelt_list
from sprue.fo3d.rewriting import Editors, Files, Meaning, Rewriter, Way, meaning, rounded
from sprue.fo3d.words import items
from sprue.model import Link
from sprue.model.links import Triple

_UNWRITTEN = Source("")
_MESH_LISTS = ("DisableMesh", "EnableMesh", "DisableSubset")
_ON_SELECTED_MESH = ("Texture", "Effect", "Tint")


def roots_of(text: Rewriter, layer: int, value: int) -> list[Link]:
    """Return the `Root` links of a value. If it has none, return one that is written on first use."""
    roots = [link for link in values_by_layer(text.description)[layer][value] if link.kind == "root"]
    return roots or [Link("root", _UNWRITTEN, layer, value)]


def list_mesh(text: Rewriter, link: Link, directive: str, drawable: str) -> Files:
    """Add a drawable to a link's `DisableMesh` or `EnableMesh`."""
    text.require(directive)
    if drawable in ("", ALL):
        what = f"named {ALL}" if drawable else "that has no name"
        raise SprueError(f"a description cannot pick out a drawable {what}", "rename it in its mesh file")
    checked_spelling(drawable, text.settings.flags)
    lists = [s for s in text.statements_of(link) if s.directive.name == directive]
    longer: list[Way] = [lambda editors: editors.relist(lists[-1], 0, lambda _: True, [drawable])]
    change = {directive: {*meaning(link)[directive], drawable}}
    return _add(text, link, [f"{directive} {spelt_list([drawable])}"], change, longer if lists else [])


def unlist_mesh(text: Rewriter, link: Link, directive: str, drawable: str, every: Collection[str]) -> Files:
    """Take a drawable out of a link's `DisableMesh` or `EnableMesh`. `All` gives way to `every` other one."""
    listed = meaning(link)[directive]
    if not listed & {"", drawable}:
        message = f"{drawable} is hidden by its number, in the link at {link.source}"
        raise SprueError(message, "edit the text, or give it a name with `sprue migrate`")
    others = [name for name in every if name != drawable] if "" in listed else []

    def shorten(editors: Editors) -> None:
        for statement in (s for s in text.statements_of(link) if s.directive.name == directive):
            names = [item.text for item in items(statement.arguments[0])]
            kept = [name not in (drawable, ALL) for name in names]
            editors.relist(statement, 0, kept.__getitem__, others if ALL in names else ())

    return _take_away(text, link, [shorten], {directive: {*listed, *others} - {"", drawable}})


def set_cover(text: Rewriter, link: Link, layers: Collection[int]) -> Files:
    """Make an attachment cover these layers, or none."""
    lines = [statement for statement in text.statements_of(link) if statement.directive.name == "Cover"]
    word, change = "-".join(map(str, sorted(set(layers)))), {"Cover": sorted(set(layers))}
    if not layers:
        return _change(text, link, [lambda editors: editors.delete(lines)], change)
    text.require("Cover")

    def relist(editors: Editors) -> None:
        editors.replace(lines[0].arguments[0], word)
        editors.delete(lines[1:])

    return _change(text, link, [relist], change) if lines else _add(text, link, [f"Cover {word}"], change)


def set_tint(text: Rewriter, holders: Sequence[Link], drawable: str, colour: Triple | None) -> Files:
    """Tint one drawable, or with "" all of them. A `colour` of `None` takes the tint away."""
    link = next((k for k in reversed(holders) if any(t.mesh == drawable for t in k.tints)), holders[-1])
    tints, own = meaning(link)["Tint"], [tint for tint in link.tints if tint.mesh == drawable]
    lines = [text.description.statement(tint.source) for tint in own]
    if colour is None:
        selectors = [text.description.statement(tint.mesh_source) for tint in own if tint.mesh_source]
        ways = [partial(Editors.delete, statements=each) for each in ([*lines, *selectors], lines)]
        return _take_away(text, link, ways, {"Tint": {k: v for k, v in tints.items() if k != drawable}})
    text.require("Tint")
    numbers, change = rounded(colour), {"Tint": tints | {drawable: rounded(colour)}}
    if lines:
        return _change(text, link, [partial(_set_numbers, statement=lines[-1], numbers=numbers)], change)
    tint = " ".join(["Tint", *map(format_float, numbers)])
    selected = f"Mesh {checked_spelling(drawable or ALL, text.settings.flags)} {tint}"
    return _add(text, link, [selected, f"{selected} Mesh {ALL}"] if drawable else [tint, selected], change)


def set_morph(text: Rewriter, holders: Sequence[Link], name: str, weight: float | None) -> Files:
    """Set the weight of a morph target. A `weight` of `None` takes the line away."""
    link = next((k for k in reversed(holders) if any(m.name == name for m in k.morphs)), holders[-1])
    weights = meaning(link)["Morph"]
    lines = [text.description.statement(morph.source) for morph in link.morphs if morph.name == name]
    if weight is None:
        change = {"Morph": {other: own for other, own in weights.items() if other != name}}
        return _take_away(text, link, [lambda editors: editors.delete(lines)], change)
    text.require("Morph")
    numbers, change = rounded([weight]), {"Morph": weights | {name: rounded([weight])}}
    if lines:
        return _change(text, link, [partial(_set_numbers, statement=lines[-1], numbers=numbers)], change)
    words = f"Morph {checked_spelling(name, text.settings.flags)} {format_float(numbers[0])}"
    return _add(text, link, [words], change)


def replace_child(text: Rewriter, link: Link, new: NewLink, stale: Sequence[Statement]) -> Files:
    """Attach another file, with the modifiers of `new` in the place of the `stale` ones."""
    attach, expected = text.statements_of(link)[0], text.meanings()

    def replace(editors: Editors) -> None:
        path = text.path_word(new.child, attach.source.file)
        editors.replace(attach.arguments[0], f"{path} {new.modifiers}".rstrip())
        editors.delete(stale)

    expected[link.source] = new.meaning(link.layer, link.value)
    return text.proved([replace], expected.values())


def particular_to_child(text: Rewriter, link: Link, drawables: Collection[str]) -> Iterator[Statement]:
    """Yield the modifiers of an `Attach` that would not suit a file which has only these drawables."""
    selector: Statement | None = None
    is_used = False
    for statement in text.statements_of(link):
        name = statement.directive.name
        if name in ("Mesh", "Subset"):
            yield from [selector] if selector and not is_used else ()
            selector, is_used = statement, False
        elif name in _ON_SELECTED_MESH:
            is_lost = selector is not None and selector.arguments[0].text not in (ALL, *drawables)
            if is_lost or (name == "Texture" and not statement.arguments[1].text.startswith("Parent")):
                yield statement
            else:
                is_used = True
        elif name in _MESH_LISTS and any(
            i.text not in (ALL, *drawables) for i in items(statement.arguments[0])
        ):
            yield statement
    yield from [selector] if selector and not is_used else ()


def _set_numbers(editors: Editors, statement: Statement, numbers: Sequence[float]) -> None:
    """Set the last arguments of a statement. One that has its value already keeps its spelling."""
    count = len(numbers)
    for word, old, new in zip(statement.arguments[-count:], statement.values[-count:], numbers, strict=True):
        if rounded([old]) != (new,):
            editors.replace(word, format_float(new))


def _change(text: Rewriter, link: Link, ways: Sequence[Way], change: Meaning) -> Files:
    expected = text.meanings()
    expected[link.source] |= change
    return text.proved(ways, expected.values())


def _take_away(text: Rewriter, link: Link, ways: Sequence[Way], change: Meaning) -> Files:
    """Change a link. A `Root` that is left idle goes too, unless it is its value's only link."""
    if link.source == _UNWRITTEN:
        return {}
    is_idle = meaning(link) | change == meaning(Link("root", link.source, link.layer, link.value))
    if is_idle and len(values_by_layer(text.description)[link.layer][link.value]) > 1:
        others = (each for source, each in text.meanings().items() if source != link.source)
        return text.proved([lambda editors: editors.delete(text.statements_of(link))], others)
    return _change(text, link, ways, change)


def _add(
    text: Rewriter, link: Link, spellings: list[str], change: Meaning, tidier: Sequence[Way] = ()
) -> Files:
    """Add a modifier in the first of its spellings that works, unless one of the `tidier` ways does."""
    if link.source == _UNWRITTEN:
        return add_link(text, link.layer, link.value, NewLink("", spellings[0], change))
    ways = [partial(place, words) for place in _places(text, link) for words in spellings]
    return _change(text, link, [*tidier, *ways], change)


def _places(text: Rewriter, link: Link) -> Iterator[Callable[[str, Editors], None]]:
    """Yield functions that write more words for a link. The default link's go on a line of their own."""
    path, statements = text.description.path, text.statements_of(link)
    if link.kind != "default":
        last = [s for s in statements if s.source.included_from == link.source.included_from][-1]
        yield lambda words, editors: editors.of(last).insert_after(last.source, words)
        return
    own = [statement for statement in text.description.statements if not statement.source.included_from]
    models = [statement for statement in own if statement.directive.name == "Model"]
    for above in [*models[:1], *(s for s in own if s.link == link.source)][::-1][:2]:
        yield partial(_below, above)
    yield lambda words, editors: editors[path].insert_line(own[0].source.line, words)


def _below(statement: Statement, words: str, editors: Editors) -> None:
    editors.of(statement).insert_below(statement.words[-1].source, words)
