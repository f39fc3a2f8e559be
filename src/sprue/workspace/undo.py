"""The history of a workspace's edits and saves, both of which can be undone."""

import os
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sprue.core.errors import SprueError
from sprue.workspace.overlay_tree import Draft, OverlayTree
from sprue.workspace.saving import rebased, write_drafts

_UNDO_STEPS = 200


class Step(NamedTuple):
    """A state that undo or redo returns to."""

    label: str
    drafts: Mapping[str, Draft]
    writes: Mapping[str, Draft]
    """The files that must be written to get there."""


class UndoStack:
    """Edits and saves an `OverlayTree`. Each method returns the paths that now read differently."""

    def __init__(self, tree: OverlayTree) -> None:
        self._tree = tree
        self.past: list[Step] = []
        self.future: list[Step] = []
        self._gesture: object = None

    def edit(self, label: str, files: Mapping[str, bytes | None], gesture: object = None) -> set[str]:
        """Draft new contents for some files, as one step. `None` deletes a file. Nothing is written.

        Edits in a row that have the same `gesture`, such as those of one drag, are one step together.
        """
        drafts = dict(self._tree.drafts)
        for path, after in files.items():
            place = self._tree.locate(path)
            if os.path.isdir(place) or any(map(os.path.isfile, place.parents)):  # noqa: PTH112
                raise SprueError(f"cannot write {path}: a file and a folder would have one name")
            loaded = self._tree.read(path) if self._tree.exists(path) else None
            drafts[path] = Draft(drafts[path].before if path in drafts else loaded, after)
        goes_on = gesture is not None and gesture == self._gesture
        changed = self._do(Step(label, {path: d for path, d in drafts.items() if d.before != d.after}, {}))
        if changed:
            self._gesture = gesture
            if goes_on:
                self.past.pop()
        return changed

    def restore(self, drafts: Mapping[str, Draft]) -> set[str]:
        """Take up the drafts of an earlier workspace, as one step."""
        return self._do(Step("Restore unsaved edits", drafts, {}))

    def discard(self, paths: Collection[str] | None = None) -> set[str]:
        """Drop the drafts of some files, or else of all."""
        kept = {path: d for path, d in self._tree.drafts.items() if paths is not None and path not in paths}
        return self._do(Step("Discard", kept, {}))

    def follow_disk(self, paths: Collection[str]) -> set[str]:
        """Take in files or folders that somebody else has saved, and merge them with the drafts."""
        return self._set_drafts(self._tree.drafts) | self._tree.reload(paths)

    def save(self, overwrite: bool = False) -> set[str]:
        """Write every draft, or none if one cannot be merged with its file on disk."""
        return self._do(Step(f"Save {', '.join(self._tree.drafts)}", {}, self._tree.drafts), overwrite)

    def undo(self, overwrite: bool = False) -> set[str]:
        """Take back the last edit, or give the files of the last save their earlier bytes."""
        return self._travel(self.past, self.future, overwrite)

    def redo(self, overwrite: bool = False) -> set[str]:
        """Take back the last undo."""
        return self._travel(self.future, self.past, overwrite)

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
        """Go to a step, and return the step that leads back and the changed paths."""
        undoing = write_drafts(self._tree, step.writes, overwrite)
        back, self._gesture = Step(step.label, self._tree.drafts, undoing), None
        return back, self._set_drafts(step.drafts) | self._tree.reload(step.writes)

    def _set_drafts(self, drafts: Mapping[str, Draft]) -> set[str]:
        before, after = self._tree.drafts, rebased(self._tree, drafts)
        self._tree.drafts = after
        return self._tree.reload({path for path in {*before, *after} if before.get(path) != after.get(path)})
