"""The rule about names that are read only in part, for want of quotes."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.links import morph_names
from sprue.baking.rules.registry import rule
from sprue.core.diagnostics import Finding, Source
from sprue.fo3d.quoting import longer_readings, speller
from sprue.fo3d.words import items
from sprue.model import Link, parent_reference

_SPLITTERS = {"#": "the comment mark #", ";": "the comment mark ;", "-": "a hyphen"}


class _Use(NamedTuple):
    """A place where a description names something, with what it could have named there."""

    source: Source
    name: str
    known: Collection[str]
    """The names that can be split. Those of clips are in lower case, as any case reaches them."""
    in_list: bool = False
    is_clip: bool = False


@rule("name-split")
def names_are_whole(model: ResolvedDescription) -> Iterator[Finding]:
    """A name should not be cut short where the line goes on to spell a longer name that exists."""
    for source, name, known, in_list, is_clip in _uses(model):
        if not (known and name):
            continue
        source = _where_written(model, source)
        rest = model.rest_of_line(source)
        start = rest.find(name)  # after a `~` or a `Parent_`
        if start < 0 or '"' in rest[:start]:
            continue
        longer = (text for text in longer_readings(rest[start:]) if len(text) > len(name))
        if whole := next((text for text in longer if (text.lower() if is_clip else text) in known), None):
            cause = _SPLITTERS.get(whole[len(name) :].lstrip()[0], "a space")
            hint = f"did you mean {speller(model.settings.flags, in_list=in_list)(whole)}?"
            yield Finding(source, f"{cause} splits {whole!r}, so this is read as {name!r}", hint)


def _where_written(model: ResolvedDescription, source: Source) -> Source:
    """Follow a word that is only a `%name%` to the value that its `Include` gives."""
    while source.included_from and (rest := model.rest_of_line(source).lstrip("~")).startswith("%"):
        _, *pairs = model.description.statement(source.included_from).arguments
        named = zip(pairs[::2], pairs[1::2], strict=False)
        value = next((value for name, value in named if rest.startswith(f"%{name.text}%")), None)
        if value is None:
            break
        source = value.source
    return source


def _uses(model: ResolvedDescription) -> Iterator[_Use]:
    description, body = model.description, model.mesh
    if body is None:
        return
    for word in filter(None, (description.rotation_bone, *description.fast_transition_bones)):
        yield _Use(word.source, word.text, body.splittable_nodes)
    for line in description.anims:
        if file := model.clip_file(line):
            yield _Use(line.clip.source, line.clip.text, file.splittable_clips, is_clip=True)
    for link in model.unsettled:
        if link.bone and body.splittable_nodes:
            yield _Use(link.set_by["Link"][-1], link.bone, body.splittable_nodes)
        for override in link.overrides if body.splittable_nodes else ():
            yield _Use(override.source, parent_reference(override.name) or "", body.splittable_nodes)
        for morph in link.morphs:
            if not model.rest_of_line(morph.source).startswith('"'):
                yield _Use(morph.source, morph.name, {*morph_names(model.owner(link) or model)})
        if link.disabled_meshes or link.enabled_meshes or link.overrides or link.tints or link.cuts:
            yield from _uses_of_target(model, link)


def _uses_of_target(model: ResolvedDescription, link: Link) -> Iterator[_Use]:
    """Yield the names that a link gives of the mesh which it changes, and of the files of its cuts."""
    nodes = target.splittable_nodes if (target := model.target(link)) else frozenset()
    if nodes:
        listed = (*link.disabled_meshes, *link.enabled_meshes)
        yield from (_Use(item.source, item.mesh, nodes, in_list=True) for item in listed)
        selections = {(item.mesh_source, item.mesh) for each in (link.overrides, link.tints) for item in each}
        yield from (_Use(source, name, nodes) for source, name in selections if source)
    for cut in link.cuts:
        words, file = model.description.statement(cut.source).arguments, model.open(cut.file)
        yield from (_Use(word.source, word.text, nodes) for word in words[3:-1])
        if file:
            yield from (_Use(w.source, w.text, file.splittable_nodes, in_list=True) for w in items(words[2]))
            yield _Use(words[-1].source, cut.unskin_shape, file.splittable_nodes)
