"""An output folder that holds only what one command has written."""

import contextlib
import json
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from sprue.core.errors import SprueError
from sprue.core.files import PARTIAL_SUFFIX, read_file, write_file
from sprue.core.locks import locked
from sprue.core.wording import abridged

_COMPANIONS = (".import", ".meta", ".uid")
"""The endings of the files that Godot and Unity put beside each file that they see."""
_LITTER = ("thumbs.db", "desktop.ini")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.IGNORECASE)
_LONGEST_NAME = 56
"""The most bytes of UTF-8 in a name. A sheet's file has four names and an ending, in 255 bytes."""


def safe_name(name: str) -> str:
    """Turn a name from a model into a part of a file name that is valid on every disk and in a URL."""
    plain = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFC", name))
    plain = plain.encode()[:_LONGEST_NAME].decode(errors="ignore")
    return f"{plain}_" if not plain or _DEVICE.fullmatch(plain) else plain


class OutputFolder:
    """A folder whose files are entered in a ledger before they are written, so that a kill hides none."""

    def __init__(self, root: Path, command: str) -> None:
        self.root = root
        self._ledger = root / f".sprue-{command}"
        self.names: set[str] = set()
        """The files that this command has written here, in this run or before."""
        if self._ledger.exists():
            for line in read_file(self._ledger).splitlines():
                with contextlib.suppress(ValueError):
                    self.names.add(str(json.loads(line)))
        present = set(self._scan())
        self.names &= present
        self._refuse_others(present - self.names, command)

    def locate(self, name: str) -> Path:
        """Return where a file lies. A name that leads outside the folder is refused."""
        root = self.root.resolve()
        if "\0" in name or root not in (root / name).resolve().parents:
            raise SprueError(f"the name {name!r} leads outside {self.root}")
        return self.root / name

    def write(self, name: str, data: bytes) -> None:
        """Write a whole file or nothing. `name` may have folders, with forward slashes."""
        path = self.locate(name)
        if name not in self.names:
            try:
                with self._ledger.open("a", encoding="ascii") as ledger:
                    ledger.write(f"\n{json.dumps(name)}")
            except OSError as error:
                raise SprueError(f"cannot write {path}: {error.strerror}") from error
        write_file(path, data)
        self.names.add(name)

    def remove(self, name: str) -> None:
        """Delete one of `names`."""
        try:
            self.locate(name).unlink(missing_ok=True)
        except OSError as error:
            raise SprueError(f"cannot remove {self.root / name}: {error.strerror}") from error
        self.names.discard(name)

    def tidy(self) -> None:
        """Put the ledger in order, so that the folder's bytes do not depend on the order of the work."""
        with contextlib.suppress(OSError, SprueError):
            if self.names:
                write_file(self._ledger, "\n".join(map(json.dumps, sorted(self.names))).encode())
            else:
                self._ledger.unlink(missing_ok=True)

    def _scan(self) -> Iterator[str]:
        """Yield every file and link outside dot folders, and remove what a kill left half written."""
        for folder, folders, files in os.walk(self.root):
            links = [name for name in folders if Path(folder, name).is_symlink()]
            folders[:] = [name for name in folders if not name.startswith(".")]
            for path in (Path(folder, name) for name in (*files, *links)):
                if path.name.endswith(PARTIAL_SUFFIX):
                    with contextlib.suppress(OSError):
                        path.unlink()
                else:
                    yield path.relative_to(self.root).as_posix()

    def _refuse_others(self, unknown: set[str], command: str) -> None:
        others = sorted(name for name in unknown if not _is_harmless(name.rpartition("/")[2]))
        if others:
            raise SprueError(
                f"{self.root} holds files that `sprue {command}` did not write: {abridged(others, 1)}",
                "choose a new or empty folder",
            )


@contextlib.contextmanager
def output_folder(root: Path, command: str) -> Iterator[OutputFolder]:
    """Lock a folder that is new, empty, or was filled by the same command. Any other is refused."""
    with locked(root):
        folder = OutputFolder(root, command)
        try:
            yield folder
        finally:
            folder.tidy()


def _is_harmless(name: str) -> bool:
    return name.startswith(".") or name.endswith(_COMPANIONS) or name.lower() in _LITTER
