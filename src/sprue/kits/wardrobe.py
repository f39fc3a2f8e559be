"""What one body can wear and play."""

from collections.abc import Iterator
from typing import NamedTuple

from sprue.assets import Drawable
from sprue.fo3d.arguments import ALL
from sprue.fo3d.quoting import can_be_written
from sprue.kits.hanging import Hanger, Hung
from sprue.kits.inventory import Inventory
from sprue.kits.piece import Piece
from sprue.kits.slots import SLOTS, Slot, slot_of_garment, slots_named
from sprue.retargeting import BoneMap

_HANDY = 0.6
"""The largest prop of an unknown kind that is taken for something to hold, as a part of its wearer's size."""


class Item(NamedTuple):
    """Something to wear: a garment, a prop that is `hung`, or a drawable of the body itself."""

    slot: Slot
    name: str
    """The name of its file without the extension, or of its drawable."""
    path: str = ""
    """Its file, or "" for a drawable of the body."""
    hung: Hung | None = None


class Wardrobe(NamedTuple):
    """A body with all that suits it."""

    body: Piece
    items: list[Item]
    clip_files: list[Piece]


def wardrobe_of(body: Piece, inventory: Inventory) -> Wardrobe:
    """Try everything in a kit on one body. One that would have no clips takes those of the other bodies."""
    hanger = Hanger(body, inventory.bodies)
    items = [*_built_in(body, hanger)]
    for garment in (garment for garment, bodies in inventory.garments.items() if body in bodies):
        items.append(
            Item(slot_of_garment(garment.stem, body.regions_under(garment)), garment.stem, garment.path)
        )
    for prop in inventory.props:
        unknown = [SLOTS["weapon"]] * (prop.mesh.size < _HANDY * body.mesh.size)
        named = sorted(slots_named(prop.stem), key=lambda slot: not slot.is_gear)  # as in `Axe_Two_Hand`
        for slot in (named or unknown)[:1]:
            if hung := hanger.hung(prop, slot):
                items.append(Item(slot, prop.stem, prop.path, hung))
    clip_files = _playable(body, inventory.clip_files)
    if not (clip_files or body.mesh.read.clips):
        clip_files = _playable(body, [other for other in inventory.bodies if other.mesh.read.clips])
    return Wardrobe(body, items, clip_files)


def _playable(body: Piece, files: list[Piece]) -> list[Piece]:
    return [file for file in files if BoneMap(file.mesh.asset, body.mesh.asset).is_usable]


def _built_in(body: Piece, hanger: Hanger) -> Iterator[Item]:
    """Yield the drawables of a body that are gear, by their names or by hanging on a grip."""
    drawables, rig = body.mesh.asset.drawables, body.humanoid.rig
    names = [mesh.name for mesh in drawables]
    grips = {hanger.socket(slot): slot for slot in SLOTS.values() if slot.is_held}

    def slot_of(mesh: Drawable) -> Slot | None:
        if held := next((grips[joint] for joint in rig.lineage(mesh.joint)[1:] if joint in grips), None):
            return held
        named = slots_named(mesh.name)
        return named[0] if named and all(slot.is_gear for slot in named) else None

    gear = [(mesh.name, slot) for mesh in drawables if (slot := slot_of(mesh))]
    for name, slot in gear if len(gear) < len(drawables) else ():
        if names.count(name) == 1 and name != ALL and can_be_written(name):
            yield Item(slot, name)
