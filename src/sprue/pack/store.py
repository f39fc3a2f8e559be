"""Writing a baked tree, so that whenever the writer stops, the folder holds one whole generation."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from sprue.core.config import CONFIG_FILE, MANIFEST_FILE
from sprue.core.errors import SprueError, UsageError
from sprue.core.files import PARTIAL_SUFFIX, read_file, write_file
from sprue.core.locks import locked
from sprue.core.tree import FolderTree
from sprue.model import foinfo
from sprue.pack.container import NewerFormatError
from sprue.pack.digests import FileDigests, digest
from sprue.pack.manifest import DATA_FOLDER, STORED_NAME, Manifest


def stored_name(data: bytes, extension: str) -> str:
    """What a file with these bytes is called: `extension` is ".pack" or ".bin"."""
    return digest(data) + extension


class Store:
    """Files are named by their content, so adding one never disturbs the generation that readers see."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._data = folder / DATA_FOLDER
        self._digests = FileDigests(FolderTree(folder))
        self._added: set[str] = set()
        self.manifest: Manifest | None = None
        """The generation that is in the folder, unless its manifest is missing or damaged."""
        self._may_sweep = not (folder / MANIFEST_FILE).exists()
        if not self._may_sweep:
            try:
                self.manifest = Manifest.read(folder)
            except NewerFormatError:
                raise
            except SprueError:
                return
            self._may_sweep = True
        elif (folder / foinfo.FILE_NAME).exists() and not self._data.exists():
            hint = "choose another folder, or remove that file"
            raise SprueError(f"{folder} has a {foinfo.FILE_NAME} that Sprue did not write", hint)

    def has(self, name: str) -> bool:
        """Whether a stored file is there, and undamaged."""
        return name in self._added or self._digests.of(f"{DATA_FOLDER}/{name}") == name.partition(".")[0]

    def read(self, name: str) -> bytes:
        """The bytes of a stored file."""
        return read_file(self._data / name)

    def add(self, data: bytes, extension: str) -> str:
        """Store some bytes unless they are there already, and give their name."""
        name = stored_name(data, extension)
        if not self.has(name):
            write_file(self._data / name, data)
            self._added.add(name)
        return name

    @property
    def written(self) -> int:
        """How many files have been added."""
        return len(self._added)

    def commit(self, manifest: Manifest, metadata: bytes) -> None:
        """Make a generation the current one. `metadata` is the text of the engine's `.foinfo` file."""
        self._replace(MANIFEST_FILE, manifest.encode())
        self.manifest, self._may_sweep = manifest, True
        self._replace(foinfo.FILE_NAME, metadata)

    def sweep(self) -> None:
        """Remove our files that the current generation does not need. One that is in use can wait."""
        self._digests.save()
        keep = self.manifest.stored if self.manifest else set()
        for folder in (self._folder, self._data):
            for path in folder.iterdir() if folder.is_dir() else ():
                ours = folder == self._data and (self._may_sweep or path.name in self._added)
                stale = ours and path.name not in keep and re.match(STORED_NAME, path.name)
                if stale or path.name.endswith(PARTIAL_SUFFIX):
                    with contextlib.suppress(OSError):
                        path.unlink()
        with contextlib.suppress(OSError):
            self._data.rmdir()

    def _replace(self, name: str, data: bytes) -> None:
        if self._digests.of(name) != digest(data):
            write_file(self._folder / name, data)


@contextlib.contextmanager
def writing(folder: Path) -> Iterator[Store]:
    """Lock a folder for a bake. Unless the bake commits, the folder is left as it was."""
    if (folder / CONFIG_FILE).exists():
        raise UsageError(
            f"{folder} is a source tree: it has a {CONFIG_FILE}", "bake into a folder of its own"
        )
    with locked(folder):
        store = Store(folder)
        try:
            yield store
        finally:
            store.sweep()
