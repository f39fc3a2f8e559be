"""An output folder that holds only what one command has written."""

import contextlib
import json
import logging
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from sprue.core.digests import digest
from sprue.core.errors import SprueError
from sprue.core.files import read_file, write_file
from sprue.core.locks import locked
from sprue.core.partials import PARTIAL_SUFFIX, clear_partials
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
    """A folder whose files are entered in a ledger before they are written, so that a kill hides none.

    Each line of the ledger is JSON: a name with the digest of its bytes, a name alone, or the `origin`.
    """

    def __init__(self, root: Path, command: str) -> None:
        self.root, self._command = root, command
        self.ledger = root / f".sprue-{command}"
        self.origin: list[str] = []
        """What the files were made from, as it was last given to `set_origin`."""
        self.changed = False
        """Whether this run has changed the folder."""
        self._digests: dict[str, set[str]] = {}
        """By name. After a kill a file has two, since it may hold its old bytes or its new ones."""
        for line in read_file(self.ledger).splitlines() if self.ledger.exists() else ():
            with contextlib.suppress(ValueError):
                self._read_entry(json.loads(line))
        present = set(self._scan())
        self.names = present & self._digests.keys()
        """The files that this command has written here, in this run or before."""
        self.others = present - self.names
        """The files that something else has put here."""

    def locate(self, name: str) -> Path:
        """Return where a file lies. A name that leads outside the folder is refused."""
        root = self.root.resolve()
        if "\0" in name or root not in (root / name).resolve().parents:
            raise SprueError(f"the name {name!r} leads outside {self.root}")
        return self.root / name

    def is_edited(self, name: str) -> bool | None:
        """Return whether one of `names` differs from what was written, or `None` if the ledger cannot say."""
        if not self._digests[name]:
            return None
        try:
            return digest(read_file(self.root / name)) not in self._digests[name]
        except SprueError:
            return True

    def write(self, name: str, data: bytes) -> None:
        """Write a whole file or nothing. `name` may have folders, with forward slashes."""
        path, written = self.locate(name), digest(data)
        if name in self.names and self.is_edited(name):
            logging.getLogger("sprue").warning("replacing %s, which has been edited or damaged", path)
        self._append([name, written], path)
        self._digests.setdefault(name, set()).add(written)
        write_file(path, data)
        self._digests[name] = {written}
        self.names.add(name)

    def remove(self, name: str) -> None:
        """Delete one of `names`."""
        self.changed = True
        try:
            self.locate(name).unlink(missing_ok=True)
        except OSError as error:
            raise SprueError(f"cannot remove {self.root / name}: {error.strerror}") from error
        self.names.discard(name)

    def set_origin(self, origin: list[str]) -> None:
        """Record what the files are made from."""
        self._append({"origin": origin}, self.ledger)
        self.origin = origin

    def refuse_others(self, hint: str = "choose a new or empty folder") -> None:
        """Raise a `SprueError` if the folder holds files that are not this command's, other than litter."""
        if others := sorted(name for name in self.others if not _is_harmless(name.rpartition("/")[2])):
            raise SprueError(
                f"{self.root} holds files that `sprue {self._command}` did not write: {abridged(others, 5)}",
                hint,
            )

    def tidy(self) -> None:
        """Put the ledger in order, so that the folder's bytes do not depend on the order of the work."""
        entries: list[object] = [{"origin": self.origin}] if self.origin else []
        for name in sorted(self.names):
            entries += [[name, known] for known in sorted(self._digests[name])] or [name]
        with contextlib.suppress(OSError, SprueError):
            if self.names:
                write_file(self.ledger, "\n".join(map(json.dumps, entries)).encode())
            else:
                self.ledger.unlink(missing_ok=True)

    def _read_entry(self, entry: object) -> None:
        match entry:
            case str(name):
                self._digests.setdefault(name, set())
            case [str(name), str(written)]:
                self._digests.setdefault(name, set()).add(written)
            case {"origin": [*origin]}:
                self.origin = [*map(str, origin)]

    def _append(self, entry: object, blamed: Path) -> None:
        self.changed = True
        try:
            with self.ledger.open("a", encoding="ascii") as ledger:
                ledger.write(f"\n{json.dumps(entry)}")
        except OSError as error:
            raise SprueError(f"cannot write {blamed}: {error.strerror}") from error

    def _scan(self) -> Iterator[str]:
        """Yield every file and link outside dot folders, and remove what a kill left half written."""
        for folder, folders, files in os.walk(self.root):
            clear_partials(Path(folder))
            links = [name for name in folders if Path(folder, name).is_symlink()]
            folders[:] = [name for name in folders if not name.startswith(".")]
            for name in (*files, *links):
                if not name.endswith(PARTIAL_SUFFIX):
                    yield Path(folder, name).relative_to(self.root).as_posix()


@contextlib.contextmanager
def output_folder(root: Path, command: str, *, shared: bool = False) -> Iterator[OutputFolder]:
    """Lock a folder that is new, empty, or was filled by the same command. Any other must be `shared`."""
    with locked(root):
        folder = OutputFolder(root, command)
        if not shared:
            folder.refuse_others()
        try:
            yield folder
        except BaseException:
            if folder.changed:
                folder.tidy()
            raise
        folder.tidy()


def _is_harmless(name: str) -> bool:
    return name.startswith(".") or name.endswith(_COMPANIONS) or name.lower() in _LITTER
