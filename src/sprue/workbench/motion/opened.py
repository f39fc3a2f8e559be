"""The open description, as the Clips tab and the timeline read it."""

from collections.abc import Sequence

from sprue.baking.resolved import ResolvedDescription
from sprue.core.errors import SprueError
from sprue.fo3d import is_description
from sprue.fo3d.description import Statement
from sprue.workbench.viewer import Viewer
from sprue.workspace.clip_lines import ClipLines


def has_description(viewer: Viewer) -> bool:
    """Return whether a description is open and exists, however faulty it is."""
    state = viewer.state
    return state.kind == "model" and is_description(state.name) and viewer.exists(state)


def resolved(viewer: Viewer) -> ResolvedDescription:
    """Return the open description, or raise a `SprueError` if something else is open."""
    if not has_description(viewer):
        raise SprueError("clips and events are written into a description", "open or make one first")
    return viewer.workspace.baker.resolve(viewer.state.name)


def clip_lines(viewer: Viewer) -> ClipLines:
    """Return the `Clips` and `Event` lines of the open description."""
    path = resolved(viewer).path
    return viewer.workspace.keep(("clip lines", path), lambda: ClipLines(viewer.workspace.baker, path))


def numbered(statements: Sequence[Statement], number: int) -> Statement:
    """Return the statement that the page has named by its number."""
    if not 0 <= number < len(statements):
        raise SprueError("that line is gone", "the description has changed")
    return statements[number]


def as_written(statement: Statement) -> str:
    """Return a statement's words as its file has them."""
    return " ".join(word.written for word in statement.words)
