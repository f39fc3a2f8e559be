"""Makes a GLB, a GIF or sprite sheets of what a tab shows, through the same calls as the commands."""

import io
import tempfile
import zipfile
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

import numpy as np

from sprue.api.export import encode
from sprue.api.render import render
from sprue.api.sprites import sprites
from sprue.core.errors import SprueError
from sprue.core.output_folder import safe_name
from sprue.workbench.view_state import ViewState
from sprue.workbench.viewer import Viewer
from sprue.workspace.workspace import Workspace

Format = Literal["glb", "gif", "sprites"]


class Download(NamedTuple):
    """A finished file, with the warnings from making it."""

    name: str
    data: bytes
    remarks: tuple[str, ...] = ()


def download(
    workspace: Workspace, state: ViewState, kind: Format, azimuth: float, elevation: float
) -> Download:
    """Make a file of a view state, in a workspace of its own. Nothing is written under the root."""
    stem = safe_name(PurePosixPath(state.name).stem if state.kind == "model" else state.name)
    viewer, unturned = Viewer(workspace), {"look": None, "move": None, "gait": "stand"}
    viewer.show(state.but(time=None, **({} if kind == "gif" else unturned)))
    if (preview := viewer.preview) is None:
        raise viewer.failure or SprueError("nothing is open")
    if kind == "gif":
        picture = render(preview.subject, facing=-azimuth, pitch=elevation, animated=True)
        return Download(f"{stem}.gif", picture.encode(".gif"), picture.warnings)
    preview.top.placement = np.eye(4)  # the commands keep a bare mesh in its file's own axes
    if kind == "glb":
        exported = encode(preview.subject, ".glb")
        return Download(f"{stem}.glb", exported.data, tuple(loss.message for loss in exported.diagnostics))
    anim, clip = (state.anim, state.clip) if preview.timed is preview.top else (None, None)
    with tempfile.TemporaryDirectory() as folder:
        report = sprites(preview.subject, folder, anims=anim, clips=clip, workers=1)
        return Download(f"{stem}-sprites.zip", _zipped(Path(folder)), (str(report.plan), *report.warnings))


def _zipped(folder: Path) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for file in sorted(folder.glob("[!.]*")):
            archive.write(file, file.name)
    return stream.getvalue()
