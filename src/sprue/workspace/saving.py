"""Writes drafts to disk, unless that would overwrite what somebody else has saved."""

import threading
from collections.abc import Mapping
from pathlib import Path

from sprue.core.errors import SprueError
from sprue.core.in_place import refuse_read_only, rewrite_file
from sprue.workspace.overlay_tree import Draft, OverlayTree

_writing = threading.Lock()
"""Keeps another workspace from writing between this one's check for conflicts and its write."""


class ChangedOnDisk(SprueError):
    """A write would lose what somebody else has saved."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__(f"{', '.join(paths)} changed on disk after it was loaded here")


def conflicts(tree: OverlayTree, drafts: Mapping[str, Draft]) -> list[str]:
    """Return the paths of the drafts whose files somebody else has changed."""
    return [path for path, draft in drafts.items() if not _is_untouched(tree, path, draft)]


def write_drafts(tree: OverlayTree, drafts: Mapping[str, Draft], overwrite: bool) -> dict[str, Draft]:
    """Write each draft's `after`, and return the drafts that would undo that.

    Nothing is written if a file is read-only or, without `overwrite`, has changed on disk.
    """
    with _writing:
        if not overwrite and (changed := conflicts(tree, drafts)):
            raise ChangedOnDisk(changed)
        undoing = {path: Draft(draft.after, tree.on_disk(path)) for path, draft in drafts.items()}
        for path in drafts:
            refuse_read_only(tree.locate(path))
        for path, draft in drafts.items():
            _write(tree.locate(path), draft.after)
    return undoing


def _is_untouched(tree: OverlayTree, path: str, draft: Draft) -> bool:
    try:
        return tree.on_disk(path) in draft
    except SprueError:  # it has become a folder, or a link that leads out of the root
        return False


def _write(place: Path, data: bytes | None) -> None:
    try:
        if data is None:
            place.unlink(missing_ok=True)
        else:
            rewrite_file(place, data)
    except OSError as error:
        raise SprueError(f"cannot write {place}: {error.strerror}") from error
