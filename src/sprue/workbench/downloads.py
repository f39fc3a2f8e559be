"""A look as a GLB, a GIF or sprite sheets, made by the operations behind the commands."""

import io
import posixpath
import tempfile
import zipfile
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from sprue.api.export import export_instance
from sprue.api.render import picture
from sprue.api.sprites import Plan, Request, make_sprites
from sprue.api.target import Target
from sprue.core.errors import SprueError
from sprue.core.names import Names
from sprue.core.output_folder import safe_name
from sprue.entities.writer import LuaFile
from sprue.rendering import RenderOptions
from sprue.workbench.view_state import ViewState
from sprue.workbench.viewer import Viewer
from sprue.workspace.workspace import Workspace

Format = Literal["glb", "gif", "sprites"]


class Download(NamedTuple):
    """A finished file."""

    name: str
    data: bytes
    remarks: tuple[str, ...] = ()


def download(
    workspace: Workspace, state: ViewState, kind: Format, azimuth: float, elevation: float
) -> Download:
    """`workspace` is used up. Nothing is written under its root."""
    stem = safe_name(
        posixpath.splitext(posixpath.basename(state.name))[0] if state.kind == "model" else state.name
    )
    viewer = Viewer(workspace)
    viewer.show(
        state.but(time=None) if kind == "gif" else state.but(time=None, look=None, move=None, gait="stand")
    )
    if viewer.preview is None:
        raise viewer.failure or SprueError("nothing is open")
    if kind == "glb":
        viewer.preview.top.placement = np.eye(4)  # as `sprue export` has it, in the file's own axes
        exported = export_instance(viewer.preview.top, ".glb")
        return Download(f"{stem}.glb", exported.data, exported.losses)
    if kind == "gif":
        return Download(
            f"{stem}.gif",
            picture(viewer.preview.top, ".gif", RenderOptions(facing=-azimuth, pitch=elevation)),
        )
    is_tops = viewer.preview.lead is viewer.preview.top
    request = Request(
        layers=[f"{layer}={value}" for layer, value in state.layers.items()],
        anims=[state.anim] if state.anim and is_tops else [],
        clips=[state.clip] if state.clip and is_tops else [],
    )
    plan = Plan(_subject(workspace, state), request)
    with tempfile.TemporaryDirectory() as folder:
        make_sprites(plan, Path(folder), workers=1)
        return Download(f"{stem}-sprites.zip", _zipped(Path(folder)), (str(plan),))


def _subject(workspace: Workspace, state: ViewState) -> Target:
    """Sprites are drawn of Objects, so a Model gets one of its own, in a draft that is never saved."""
    name = state.name
    if state.kind == "model":
        return Target(workspace.library, name)
    if state.kind == "type":
        model = workspace.registry.model(state.name)
        name = Names(workspace.registry.objects).claim(state.name)
        file = LuaFile(Names(workspace.tree.paths()).claim("preview", ".lua")).declare("Object", name)
        file = file.add_part(name, state.name, safe_name(state.name))
        for path in model.watches.keys() - model.variables.keys():
            file = file.set_value("Object", name, path, 0)
        workspace.forget(workspace.history.edit("Preview", {file.path: file.data}))
    return Target(workspace.library, None, name, state.seed, tuple(state.values.items()))


def _zipped(folder: Path) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for file in sorted(folder.glob("[!.]*")):
            archive.write(file, file.name)
    return stream.getvalue()
