"""Reads the sheets that an output folder holds already, and writes new ones and their Godot resources."""

from collections import Counter
from collections.abc import Container, Iterable
from contextlib import suppress

import msgspec

from sprue.api.sprites.drawing import Task
from sprue.api.sprites.members import Member
from sprue.api.sprites.sheet import PAGE_MARK, Files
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
    names, known = [name], {name}
    for each in names:
        if (sheet := _document(folder, each)) is None or (about := sheet.meta.sprue).recipe != task.recipe:
            return False
        if any(digest(_bytes(folder, image)) != written for image, written in about.images.items()):
            return False
        others = {*about.parts, *(about.pages or ()), about.shadow_sheet or name} - known
        names += others
        known |= others
    return True


def write_sheets(folder: OutputFolder, files: Files) -> None:
    """Write a task's files. Remove the pages and images that its sheets had and now lack, unless edited."""
    for name in filter(_is_first_page, files):
        for page in _pages(folder, name, whole=False):
            about = page.meta.sprue
            for old in {*about.images, *(about.pages or ())} - files.keys():
                if old in folder.names and not folder.is_edited(old):
                    folder.remove(old)
    for name, data in files.items():
        folder.write(name, data)


class GodotResources:
    """Writes one resource for each outfit or part, with all its animations, whichever run drew them."""

    def __init__(self, folder: OutputFolder, models: Container[str], tasks: Iterable[Task]) -> None:
        """`models` are the starts of the names that the job has, and `tasks` those that it will do."""
        self._folder, self._tasks_left = folder, Counter(task.stem for task in tasks)
        self._sheets: dict[str, set[str]] = {}
        """For each resource that is still to be written, the JSON file of each sheet's first page."""
        self._drawn: dict[str, Document] = {}
        """The one-page sheets that this run has drawn and no resource lists yet, to save reading them."""
        self._note(name for name in folder.names if name.partition(".")[0] in models)

    def add(self, task: Task, files: Files) -> None:
        """Note the files of a task. An outfit's last writes its resources, while other workers draw on."""
        stems = self._note(files)
        for name in filter(_is_first_page, files):
            if not (sheet := msgspec.json.decode(files[name], type=Document)).meta.sprue.pages:
                self._drawn[name] = sheet
        self._tasks_left[task.stem] -= 1
        for stem in () if self._tasks_left[task.stem] else stems:
            self._write(stem)

    def finish(self) -> None:
        """Write the resources that remain."""
        for stem in sorted(self._sheets):
            self._write(stem)

    def _note(self, names: Iterable[str]) -> set[str]:
        stems = set()
        for name in filter(_is_first_page, names):
            stems.add(stem := name.rsplit(".", 2)[0])
            self._sheets.setdefault(stem, set()).add(name)
        return stems

    def _write(self, stem: str) -> None:
        names = sorted(self._sheets.pop(stem), key=lambda name: name.rsplit(".", 2))
        sheets = ([self._drawn.pop(n)] if n in self._drawn else _pages(self._folder, n) for n in names)
        if documents := [page for pages in sheets for page in pages]:
            write_if_changed(self._folder, f"{stem}.tres", sprite_frames(documents))


def write_if_changed(folder: OutputFolder, name: str, data: bytes) -> None:
    """Write a file unless it has these bytes already."""
    if data != _bytes(folder, name):
        folder.write(name, data)


def _is_first_page(name: str) -> bool:
    return name.endswith(".json") and PAGE_MARK not in name


def _pages(folder: OutputFolder, name: str, *, whole: bool = True) -> list[Document]:
    """Read the pages of a sheet. If one is missing or damaged, a `whole` sheet has none."""
    if (first := _document(folder, name)) is None:
        return []
    pages = [first, *(_document(folder, other) for other in (first.meta.sprue.pages or ())[1:])]
    return [] if whole and None in pages else [page for page in pages if page]


def _document(folder: OutputFolder, name: str) -> Document | None:
    if name not in folder.names:
        return None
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
