"""Makes a mesh file, sprite sheets or a loop of what a tab shows, through the same calls as the commands."""

import io
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sprue.api.export import ExportReport, encode
from sprue.api.misfits import misfits
from sprue.api.render import render
from sprue.api.sprites import sprites
from sprue.core.arguments import Progress
from sprue.core.errors import SprueError
from sprue.core.output_folder import safe_name
from sprue.core.tree import stem
from sprue.workbench.exporting import sheets
from sprue.workbench.exporting.command import command_for
from sprue.workbench.exporting.likeness import likeness
from sprue.workbench.exporting.losses import Loss, grouped
from sprue.workbench.exporting.options import LoopOptions, MeshOptions, Options, SpriteOptions
from sprue.workbench.exporting.subjects import dressed, is_steered, set_going, spawned
from sprue.workbench.mix import Mix
from sprue.workbench.preview import Preview
from sprue.workbench.view_state import ViewState
from sprue.workspace.workspace import Workspace

_FIGURES = ("triangles", "draws", "materials", "bones", "texture_bytes")


@dataclass(eq=False)
class Download:
    """Finished files, with what the dialog shows of them."""

    stem: str
    """The name of the ZIP, without its extension, if there are several files."""
    files: dict[str, bytes]
    figures: dict[str, Any]
    losses: list[Loss]
    command: str = ""
    """The command line that makes the same files, if there is one."""
    why_no_command: str = ""

    @property
    def name(self) -> str:
        return next(iter(self.files)) if len(self.files) == 1 else f"{self.stem}.zip"

    @cached_property
    def data(self) -> bytes:
        """The one file, or a ZIP of them all."""
        if len(self.files) == 1:
            return self.files[self.name]
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for name, data in self.files.items():
                archive.writestr(name, data)
        return stream.getvalue()

    @cached_property
    def summary(self) -> dict[str, Any]:
        """All that the dialog says of the files."""
        return {
            **self.figures,
            "name": self.name,
            "files": [*self.files],
            "bytes": len(self.data),
            "losses": grouped(self.losses),
            "command": self.command,
            "why_no_command": self.why_no_command,
        }


def make(workspace: Workspace, state: ViewState, options: Options, progress: Progress) -> Download:
    """Make the files of a view state. Nothing is written under the root."""
    name = safe_name(stem(state.name) if state.kind == "model" else state.name)
    if isinstance(options, SpriteOptions):
        made = _sprites(workspace, state, options, f"{name}-sprites", progress)
    elif isinstance(options, LoopOptions):
        made = _loop(workspace, state, options, name, progress)
    else:
        made = _meshes(workspace, state, options, name, progress)
    if state.mix != Mix() and not isinstance(options, LoopOptions):
        made.losses.append(Loss("what the Mix tab tries is not exported", "a GIF shows it"))
    output = made.stem if isinstance(options, SpriteOptions) else next(iter(made.files))
    made.why_no_command = _why_no_command(state, options)
    if not made.why_no_command:
        made.command = command_for(workspace, state, options, output)
    return made


def _meshes(
    workspace: Workspace, state: ViewState, options: MeshOptions, name: str, progress: Progress
) -> Download:
    preview, given = dressed(workspace, state, options.anim, options.clip), options.given()
    given.pop("suffix", None)
    progress(0, 0)
    report = encode(preview.subject, options.suffix, **given)
    names = [f"{name}{f'.lod{n}' * bool(n)}{options.suffix}" for n in range(1 + len(report.lods))]
    levels = dict(zip(names, (report, *report.lods), strict=True))
    figures: dict[str, Any] = {"kind": "mesh", "levels": [], "plain": None}
    for file, level in levels.items():
        progress(0, 0)
        picture = None if options.all_layers else likeness(workspace, file, level.data)
        figures["levels"].append({"name": file, "picture": picture, **_figures(level)})
    if given.keys() - {"anim", "clip"}:
        key = "plain", state.query, options.suffix, options.anim, options.clip
        figures["plain"] = workspace.keep(key, lambda: _plain(workspace, preview, options))
    faults = _faults(preview, any_outfit=options.all_layers, of_mesh_files=False)  # the report has those
    losses = [*map(Loss.of, report.diagnostics), *faults]
    return Download(name, {file: level.data for file, level in levels.items()}, figures, losses)


