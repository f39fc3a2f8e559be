"""Keeps each tab's drafts in Sprue's cache folder, so that they outlast the tab and the command."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

import filelock
import msgspec

from sprue.core.digests import digest
from sprue.core.errors import SprueError
from sprue.core.files import cache_dir, read_file, write_file
from sprue.workspace.overlay_tree import Draft

_RELOAD_SECONDS = 2
"""How long a page that is loaded again waits for its earlier self to let go of its journal."""


class _Stored(msgspec.Struct):
    """A journal's file: JSON, with each draft as its bytes before and after, in base64."""

    version: Literal[1]
    root: str
    drafts: dict[str, Draft]


class Journal:
    """The stored copy of one workspace's drafts. It is locked while in use, and a crash frees the lock."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = cache_dir() / "drafts" / digest(str(root))
        self._file = self._folder / f"{secrets.token_hex(8)}.json"
        self._lock = _lock_of(self._file)
        self._written: Mapping[str, Draft] = {}
        self.failure: SprueError | None = None
        """Why the drafts could not be stored."""

    @property
    def name(self) -> str:
        """What `adopt` takes to find this journal again."""
        return self._file.stem

    def write(self, drafts: Mapping[str, Draft]) -> None:
        """Store the drafts. Without any, the file is removed."""
        if drafts == self._written:
            return
        try:
            if drafts:
                self._lock.acquire()
                write_file(self._file, msgspec.json.encode(_Stored(1, str(self._root), dict(drafts))))
            else:
                self._file.unlink(missing_ok=True)
        except (OSError, SprueError) as error:
            self.failure = SprueError(f"unsaved edits cannot be kept in {self._folder}: {error}")
        else:
            self._written, self.failure = drafts, None

    def adopt(self, name: str | None, *, or_latest: bool) -> dict[str, Draft]:
        """Take over the journal of this name, or else the latest that nobody uses, and return its drafts.

        Raises:
            SprueError: The journal cannot be read. It is then put aside under another name.
        """
        with suppress(OSError):
            files = sorted(self._folder.glob("*.json"), key=lambda file: file.stat().st_mtime, reverse=True)
            for file in [file for file in files if file.stem == name] + (files if or_latest else []):
                with suppress(filelock.Timeout):
                    lock = _lock_of(file)
                    lock.acquire(_RELOAD_SECONDS if file.stem == name else 0)
                    self.close()
                    self._file, self._lock = file, lock
                    self._written = drafts = self._read()
                    return drafts
        return {}

    def count_unused(self) -> int:
        """Count the journals of closed tabs, which `adopt` could take over."""
        count = 0
        for file in self._folder.glob("*.json"):
            with suppress(OSError), _lock_of(file).acquire(0):  # a `filelock.Timeout` is an `OSError`
                count += 1
        return count

    def close(self) -> None:
        """Leave the stored drafts to the next tab."""
        if self._lock.is_locked:
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()
            self._lock.release(force=True)

    def _read(self) -> dict[str, Draft]:
        try:
            return msgspec.json.decode(read_file(self._file), type=_Stored).drafts
        except msgspec.DecodeError as error:
            aside = self._file.rename(self._file.with_suffix(".unread"))
            hint = f"they are damaged or from a newer Sprue, and are left in {aside}"
            raise SprueError(f"earlier unsaved edits cannot be read: {error}", hint) from error


def _lock_of(file: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(file.with_suffix(".lock"), thread_local=False)
