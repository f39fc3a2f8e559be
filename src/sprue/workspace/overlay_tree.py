"""A source tree with unsaved drafts laid over the files on disk."""

import os
import posixpath
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from sprue.core.files import read_file
from sprue.core.tree import FolderTree, suffix
from sprue.formats import MESH_SUFFIXES
from sprue.formats.images import IMAGE_SUFFIXES


class Draft(NamedTuple):
    """The bytes of one file before and after a change. `None` stands for a file that does not exist."""

    before: bytes | None
    after: bytes | None


class OverlayTree(FolderTree):
    """Reads a draft where there is one, and the disk elsewhere.

    A text file keeps the bytes of its first read until `reload`, so that source positions stay true to them.
    """

    def __init__(self, root: Path, drafts: Mapping[str, Draft] | None = None) -> None:
        super().__init__(root)
        self.drafts = drafts or {}
        """The drafts by resource path. It is replaced and never changed, so it can be kept as a snapshot."""
        self._held: dict[str, bytes] = {}
        self._places: dict[str, Path] = {}

    def entries(self, folder: str) -> Mapping[str, bool]:
        prefix = posixpath.join(folder, "")
        on_disk, new, deleted = super().entries(folder), {}, set()
        for path, draft in self.drafts.items():
            if path.startswith(prefix):
                name, slash, _ = path.removeprefix(prefix).partition("/")
                if draft.after is not None and name not in on_disk:
                    new[name] = bool(slash)
                elif draft.after is None and not slash:
                    deleted.add(name)
        if not (new or deleted):
            return on_disk
        return {name: is_folder for name, is_folder in {**on_disk, **new}.items() if name not in deleted}

    def drafts_with(self, files: Mapping[str, bytes | None]) -> dict[str, Draft]:
        """Return the drafts as they would be with some more files changed, for a trial that saves nothing."""
        return {**self.drafts, **{path: Draft(None, data) for path, data in files.items()}}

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
        """Forget some files or folders. Return them, with each file read below them or through a link."""
        stale = {*paths}
        if not stale:
            return stale
        starts = tuple(f"{self.root / path}{os.sep}" for path in stale)
        stale |= {path for path, place in self._places.items() if f"{place}{os.sep}".startswith(starts)}
        for path in stale:
            self._held.pop(path, None)
        self.refresh()
        return stale

    def on_disk(self, path: str) -> bytes | None:
        """Return what a file holds on disk now, or `None` if it does not exist."""
        place = self.locate(path)
        return read_file(place, path) if place.exists() else None
