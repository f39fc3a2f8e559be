"""The actions on a tab's drafts: save, discard, undo, redo and recover."""

from collections.abc import Callable, Mapping
from typing import Any

from sprue.core.wording import counted
from sprue.workbench.actions import Answer, Notice, Question, action
from sprue.workbench.view_state import ViewState
from sprue.workbench.viewer import Viewer
from sprue.workspace.journal import Journal
from sprue.workspace.saving import ChangedOnDisk, conflicts
from sprue.workspace.undo import Step


class Edits:
    """Applies changes of files, made here or on disk, and shows each at once."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer, self._workspace = viewer, viewer.workspace
        self._history = viewer.workspace.history
        self._includers: dict[str, list[str]] = {}
        self._views: dict[int, ViewState] = {}
        """What was shown when the history was last left at each length."""
        self.journal = Journal(viewer.workspace.project.root)

    def apply(self, label: str, files: Mapping[str, bytes | None], gesture: object = None) -> None:
        """Draft new contents for some files, as one step to undo. See `UndoStack.edit`."""
        self._note_view()
        self._show(self._history.edit(label, files, gesture))

    def files_changed(self, paths: set[str]) -> None:
        """Reload what depends on files that were saved under the root."""
        self._show(self._history.follow_disk(paths))
        if self._viewer.state.kind is None:
            self._viewer.restore("")

    def sharers(self, file: str) -> list[str]:
        """Return the descriptions, other than the open one, that include a file."""
        if file not in self._includers:
            self._includers[file] = self._workspace.includers(file)
        return [path for path in self._includers[file] if path not in (self._viewer.state.name, file)]

    @action
    def save(self, shared: bool = False, overwrite: bool = False) -> Notice | None:
        """Write every draft. Ask first if one is a shared template, or cannot be merged with the disk."""
        files = list(self._workspace.tree.drafts)
        templates = {file: others for file in files if not shared and (others := self.sharers(file))}
        if templates:
            others = sorted({path for paths in templates.values() for path in paths})
            text = f"{', '.join(templates)} is also included by {counted(len(others), 'other model')}."
            answers = [Answer("Save for all", {"shared": True})]
            raise Question("Change a shared template?", text, answers, others)
        self._write(lambda: self._history.save(overwrite), can_drop=True)
        return Notice(f"Saved {', '.join(files)}") if files else None

    @action
    def discard(self, files: list[str] | None = None) -> None:
        """Drop the drafts of some files, or else of all."""
        self._note_view()
        self._write(lambda: self._history.discard(files))

    @action
    def recover(self, journal: str | None, is_new_page: bool) -> Notice | None:
        """Take up this page's earlier drafts. A new page without any takes those of a closed tab."""
        if self._workspace.tree.drafts:
            return None
        self._show(self._history.restore(self.journal.adopt(journal, or_latest=is_new_page)))
        self.journal.write(drafts := self._workspace.tree.drafts)
        hint = "Save writes them, and Discard drops them."
        if drafts and (others := self.journal.count_unused()):
            hint += f" A new tab takes up the edits of another closed tab ({others} left)."
        return Notice(f"Restored the unsaved edits of {', '.join(drafts)}", hint) if drafts else None

    @action
    def undo(self, overwrite: bool = False) -> Notice | None:
        files = _next_writes(self._history.past)
        self._travel(lambda: self._history.undo(overwrite))
        return Notice(f"Took back the save of {files}", "Redo saves it again.") if files else None

    @action
    def redo(self, overwrite: bool = False) -> Notice | None:
        files = _next_writes(self._history.future)
        self._travel(lambda: self._history.redo(overwrite))
        return Notice(f"Saved {files}") if files else None

    def panel(self) -> dict[str, Any]:
        """Return what is unsaved, and what undo and redo would do."""
        past, future = self._history.past, self._history.future
        return {
            "unsaved": list(self._workspace.tree.drafts),
            "conflicts": list(conflicts(self._workspace.tree, self._workspace.tree.drafts)),
            "journal": self.journal.name,
            "not_kept": self.journal.failure and self.journal.failure.message,
            "undo": past[-1].label if past else "",
            "redo": future[-1].label if future else "",
        }

    def _note_view(self) -> None:
        """Remember what is shown at this point of the history, for an undo or a redo to return to."""
        self._views[len(self._history.past)] = self._viewer.state

    def _travel(self, step: Callable[[], set[str]]) -> None:
        """Undo or redo, and go back to the subject and the outfit that were shown with that text."""
        viewer = self._viewer
        self._note_view()
        self._write(step)
        then, now = self._views.get(len(self._history.past)), viewer.state
        if then and (then.kind, then.name) == (now.kind, now.name):
            played = {"anim": then.anim, "clip": then.clip, "source": then.source} if viewer.unmet else {}
            viewer.state = now.but(layers=then.layers, **played)
            if viewer.state != now:
                viewer.reload()
        elif then and viewer.exists(then):
            viewer.show(then)

    def _write(self, step: Callable[[], set[str]], *, can_drop: bool = False) -> None:
        was_there = self._viewer.exists(self._viewer.state)
        try:
            self._show(step())
        except ChangedOnDisk as error:
            text = f"{error.message}. Overwrite takes this version wherever both have changed."
            answers = [Answer("Overwrite", {"overwrite": True}, loses_work=True)]
            if can_drop:
                text += f" Dropping loses the edits made here to {' and '.join(error.paths)}, and no others."
                drop = Answer("Drop my changes", {"files": error.paths}, "edits.discard", loses_work=True)
                answers.insert(0, drop)
            raise Question("Overwrite what is on disk?", text, answers) from error
        if was_there and not self._viewer.exists(self._viewer.state):
            self._viewer.go_back()

    def _show(self, changed: set[str]) -> None:
        if changed:
            self.journal.write(self._workspace.tree.drafts)
            # A change to a template alone does not change what includes it, which takes long to find.
            self._includers = {file: found for file, found in self._includers.items() if changed == {file}}
            self._workspace.forget(changed)
            self._viewer.reload()


def _next_writes(steps: list[Step]) -> str:
    """List the files that taking the last step would change on disk."""
    return ", ".join(steps[-1].writes) if steps else ""
