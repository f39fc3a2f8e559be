"""The open description, as the Clips tab and the timeline read it."""

from collections.abc import Sequence

from sprue.baking.resolved import ResolvedDescription
from sprue.core.errors import SprueError
from sprue.fo3d.description import Statement
from sprue.model.model import unique_names
from sprue.retargeting.transfer import played_names
from sprue.workbench.viewer import Viewer
from sprue.workspace.clip_lines import ClipLines


def resolved(viewer: Viewer) -> ResolvedDescription:
    """Return the open description, or raise a `SprueError` if something else is open."""
    if not viewer.has_description:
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


def played_clips(model: ResolvedDescription) -> dict[str, dict[str, float]]:
    """Return the seconds of each clip that a file of clips gives the model, by the name that it plays by."""
    clips = [(model.mesh.path, name, 0.0) for name in model.mesh.read.clips] if model.mesh else []
    for path, file in model.clip_files.items():
        names = played_names(file.mesh.asset, path) if file.bones.is_usable else {}
        clips += [(path, name, file.mesh.asset.clips[key].duration) for key, name in names.items()]
    played: dict[str, dict[str, float]] = {path: {} for path in model.clip_files}
    for name, (path, _, seconds) in zip(unique_names(clip[:2] for clip in clips), clips, strict=False):
        played.get(path, {})[name] = seconds
    return played


def play_from(viewer: Viewer, file: str) -> None:
    """Play the first clip that a file of clips gives the model on screen, unless one of them plays."""
    if viewer.preview:
        top = viewer.preview.top
        names = [name for name in played_clips(resolved(viewer)).get(file, ()) if name in top.clip_names]
        if names and top.clip not in names:
            viewer.play(None, names[0], None)
