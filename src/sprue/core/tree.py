"""The resource tree: files under one root, known by paths with forward slashes."""

import os
import posixpath
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from sprue.core.errors import SprueError
from sprue.core.files import read_file
from sprue.core.suggest import Shortlist, Spelling, nearest

OUTSIDE_HINT = "it lies outside the root; choose a higher one with `root`"


@lru_cache(maxsize=4096)
def join(folder: str, argument: str) -> str:
    """Return the resource path of `argument` seen from `folder`. A leading `/` does not mean the root."""
    return posixpath.normpath(f"./{folder}/{argument}".replace("\\", "/"))


def beside(path: str, argument: str) -> str:
    """Return the resource path that `argument` names when it is written in the file at `path`."""
    return join(posixpath.dirname(path), argument)


def relative(target: str, path: str) -> str:
    """Return how the file at `path` must write the resource path `target`. `beside` reads it back."""
    # A made-up top folder keeps the working folder out of it, and keeps the `..` of a target above the root.
    return posixpath.relpath(f"/_/{target}", f"/_/{posixpath.dirname(path)}")


@lru_cache(maxsize=4096)
def file_name(path: str) -> str:
    """Return the last step of a path that is written with either kind of slash."""
    return path.replace("\\", "/").rpartition("/")[2]


@lru_cache(maxsize=4096)
def stem(path: str) -> str:
    """Return the name of a path's file, without its extension."""
    return posixpath.splitext(posixpath.basename(path))[0]


def suffix(path: str) -> str:
    """Return a path's extension, in lower case and with its dot."""
    return posixpath.splitext(path)[1].lower()


def is_outside(path: str) -> bool:
    """Return whether a joined path climbs out of the root."""
    return path.partition("/")[0] == ".."


class Tree(ABC):
    """Files by resource path. Letter case counts, on every kind of disk, and nothing lies outside."""

    @abstractmethod
    def entries(self, folder: str) -> Mapping[str, bool]:
        """Return the names in `folder` ("" for the root), each with whether it is a folder itself."""

    @abstractmethod
    def _read(self, path: str) -> bytes:
        """Return the bytes of a file that exists."""

    def __init__(self) -> None:
        self._folded: dict[str, dict[str, str]] = {}
        self._shortlists: dict[tuple[str, str], Shortlist] = {}

    def exists(self, path: str) -> bool:
        """Return whether there is a file with exactly this path."""
        folder = ""
        *folders, name = path.split("/")
        for step in folders:
            if not self.entries(folder).get(step):
                return False
            folder = f"{folder}/{step}" if folder else step
        return self.entries(folder).get(name) is False

    def find(self, path: str) -> str | None:
        """Return the true path of the file that `path` names when letter case is ignored, or `None`."""
        if self.exists(path):
            return path
        found = ""
        for step in path.split("/"):
            entries = self.entries(found)
            if found not in self._folded:
                self._folded[found] = {_fold(name): name for name in sorted(entries, reverse=True)}
            name = step if step in entries else self._folded[found].get(_fold(step))
            if name is None:
                return None
            found = posixpath.join(found, name)
        return found if self.exists(found) else None

    def read(self, path: str) -> bytes:
        """Return the bytes of a file. A missing file raises a `SprueError` that suggests the nearest name."""
        if not self.exists(path):
            raise SprueError(f"{path} {self.absence(path)}", self.hint(path))
        return self._read(path)

    def size(self, path: str) -> int:
        """Return the size of a file in bytes."""
        return len(self.read(path))

    def refresh(self) -> None:
        """Forget the folder listings, so that files which have come or gone are noticed."""
        self._folded.clear()
        self._shortlists.clear()

    def excludes(self, path: str) -> bool:
        """Return whether a path leads outside the root, where there may well be a file."""
        return is_outside(path)

    def absence(self, path: str) -> str:
        """Return what a message says after a path that names no file. `hint` says why, and what to do."""
        return "is out of reach" if self.excludes(path) else "does not exist"

    def hint(self, path: str, shown: Spelling = repr) -> str:
        """Return a hint for a path that names no file."""
        if self.excludes(path):
            return OUTSIDE_HINT
        if found := self.find(path):
            return f"did you mean {shown(found)}?"
        folder, name = posixpath.split(path)
        kind = folder, suffix(name)
        if kind not in self._shortlists:
            self._shortlists[kind] = Shortlist(e for e in self.entries(folder) if suffix(e) == kind[1])
        return nearest(name, self._shortlists[kind].near(name), shown)

    def paths(self, *suffixes: str) -> list[str]:
        """List every file, or those with one of these extensions, sorted. Dot names are left out."""
        return sorted(path for path in self._walk("") if not suffixes or suffix(path) in suffixes)

    def _walk(self, folder: str) -> Iterator[str]:
        for name, is_folder in self.entries(folder).items():
            if not name.startswith("."):
                path = f"{folder}/{name}" if folder else name
                yield from self._walk(path) if is_folder else [path]


