"""What one body can wear and play."""

from collections.abc import Iterator
from typing import NamedTuple

from sprue.assets import Drawable
from sprue.fo3d.arguments import ALL
from sprue.fo3d.quoting import can_be_written
from sprue.kits.corrections import GUESS, Correction
from sprue.kits.hanging import Hanger, Hung
from sprue.kits.inventory import Inventory
from sprue.kits.piece import Piece
from sprue.kits.slots import SLOTS, Slot, slot_of_garment, slots_named
from sprue.retargeting import BoneMap
from sprue.retargeting.transfer import played_names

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

    @property
    def clips(self) -> list[str]:
        """The names of the clips that the body can play: its own, and then those of the `clip_files`."""
        borrowed = (name for f in self.clip_files for name in played_names(f.mesh.asset, f.path).values())
        return [*dict.fromkeys([*self.body.mesh.asset.clips, *borrowed])]


def wardrobe_of(body: Piece, inventory: Inventory) -> Wardrobe:
    """Try everything in a kit on one body. One that would have no clips takes those of the other bodies."""
    hanger = Hanger(body, inventory.bodies)
    items = [*_built_in(body, hanger)]
    for garment in (garment for garment, bodies in inventory.garments.items() if body in bodies):
        layer = inventory.corrections.get(garment.path, GUESS).layer
        slot = SLOTS[layer] if layer else slot_of_garment(garment.stem, body.regions_under(garment))
        items.append(Item(slot, garment.stem, garment.path))
    for prop in inventory.props:
        if item := _hung(prop, body, hanger, inventory.corrections.get(prop.path, GUESS)):
            items.append(item)
    clip_files = _playable(body, inventory.clip_files)
    if not (clip_files or body.mesh.read.clips):
        clip_files = _playable(body, [other for other in inventory.bodies if other.mesh.read.clips])
    return Wardrobe(body, items, clip_files)


def _hung(prop: Piece, body: Piece, hanger: Hanger, correction: Correction) -> Item | None:
    """Return a prop as a body wears it, or `None` if nothing says where it goes or the body has no place."""
    chosen = [SLOTS[correction.layer]] if correction.layer else []
    named = sorted(slots_named(prop.stem), key=lambda slot: not slot.is_gear)  # as in `Axe_Two_Hand`
    unknown = [SLOTS["weapon"]] * (prop.mesh.size < _HANDY * body.mesh.size)
    slot = (*chosen, *named, *unknown, SLOTS["other"])[0]
    hung = hanger.hung_on(prop, slot, correction.bone) if correction.bone else None
    hung = hung or hanger.hung(prop, slot)
    return Item(slot, prop.stem, prop.path, hung) if hung else None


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
