"""Writes the command line that makes the same files as the export dialog."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from sprue.api.wording import layer_names
from sprue.core.command_line import spelt_command
from sprue.core.config import CONFIG_FILE
from sprue.core.settings import Settings
from sprue.workbench.exporting.options import LoopOptions, MeshOptions, Options, SpriteOptions
from sprue.workbench.view_state import ViewState
from sprue.workspace.workspace import Workspace

_COMMANDS = {MeshOptions: "export", SpriteOptions: "sprites", LoopOptions: "render"}
_PLAIN = re.compile(r"(?!all$)\w+")


def command_for(workspace: Workspace, state: ViewState, options: Options, output: str) -> str:
    """Return the command for a description, a mesh file or an Object. It can be run in any folder."""
    settings = workspace.library.settings
    flags = [
        *_project_flags(workspace, state),
        *(("layer", _worn(settings, layer, value)) for layer, value in state.layers.items()),
        *(("morph", f"{name}={weight}") for name, weight in state.morphs.items()),
        *_option_flags(workspace, options),
    ]
    model = [str(workspace.project.root / state.name)] if state.kind == "model" else []
    words = [word for name, value in flags for word in _words(name, value)]
    return spelt_command(["sprue", _COMMANDS[type(options)], *model, *words, "-o", output])


def _project_flags(workspace: Workspace, state: ViewState) -> Iterator[tuple[str, object]]:
    project = workspace.project
    if state.kind == "object":
        yield "object", state.name
        if state.seed:
            yield "seed", state.seed
        yield from (("set", f"{path}={text}") for path, text in state.values.items())
    above = ((folder / CONFIG_FILE).as_posix() for folder in PurePosixPath(state.name).parents)
    if state.kind == "object" or next(filter(workspace.tree.exists, above), None) != CONFIG_FILE:
        yield "root", project.root
    if project.dialect:
        yield "dialect", project.dialect
    if project.enums:
        yield "enums", project.enums.absolute()


def _option_flags(workspace: Workspace, options: Options) -> Iterator[tuple[str, object]]:
    for name, value in options.given().items():
        if name == "lod":
            yield name, ",".join(map(str, value))
        elif name == "palette":
            yield name, workspace.project.root / value
        elif isinstance(value, tuple):  # `clips` is a repeated --clip
            yield from ((name.removesuffix("s"), item) for item in value)
        elif name != "suffix":
            yield name, value


def _worn(settings: Settings, layer: int, value: int) -> str:
    """Return `hat=helmet`. A name that the commands would read as something else gives way to its number."""
    names = zip(layer_names(settings, layer, value), (layer, value), strict=True)
    return "=".join(name if name and _PLAIN.fullmatch(name) else str(number) for name, number in names)


def _words(name: str, value: object) -> list[str]:
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return [f"--{flag}" if value else f"--no-{flag}"]
    return [f"--{flag}", str(value)]
