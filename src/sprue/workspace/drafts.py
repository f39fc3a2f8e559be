"""One tab's edits: seen at once through its tree, written only on request, and undone in either state."""

import os
import posixpath
import stat
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from sprue.core.errors import SprueError
from sprue.core.files import read_file, write_file
from sprue.core.tree import FolderTree, suffix
from sprue.formats import MESH_SUFFIXES
from sprue.formats.images import IMAGE_SUFFIXES

_UNDO_STEPS = 200
_writing = threading.Lock()
"""Another tab must not write between this one's look at the disk and its own write."""


class Draft(NamedTuple):
    """A change to one file. `None` stands for a file that does not exist."""

    before: bytes | None
    after: bytes | None


class Step(NamedTuple):
    """What undo or redo goes back to."""

    label: str
    drafts: Mapping[str, Draft]
    writes: Mapping[str, Draft]
    """What must be written on the way."""


class ChangedOnDisk(SprueError):
    """A write would lose what somebody else has saved."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__(f"{', '.join(paths)} changed on disk after it was loaded here")


class DraftTree(FolderTree):
    """The root as one tab sees it, with its drafts laid over the disk.

    Text is held as it was first read until `reload`, so that an edit's byte spans suit the bytes they cut.
    """

    def __init__(self, root: Path, drafts: Mapping[str, Draft] | None = None) -> None:
        super().__init__(root)
        self.drafts = drafts or {}
        self._held: dict[str, bytes] = {}
        self._places: dict[str, Path] = {}

    def entries(self, folder: str) -> Mapping[str, bool]:
        prefix = posixpath.join(folder, "")
        below = [path.removeprefix(prefix).partition("/") for path in self.drafts if path.startswith(prefix)]
        on_disk = super().entries(folder)
        new = {name: bool(slash) for name, slash, _ in below if name not in on_disk}
        return {**on_disk, **new} if new else on_disk

    def _read(self, path: str) -> bytes:
        if path in self.drafts:
            return self.drafts[path].after or b""
        if path in self._held:
            return self._held[path]
        data = super()._read(path)
        self._places[path] = self.locate(path)
        if suffix(path) not in MESH_SUFFIXES + IMAGE_SUFFIXES:
            self._held[path] = data
        return data

    def reload(self, paths: Iterable[str]) -> set[str]:
        """Let go of these files or folders. Returns them, with each file read below them or by a link."""
        places = {self.root / path for path in paths}
        stale = {*paths}
        stale |= {
            path for path, place in self._places.items() if not places.isdisjoint([place, *place.parents])
        }
        for path in stale:
            self._held.pop(path, None)
        self.refresh()
        return stale

    def on_disk(self, path: str) -> bytes | None:
        """What the file holds at this moment."""
        place = self.locate(path)
        return read_file(place, path) if place.exists() else None


class Editor:
    """Changes a `DraftTree`. Each method returns the paths that now read differently."""

    def __init__(self, tree: DraftTree) -> None:
        self._tree = tree
        self.past: list[Step] = []
        self.future: list[Step] = []

    def edit(self, label: str, files: Mapping[str, bytes]) -> set[str]:
        """Give files new contents, for this tab alone."""
        drafts = dict(self._tree.drafts)
        for path, after in files.items():
            place = self._tree.locate(path)
            if os.path.isdir(place) or any(map(os.path.isfile, place.parents)):  # noqa: PTH112
                raise SprueError(f"cannot write {path}: a file and a folder would have one name")
            loaded = self._tree.read(path) if self._tree.exists(path) else None
            drafts[path] = Draft(drafts[path].before if path in drafts else loaded, after)
        return self._do(Step(label, {path: d for path, d in drafts.items() if d.before != d.after}, {}))

    def discard(self) -> set[str]:
        """Drop every draft."""
        return self._do(Step("Discard", {}, {}))

    def save(self, overwrite: bool = False) -> set[str]:
        """Write every draft, or none if a file has changed on disk."""
        return self._do(Step(f"Save {', '.join(self._tree.drafts)}", {}, self._tree.drafts), overwrite)

    def undo(self, overwrite: bool = False) -> set[str]:
        """Take back the last edit, or give the files of the last save their earlier bytes."""
        return self._travel(self.past, self.future, overwrite)

    def redo(self, overwrite: bool = False) -> set[str]:
        """Take back the last undo."""
        return self._travel(self.future, self.past, overwrite)

    def conflicts(self, drafts: Mapping[str, Draft]) -> list[str]:
        """The files that somebody else has changed."""
        return [path for path, draft in drafts.items() if not self._is_untouched(path, draft)]

    def _is_untouched(self, path: str, draft: Draft) -> bool:
        try:
            return self._tree.on_disk(path) in draft
        except SprueError:  # it has become a folder, or a link that leads out of the root
            return False

    def _do(self, step: Step, overwrite: bool = False) -> set[str]:
        if step.drafts == self._tree.drafts:
            return set()
        back, changed = self._take(step, overwrite)
        if step.writes:  # a save takes the place of the edits that led to it, and is undone as a whole
            back = back._replace(drafts={})
            while self.past and not self.past[-1].writes:
                self.past.pop()
        self.past = [*self.past, back][-_UNDO_STEPS:]
        self.future = []
        return changed

    def _travel(self, source: list[Step], destination: list[Step], overwrite: bool) -> set[str]:
        if not source:
            return set()
        back, changed = self._take(source[-1], overwrite)
        source.pop()
        destination.append(back)
        return changed

    def _take(self, step: Step, overwrite: bool) -> tuple[Step, set[str]]:
        """Returns the step that leads back."""
        with _writing:
            if not overwrite and (conflicts := self.conflicts(step.writes)):
                raise ChangedOnDisk(conflicts)
            undoing = {path: Draft(d.after, self._tree.on_disk(path)) for path, d in step.writes.items()}
            modes = {path: _mode(self._tree.locate(path)) for path in step.writes}
            for path, draft in step.writes.items():
                _write(self._tree.locate(path), draft.after, modes[path])
        before, self._tree.drafts = self._tree.drafts, step.drafts
        changed = {path for path in {*before, *step.drafts} if before.get(path) != step.drafts.get(path)}
        return Step(step.label, before, undoing), changed | self._tree.reload(step.writes)


def _mode(place: Path) -> int | None:
    """The permissions to keep. A read-only file, as version control may leave one, is refused."""
    mode = stat.S_IMODE(place.stat().st_mode) if place.exists() else None
    if mode is not None and not mode & stat.S_IWUSR:
        raise SprueError(f"{place} is read-only", "make it writable, and save again")
    return mode


def _write(place: Path, data: bytes | None, mode: int | None) -> None:
    try:
        if data is None:
            place.unlink(missing_ok=True)
            return
        write_file(place, data)
        if mode is not None:
            place.chmod(mode)
    except OSError as error:
        raise SprueError(f"cannot write {place}: {error.strerror}") from error
