"""Writes drafts to disk, merged with what somebody else has saved in the meantime."""

import threading
from collections.abc import Mapping
from pathlib import Path

from sprue.core.errors import SprueError
from sprue.core.in_place import refuse_read_only, rewrite_file
from sprue.workspace.merging import merge
from sprue.workspace.overlay_tree import Draft, OverlayTree

_writing = threading.Lock()
"""Keeps another workspace from writing between this one's check for conflicts and its write."""


class ChangedOnDisk(SprueError):
    """A write would lose what somebody else has saved."""

    def __init__(self, reasons: Mapping[str, str]) -> None:
        """`reasons` is a result of `conflicts`."""
        super().__init__("; ".join(reasons.values()))
        self.paths = list(reasons)


def conflicts(tree: OverlayTree, drafts: Mapping[str, Draft]) -> dict[str, str]:
    """Return a sentence, by path, on each draft whose file somebody else has changed."""
    clashes = {path: _clash(tree, path, draft) for path, draft in drafts.items()}
    return {path: f"{path} {clash}" for path, clash in clashes.items() if clash}


def rebased(tree: OverlayTree, drafts: Mapping[str, Draft], *, prefer_mine: bool = False) -> dict[str, Draft]:
    """Return the drafts, each merged with what is on disk now. One that cannot be merged stays as it is."""
    found = {path: _rebased(tree, path, draft, prefer_mine) for path, draft in drafts.items()}
    return {path: draft for path, draft in found.items() if draft.before != draft.after}


def write_drafts(tree: OverlayTree, drafts: Mapping[str, Draft], overwrite: bool) -> dict[str, Draft]:
    """Write the drafts, merged with what is on disk, and return the drafts that would undo that.

    Nothing is written if a file is read-only or, without `overwrite`, cannot be merged.
    """
    with _writing:
        drafts = rebased(tree, drafts, prefer_mine=overwrite)
        if not overwrite and (changed := conflicts(tree, drafts)):
            raise ChangedOnDisk(changed)
        undoing = {path: Draft(draft.after, tree.on_disk(path)) for path, draft in drafts.items()}
        for path in drafts:
            refuse_read_only(tree.locate(path))
        # Deletions come last, so that a full disk cannot lose a file that is being renamed.
        for path in sorted(drafts, key=lambda path: drafts[path].after is None):
            _write(tree.locate(path), drafts[path].after)
    return undoing


def _rebased(tree: OverlayTree, path: str, draft: Draft, prefer_mine: bool) -> Draft:
    try:
        theirs = tree.on_disk(path)
    except SprueError:
        return draft
    if theirs in draft:
        return Draft(theirs, draft.after)
    if draft.before is None or draft.after is None or not theirs:  # an editor empties a file to save it
        return draft
    merged = merge(draft.before, draft.after, theirs, prefer_mine=prefer_mine)
    return draft if merged is None else Draft(theirs, merged)


def _clash(tree: OverlayTree, path: str, draft: Draft) -> str:
    try:
        theirs = tree.on_disk(path)
    except SprueError:  # it has become a folder, or a link that leads out of the root
        return "can no longer be read on disk"
    if theirs in draft:
        return ""
    if theirs is None:
        return "was deleted or renamed on disk, and saving would bring it back"
    if draft.before is None:
        return "is new here, and saving would replace a file of that name that is now on disk"
    if draft.after is None:
        return "changed on disk, and saving would delete it"
    return "changed on disk, on lines that are edited here too"


def _write(place: Path, data: bytes | None) -> None:
    try:
        if data is None:
            place.unlink(missing_ok=True)
        else:
            rewrite_file(place, data)
    except OSError as error:
        raise SprueError(f"cannot write {place}: {error.strerror}") from error
