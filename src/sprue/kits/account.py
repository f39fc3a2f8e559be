"""Says in sentences what sorting a kit guessed, and what it could not place."""

from collections import defaultdict
from collections.abc import Iterator

from sprue.core.wording import abridged, counted
from sprue.kits.corrections import GUESS
from sprue.kits.inventory import Inventory
from sprue.kits.reading import Files
from sprue.kits.slots import slots_named
from sprue.kits.wardrobe import Wardrobe

_MOST_NAMED = 6


def guesses(files: Files, inventory: Inventory, wardrobes: list[Wardrobe]) -> Iterator[str]:
    """Yield each choice that the files did not settle. Parts that share one are named together."""
    if files.copies:
        copy, original = next(iter(files.copies.items()))
        number = counted(len(files.copies), "file")
        yield f"{number} passed over for another format, as {copy} is for {original}"
    if files.settings.convert.metres:
        yield "units or the scales of rigs differ, so [convert] brings every file to metres"
    if files.settings.convert.y_up:
        yield "up axes differ, so [convert] turns every file to Y-up"
    subjects: dict[str, dict[str, None]] = defaultdict(dict)
    for garment, bodies in inventory.garments.items():
        if len(bodies) < len(inventory.bodies):
            wearers = abridged([body.stem for body in bodies], _MOST_NAMED)
            subjects[f"fitted to {wearers} only"][garment.stem] = None
    for body, items, clip_files in wardrobes:
        for item in items:
            if not item.path:
                subjects[f"built into {body.stem}, and now shown only by a layer"][item.name] = None
            elif (
                item.hung
                and (correction := inventory.corrections.get(item.path, GUESS)).bone != item.hung.bone
            ):
                is_known = correction.layer or slots_named(item.name)
                unknown = "" if is_known else ", though its name does not say what it is"
                subjects[item.hung.guess + unknown][item.name] = None
        for other in (file for file in clip_files if file in inventory.bodies):
            subjects[f"given the clips of {other.stem}, for want of any others"][body.stem] = None
    yield from (f"{guess}: {abridged([*names], _MOST_NAMED)}" for guess, names in subjects.items())


def unplaced(files: Files, inventory: Inventory, wardrobes: list[Wardrobe]) -> dict[str, str]:
    """Return why no description names each of the files that are left, by path."""
    worn = {item.path for wardrobe in wardrobes for item in wardrobe.items}
    played = {file.path for wardrobe in wardrobes for file in wardrobe.clip_files}
    props = {
        p.path: "it is rigid, and no body has a place for a thing of its kind and size"
        for p in inventory.props
    }
    clips = {f.path: "its clips cannot be retargeted to any body" for f in inventory.clip_files}
    left = {path: why for path, why in (props | clips).items() if path not in worn and path not in played}
    return dict(sorted((files.unusable | inventory.unplaced | left).items()))
