"""The actions that make, rename and delete descriptions. Each is one step to undo."""

from sprue.core.wording import counted
from sprue.workbench.actions import Answer, Notice, Question, action
from sprue.workbench.edits import Edits
from sprue.workbench.viewer import Viewer
from sprue.workspace import descriptions
from sprue.workspace.descriptions import Change

_MEND = "You can go on, and mend them by hand."


class Descriptions:
    """Drafts whole description files, and shows the result."""

    def __init__(self, viewer: Viewer, edits: Edits) -> None:
        self._viewer, self._edits, self._workspace = viewer, edits, viewer.workspace

    @action
    def create(self, name: str, mesh: str) -> None:
        """Start a description of a body."""
        path = descriptions.free_path(self._workspace, name)
        self._edits.apply(f"New {path}", descriptions.created(self._workspace, path, mesh).files)
        self._viewer.open("model", path)

    @action
    def copy(self, name: str, original: str, anyway: bool = False) -> None:
        """Start a description as a copy of another."""
        path = descriptions.free_path(self._workspace, name)
        change = descriptions.copied(self._workspace, original, path)
        _ask_if_broken(change, "Copy", f"From where {path} is, these would name other files. {_MEND}", anyway)
        self._edits.apply(f"Copy {original}", change.files)
        self._open_in_place_of(original, path)

    @action
    def rename(self, path: str, name: str, anyway: bool = False) -> Notice | None:
        """Give a description another name or folder. Ask first if some line cannot follow."""
        if name == path:
            return None
        new = descriptions.free_path(self._workspace, name)
        change = descriptions.moved(self._workspace, path, new)
        _ask_if_broken(change, "Rename", f"These cannot be made to follow {path}. {_MEND}", anyway)
        self._edits.apply(f"Rename {path}", change.files)
        self._open_in_place_of(path, new)
        others = ", ".join(file for file in change.files if file not in (path, new))
        return Notice(f"Renamed {path} to {new}", others and f"Also changed: {others}")

    @action
    def delete(self, path: str, sure: bool = False) -> None:
        """Delete a description, once the user has seen what uses it."""
        change = descriptions.deleted(self._workspace, path)
        if not sure:
            users = f"It is used by {counted(len(change.broken), 'line')}, which will then be faulty."
            text = f"{users if change.broken else 'Nothing uses it.'} The file goes when you save."
            answer = Answer("Delete", {"sure": True}, loses_work=True)
            raise Question(f"Delete {path}?", text, [answer], change.broken)
        self._edits.apply(f"Delete {path}", change.files)
        if not self._viewer.exists(self._viewer.state):
            self._viewer.go_back()

    def _open_in_place_of(self, old: str, new: str) -> None:
        """Open a description, in the outfit and the animation of another if that is the open one."""
        state = self._viewer.state
        if (state.kind, state.name) == ("model", old):
            self._viewer.show(state.but(name=new))
        else:
            self._viewer.open("model", new)


def _ask_if_broken(change: Change, verb: str, text: str, anyway: bool) -> None:
    if change.broken and not anyway:
        answer = Answer(f"{verb} anyway", {"anyway": True}, loses_work=True)
        raise Question(
            f"{verb} it, and break {counted(len(change.broken), 'line')}?", text, [answer], change.broken
        )
