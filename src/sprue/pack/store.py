"""Writing a baked tree, so that whenever the writer stops, the folder holds one whole generation."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from sprue.core.cache import FileDigests
from sprue.core.config import CONFIG_FILE, MANIFEST_FILE
from sprue.core.damage import NewerFormatError
from sprue.core.digests import digest
from sprue.core.errors import SprueError, UsageError
from sprue.core.files import read_file, write_file, write_files
from sprue.core.locks import locked
from sprue.core.partials import clear_partials
from sprue.core.tree import FolderTree
from sprue.model import foinfo
from sprue.pack.manifest import DATA_FOLDER, STORED_NAME, Manifest

_STORED = re.compile(STORED_NAME)


def stored_name(data: bytes, extension: str) -> str:
    """Return the name of a stored file with these bytes. `extension` is ".pack" or ".bin"."""
    return digest(data) + extension


class Store:
    """Writes a baked tree. Files are named by content, so adding one never disturbs what readers see."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._data = folder / DATA_FOLDER
        self._tree = FolderTree(folder)
        self._digests = FileDigests(self._tree)
        self._added: set[str] = set()
        self._committed: Manifest | None = None
        if not self._current() and (folder / foinfo.FILE_NAME).exists() and not self._data.exists():
            hint = "choose another folder, or remove that file"
            raise SprueError(f"{folder} has a {foinfo.FILE_NAME} that Sprue did not write", hint)

    def has(self, name: str) -> bool:
        """Return whether a stored file is there, and undamaged."""
        return name in self._added or self._digests.of(f"{DATA_FOLDER}/{name}") == name.partition(".")[0]

    def add(self, data: bytes, extension: str) -> str:
        """Store some bytes unless they are there already, and return their name."""
        name = stored_name(data, extension)
        if not self.has(name):
            self._added.add(name)
            write_file(self._data / name, data)
        return name

    def read(self, name: str) -> bytes:
        """Return the bytes of a stored file."""
        return read_file(self._data / name)

    @property
    def written(self) -> int:
        """How many files have been added."""
        return len(self._added)

    def commit(self, manifest: Manifest, metadata: bytes) -> None:
        """Make a generation the current one. `metadata` is the text of the engine's `.foinfo` file."""
        files = {MANIFEST_FILE: manifest.encode(), foinfo.FILE_NAME: metadata}
        write_files(
            {self.folder / n: data for n, data in files.items() if self._digests.of(n) != digest(data)}
        )
        self._committed = manifest
        self._tree.refresh()
        for name in self._added:  # while they are still in memory, so that the next bake need not read them
            self._digests.of(f"{DATA_FOLDER}/{name}")

    def sweep(self) -> None:
        """Remove the stored files that the current generation does not need, unless they are in use."""
        self._digests.save()
        # After a failure only the disk knows whether the manifest was renamed.
        current = self._committed or self._current()
        self._tree.refresh()
        stale = {name for name in self._tree.entries(DATA_FOLDER) if _STORED.match(name)}
        if current:
            stale -= current.stored
        elif self._tree.exists(MANIFEST_FILE):
            stale = set()  # nobody can tell what a damaged manifest needs
        for name in stale:
            with contextlib.suppress(OSError):
                (self._data / name).unlink()
        clear_partials(self.folder)
        clear_partials(self._data)
        with contextlib.suppress(OSError):
            self._data.rmdir()

    def _current(self) -> Manifest | None:
        """Return the folder's manifest, or `None` if it is missing or damaged."""
        try:
            return Manifest.read(self.folder)
        except NewerFormatError:
            raise
        except SprueError:
            return None


@contextlib.contextmanager
def writing(folder: Path) -> Iterator[Store]:
    """Lock a folder for a bake. Unless the bake commits, the folder is left as it was."""
    if (folder / CONFIG_FILE).exists():
        hint = "bake into a folder of its own"
        raise UsageError(f"`out` cannot be {folder}, which is a source tree: it has a {CONFIG_FILE}", hint)
    with locked(folder):
        store = Store(folder)
        try:
            yield store
        finally:
            store.sweep()
