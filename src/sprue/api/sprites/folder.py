"""Reads the sheets that an output folder holds already, and writes the Godot resources for them."""

from contextlib import suppress
from itertools import groupby

from sprue.api.sprites.drawing import Task
from sprue.api.sprites.plan import Member
from sprue.core.damage import NewerFormatError
from sprue.core.digests import digest
from sprue.core.errors import SprueError
from sprue.core.files import read_file
from sprue.core.output_folder import OutputFolder
from sprue.rendering.sheets.document import Document
from sprue.rendering.sheets.godot import sprite_frames


def refuse_namesakes(folder: OutputFolder, member: Member) -> None:
    """Refuse a folder where another model's or animation's sheets have the names that these would take."""
    wanted = {animation.label.casefold(): animation.name for animation in member.animations}
    sheets = {
        steps[-2]: name
        for name in sorted(folder.names)
        if (steps := name.casefold().split("."))[-1] == "json" and steps[0] == member.name.casefold()
    }
    for label, name in sheets.items():
        if document := _document(folder, name):
            shown = document.meta.sprue
            if (shown.model, shown.animation) != (member.title, wanted.get(label, shown.animation)):
                raise SprueError(
                    f"{folder.root / name} shows {shown.animation} of {shown.model}, "
                    f"and sheets of {member.title} would be mistaken for it",
                    "choose another folder, or remove the earlier sheets",
                )


def is_finished(folder: OutputFolder, task: Task, name: str) -> bool:
    """Return whether all files of a task are there, undamaged and up to date. `name` is its main JSON."""
    first = _document(folder, name)
    if first is None:
        return False
    for part in first.meta.sprue.parts or [name]:
        sheet = first if part == name else _document(folder, part)
        if sheet is None or sheet.meta.sprue.recipe != task.recipe:
            return False
        if any(digest(_bytes(folder, image)) != known for image, known in sheet.meta.sprue.images.items()):
            return False
    return True


def write_for_godot(folder: OutputFolder, model: str) -> None:
    """Write one resource for each outfit or part, with all its animations, whichever run drew them."""
    sheets = (name.rsplit(".", 2) for name in folder.names if name.startswith(f"{model}."))
    ordered = sorted(steps for steps in sheets if steps[-1] == "json")
    for stem, group in groupby(ordered, lambda steps: steps[0]):
        documents = list(filter(None, (_document(folder, ".".join(steps)) for steps in group)))
        if documents and (text := sprite_frames(documents)) != _bytes(folder, f"{stem}.tres"):
            folder.write(f"{stem}.tres", text)


def _document(folder: OutputFolder, name: str) -> Document | None:
    try:
        return Document.decode(_bytes(folder, name), str(folder.root / name))
    except NewerFormatError:
        raise
    except SprueError:
        return None


def _bytes(folder: OutputFolder, name: str) -> bytes:
    """Read a file that a sprite job wrote. One that is missing reads as empty."""
    with suppress(SprueError):
        return read_file(folder.root / name) if name in folder.names else b""
    return b""
