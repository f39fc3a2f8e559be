"""Settles which `Anim` lines count in an old game, whose engine mapped only the clips that it had loaded."""

from collections.abc import Callable
from dataclasses import replace

from sprue.baking.source_mesh import SourceMesh
from sprue.core.diagnostics import Finding
from sprue.core.enums import LISTED
from sprue.core.settings import Settings
from sprue.fo3d import AnimLine, Description, Word
from sprue.model import Pair


def with_loaded_anims(
    description: Description, settings: Settings, clip_file: Callable[[AnimLine], SourceMesh | None]
) -> Description:
    """Return a description with the mappings that an old engine would make.

    A number in place of a clip counts, from 0, among the lines whose clips exist. In a game with a list of
    names, a line whose clip does not exist leaves its pair to a later line.
    """
    lines = description.anim_lines
    has_spares = LISTED in settings.enums and len(lines) > len(description.anims)
    if not (has_spares or any(map(_is_number, lines))):
        return description
    loaded = [line for line in lines if (mesh := clip_file(line)) and mesh.clip(line.clip.text)]
    places = {line.source for line in loaded}
    firsts: dict[Pair, AnimLine] = {}
    working: dict[Pair, AnimLine] = {}
    for line in lines:
        if firsts.setdefault(line.pair, line) is not line and not has_spares:
            continue
        if line.source in places:
            working.setdefault(line.pair, line)
        elif _is_number(line) and int(line.clip.text) < len(loaded):
            _, file, clip, *_ = loaded[int(line.clip.text)]
            named = Word(clip.text, line.clip.source, line.clip.written)
            working.setdefault(line.pair, line._replace(file=file, clip=named))
    explained = {
        description.statement(
            line.source
        ).source: f"that one has no clip {firsts[pair].clip.text!r}, so this counts"
        for pair, line in working.items()
        if line.source != firsts[pair].source
    }
    faults = (
        (code, Finding(found.source, found.message, explained.get(found.source, found.hint)))
        for code, found in description.faults
    )
    return replace(description, anims=tuple((firsts | working).values()), faults=tuple(faults))


def _is_number(line: AnimLine) -> bool:
    return line.clip.text.isascii() and line.clip.text.isdecimal() and len(line.clip.text) < 10