def _plain(workspace: Workspace, preview: Preview, options: MeshOptions) -> dict[str, Any] | None:
    """Return the figures of the export without a budget, unless only the options make an export possible."""
    try:
        report = encode(preview.subject, options.suffix, anim=options.anim, clip=options.clip)
    except SprueError:
        return None
    return {"picture": likeness(workspace, f"plain{options.suffix}", report.data), **_figures(report)}


def _figures(report: ExportReport) -> dict[str, int]:
    counts = {name: getattr(report, name) for name in _FIGURES}
    return counts | {"clips": len(report.clips), "bytes": len(report.data)}


def _sprites(
    workspace: Workspace, state: ViewState, options: SpriteOptions, name: str, progress: Progress
) -> Download:
    preview, given = spawned(workspace, state), options.given()
    if options.palette is not None:
        if options.palette not in workspace.tree.paths():
            raise SprueError(f"`palette`: {options.palette} is no file of the tree", "copy it under the root")
        given["palette"] = workspace.tree.locate(options.palette)
    with tempfile.TemporaryDirectory() as folder:
        report = sprites(
            preview.subject,
            folder,
            layers=state.layers,
            morphs=state.morphs,
            workers=1,
            progress=progress,
            **given,
        )
        files = {file.name: file.read_bytes() for file in sorted(Path(folder).glob("[!.]*"))}
    figures = {
        "kind": "sprites",
        "plan": report.plan._asdict(),
        "sheets": [sheets.figures(files, sheet.name) for sheet in report.sheets],
    }
    faults = [*_faults(dressed(workspace, state, None, None), of_mesh_files=False)]  # the job logs those
    told = {f"{fault.place}: {fault.message}" for fault in faults}
    return Download(
        name, files, figures, [*(Loss(text) for text in report.warnings if text not in told), *faults]
    )


def _loop(
    workspace: Workspace, state: ViewState, options: LoopOptions, name: str, progress: Progress
) -> Download:
    preview, given = dressed(workspace, state, options.anim, options.clip), options.given()
    set_going(preview, state, has_animation=bool(options.anim or options.clip))
    looks = {key: value for key, value in given.items() if key not in ("suffix", "anim", "clip")}
    picture = render(preview.subject, animated=True, progress=progress, **looks)
    file, data = name + options.suffix, picture.encode(options.suffix)
    figures = {"kind": "loop", "summary": str(picture), "picture": sheets.data_url(file, data)}
    losses = [*map(Loss, picture.warnings), *_faults(preview)]
    return Download(name, {file: data}, figures, losses)


def _faults(preview: Preview, *, any_outfit: bool = False, of_mesh_files: bool = True) -> Iterator[Loss]:
    """Yield what the commands warn of as they dress a subject: misfits, faulty lines and missing textures."""
    yield from map(Loss.of, misfits(preview.top, any_outfit=any_outfit))
    for part in (part for instance in preview.top.walk() for part in instance.outfit.parts):
        for found in part.skipped:
            if found.source.line:
                yield Loss(found.message, "the outfit goes without this line", place=str(found.source))
            elif of_mesh_files:
                yield Loss(found.message, "`sprue check` says more", place=str(found.source))


def _why_no_command(state: ViewState, options: Options) -> str:
    if state.kind == "type":
        return "The commands take an Object, and not a Model by itself."
    if isinstance(options, LoopOptions) and is_steered(state):
        return "No command sets the look and move directions, or the gait."
    if isinstance(options, LoopOptions) and state.mix != Mix():
        return "No command plays a mix. The Mix tab shows its Python."
    return ""
