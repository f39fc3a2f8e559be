"""Writes baked descriptions, with their boxes, as packs and reads them back. Meshes have their own."""

import re
from collections.abc import Mapping

import msgspec
import numpy as np

from sprue.core import limits
from sprue.core.arrays import Doubles, frozen
from sprue.core.damage import MalformedError, damage_in
from sprue.core.settings import ModelLimits
from sprue.fo3d.layout import Moves
from sprue.model import Definition
from sprue.model.bounds import BoxKey
from sprue.model.links import HEAVIEST_MORPH
from sprue.pack.container import Buffer, Reader, Writer, to_json

KIND = "model"


class _Model(msgspec.Struct):
    definition: Definition
    box_keys: int
    """The number of an (n, 2) array: the link and the clip of each box."""
    boxes: int
    """The number of the (n, 2, 3) array of boxes."""


def pack_model(definition: Definition, boxes: Mapping[BoxKey, Doubles], dialect: str) -> bytes:
    """Return the pack of a definition, and of the boxes that `MeasuredBounds.table` gives."""
    writer, keys = Writer(), sorted(boxes)
    content = _Model(
        definition,
        writer.add(np.array(keys, np.int32).reshape(-1, 2)),
        writer.add(np.array([boxes[key] for key in keys], np.float32).reshape(-1, 2, 3)),
    )
    return writer.finish(KIND, dialect, content)


def unpack_model(data: Buffer, name: str) -> tuple[Definition, dict[BoxKey, Doubles]]:
    """Return the definition and the boxes in a pack."""
    reader = Reader(data, name)
    with damage_in(name):
        content = reader.content(KIND, _Model)
        keys, boxes = reader.take(content.box_keys, np.int32), reader.take(content.boxes, np.float32)
        if keys.shape[1:] != (2,) or boxes.shape != (len(keys), 2, 3):
            raise MalformedError("its boxes do not match their keys")
        if not (np.isfinite(boxes).all() and (boxes[:, 0] <= boxes[:, 1]).all()):
            raise MalformedError("a box is inside out, or not finite")
    return content.definition, dict(zip(map(tuple, keys.tolist()), frozen(boxes, float), strict=True))


def with_moved_lines(data: Buffer, name: str, file: str, moves: Moves) -> bytes:
    """Return a model's pack as it would be baked after the lines of one of its source files have moved.

    Each `Source` is changed where it stands in the JSON, which takes a fraction of the time of decoding it.
    """
    opening = b"[" + to_json(file) + b","

    def moved(match: re.Match[bytes]) -> bytes:
        line, later = moves[int(match[1])]
        return b"%s%d,%s,%d,%d," % (opening, line, match[2], int(match[3]) + later, int(match[4]) + later)

    source = re.compile(re.escape(opening) + rb"([1-9]\d*),(\d+),(\d+),(\d+),")
    return Reader(data, name).rewritten(lambda header: source.sub(moved, header))


def check_ranges(definition: Definition, most: ModelLimits) -> None:
    """Refuse a stored definition whose numbers no bake would pass, where the runtime relies on them."""
    links = (definition.default, *definition.links)
    layers = [
        *(link.layer for link in links),
        *(item.layer for link in links for item in link.disabled_layers),
        *(layer for link in links for cut in link.cuts for layer in cut.layers),
        *(cover.layer for link in links for cover in link.covers),
        *(override.layer for override in definition.layer_overrides),
    ]
    slots = [override.slot or 0 for link in links for override in link.overrides]
    sidecar = definition.sidecar
    groups = [*sidecar.groups, *(g for tracks in sidecar.animations for g in tracks)] if sidecar else []
    ticks = (
        [t for tracks in sidecar.animations for keys in tracks.values() for t, _ in keys] if sidecar else []
    )
    for what, numbers, count in (
        ("layer", layers, most.layers),
        ("texture slot", slots, most.textures),
        ("visibility group", groups, limits.VISIBILITY_GROUPS.most),
        ("tick", ticks, 2**32),
    ):
        if any(not 0 <= number < count for number in numbers):
            raise MalformedError(f"a {what} is out of range")
    aliases = (*definition.state_aliases.items(), *definition.action_aliases.items())
    pairs = (*(anim.pair for anim in definition.anims), *aliases)
    if any(not -(2**31) <= number < 2**31 for pair in pairs for number in pair):
        raise MalformedError("a state or an action is out of range")
    if any(anim.speed <= 0 for anim in definition.anims) or any(link.speed < 0 for link in links):
        raise MalformedError("a speed is out of range")
    if any(not 0 <= channel <= 1 for link in links for tint in link.tints for channel in tint.color):
        raise MalformedError("a tint is out of range")
    if any(abs(morph.weight) > HEAVIEST_MORPH for link in links for morph in link.morphs):
        raise MalformedError("the weight of a morph target is out of range")
