"""A kit's plan as the page lists it: a row for each file, with what it was taken for."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sprue.core.wording import abridged, counted
from sprue.fo3d.quoting import can_be_written
from sprue.kits.corrections import possible_roles
from sprue.kits.plan import Plan
from sprue.kits.slots import SLOTS
from sprue.kits.wardrobe import Item, Wardrobe
from sprue.workbench.actions import Notice

FOLDER = "this folder"
_MOST_NAMED = 4


def review(plan: Plan) -> dict[str, Any]:
    """Return all that the page shows of a plan."""
    new = plan.new_files
    return {
        "files": [*_rows(plan)],
        "layers": [*SLOTS],
        "bones": bones(plan),
        "guesses": plan.guesses,
        "texts": [
            {"path": path, "text": text, "is_kept": path not in new, "summary": _summary(plan, path)}
            for path, text in plan.texts.items()
        ],
        "unnamed_layers": plan.unnamed_layers,
        "no_body": None if plan.wardrobes else Notice.of(plan.no_body(FOLDER)),
    }


def bones(plan: Plan) -> list[str]:
    """List the joints of all the bodies, each once, in the order of their rigs."""
    rigs = (body.humanoid.rig for body in plan.inventory.bodies)
    names = dict.fromkeys(rig.names[joint] for rig in rigs for joint in rig.bones)
    return [name for name in names if can_be_written(name)]


def _summary(plan: Plan, path: str) -> str:
    if path not in plan.wardrobes:
        return ""
    return (
        f"{counted(len(plan.values(path)), 'layer')} and {counted(len(plan.wardrobes[path].clips), 'clip')}"
    )


def _rows(plan: Plan) -> Iterator[dict[str, Any]]:
    inventory, copies = plan.inventory, plan.files.copies
    unplaced = plan.unplaced if plan.wardrobes else plan.files.unusable  # with no body, nothing has a place
    sorts = {
        "body": inventory.bodies,
        "garment": inventory.garments,
        "prop": inventory.props,
        "clips": inventory.clip_files,
    }
    roles = dict.fromkeys(copies, "copy") | {piece.path: role for role, own in sorts.items() for piece in own}
    notes = {copy: f"a copy of {original}" for copy, original in copies.items()} | unplaced
    items: dict[str, list[Item]] = defaultdict(list)
    bodies: dict[str, list[str]] = defaultdict(list)
    for path, wardrobe in plan.wardrobes.items():
        notes[wardrobe.body.path] = f"becomes {path}{_gear(wardrobe)}"
        for item in wardrobe.items:
            items[item.path].append(item)
            bodies[item.path].append(wardrobe.body.stem)
        for file in wardrobe.clip_files:
            bodies[file.path].append(wardrobe.body.stem)
    for path in plan.kit.paths:
        piece = plan.kit.pieces.get(path)
        yield {
            "path": path,
            "role": roles.get(path, "none"),
            "roles": possible_roles(piece) if piece else [],
            "layers": [*dict.fromkeys(item.slot.name for item in items[path])],
            "bones": [*dict.fromkeys(item.hung.bone for item in items[path] if item.hung)],
            "bodies": bodies[path],
            "note": notes.get(path, ""),
            "is_unplaced": path in unplaced,
        }


def _gear(wardrobe: Wardrobe) -> str:
    built_in = [item.name for item in wardrobe.items if not item.path]
    return f", with layers for {abridged(built_in, _MOST_NAMED)}" if built_in else ""