class FolderTree(Tree):
    """A tree on disk. Folders are listed on first use; symbolic links that leave the root are not seen."""

    def __init__(self, root: Path) -> None:
        super().__init__()
        if not root.is_dir():
            raise SprueError(f"{root} is not a folder")
        self.root = root.resolve()
        self._entries: dict[str, dict[str, bool]] = {}
        self._withheld: set[str] = set()
        """The folded paths that are on disk, but are left out of `entries` as lying outside."""

    def entries(self, folder: str) -> Mapping[str, bool]:
        if folder not in self._entries:
            self._entries[folder] = self._list(self.root / folder)
        return self._entries[folder]

    def excludes(self, path: str) -> bool:
        return is_outside(path) or self._is_withheld(path)

    def _read(self, path: str) -> bytes:
        return read_file(self.locate(path), path)

    def locate(self, path: str) -> Path:
        """Return where a resource lies, or would lie, on disk. A place outside the root is refused."""
        place = (self.root / path).resolve()
        if not place.is_relative_to(self.root):
            raise SprueError(f"{path} lies outside the root, {self.root}")
        return place

    def size(self, path: str) -> int:
        try:
            return (self.root / path).stat().st_size if self.exists(path) else super().size(path)
        except OSError:
            return super().size(path)

    def refresh(self) -> None:
        super().refresh()
        self._entries.clear()
        self._withheld.clear()

    def _list(self, folder: Path) -> dict[str, bool]:
        try:
            place = folder.resolve()
            if not place.is_relative_to(self.root):
                return {}
            with os.scandir(place) as listing:
                entries = list(listing)
            if leaving := [e.name for e in entries if e.is_symlink() and self._leaves(Path(e))]:
                self._withhold(os.path.relpath(folder, self.root), leaving)
            return {e.name: e.is_dir() for e in entries if not e.is_symlink() or self._is_safe(Path(e))}
        except (OSError, ValueError):
            return {}

    def _withhold(self, folder: str, names: Iterable[str]) -> None:
        self._withheld.update(_fold(join(folder, name)) for name in names)

    def _is_withheld(self, path: str) -> bool:
        steps = _fold(path).split("/")
        above = ("/".join(steps[:count]) for count in range(1, len(steps) + 1))
        return not self.find(path) and not self._withheld.isdisjoint(above)  # `find` lists the folders

    def _leaves(self, link: Path) -> bool:
        return not Path(os.path.realpath(link)).is_relative_to(self.root)

    def _is_safe(self, link: Path) -> bool:
        """Return whether a link stays inside the root and does not lead to a folder above itself."""
        target = Path(os.path.realpath(link))
        return target.exists() and target.is_relative_to(self.root) and not link.is_relative_to(target)


class MemoryTree(Tree):
    """A tree whose files are the values of a mapping, which may load them lazily."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        super().__init__()
        self._files = files
        self._entries: dict[str, dict[str, bool]] = {}
        for path in files:
            steps = path.split("/")
            for depth, step in enumerate(steps):
                self._entries.setdefault("/".join(steps[:depth]), {})[step] = depth < len(steps) - 1

    def entries(self, folder: str) -> Mapping[str, bool]:
        return self._entries.get(folder, {})

    def _read(self, path: str) -> bytes:
        return self._files[path]


class RecordingTree(Tree):
    """A view of a tree that records what a reader looks for and what it reads."""

    def __init__(self, tree: Tree) -> None:
        super().__init__()
        self._tree = tree
        self.sought: set[str] = set()
        """Each path that was given to `find`, and the true path that it led to."""
        self.contents: dict[str, bytes] = {}

    def entries(self, folder: str) -> Mapping[str, bool]:
        return self._tree.entries(folder)

    def excludes(self, path: str) -> bool:
        return self._tree.excludes(path)

    def find(self, path: str) -> str | None:
        found = self._tree.find(path)
        self.sought |= {path, found or path}
        return found

    def _read(self, path: str) -> bytes:
        self.contents[path] = self._tree.read(path)
        return self.contents[path]


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
