"""Writes the command line that makes the same files as the export dialog."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from sprue.api.wording import layer_names
from sprue.core.command_line import spelt_command
from sprue.core.config import CONFIG_FILE, find_root
from sprue.core.settings import Settings
from sprue.workbench.exporting.options import LoopOptions, MeshOptions, Options, SpriteOptions
from sprue.workbench.view_state import ViewState
from sprue.workspace.workspace import Workspace

_COMMANDS = {MeshOptions: "export", SpriteOptions: "sprites", LoopOptions: "render"}
_PLAIN = re.compile(r"(?!all$)\w+")


def command_for(workspace: Workspace, state: ViewState, options: Options, output: str) -> str:
    """Return the command for a description, a mesh file or an Object. It runs where the workbench began."""
    settings = workspace.library.settings
    flags = [
        *_project_flags(workspace, state),
        *(("layer", _worn(settings, layer, value)) for layer, value in state.layers.items()),
        *(("morph", f"{name}={weight}") for name, weight in state.morphs.items()),
        *_option_flags(workspace, options),
    ]
    model = [_typed(workspace.project.root / state.name)] if state.kind == "model" else []
    words = [word for name, value in flags for word in _words(name, value)]
    if Path(output).is_file():  # it may be a mesh of the kit, as fox.glb is beside fox.fo3d
        output = f"exported/{output}"
    return spelt_command(["sprue", _COMMANDS[type(options)], *model, *words, "-o", output])


def _project_flags(workspace: Workspace, state: ViewState) -> Iterator[tuple[str, object]]:
    project = workspace.project
    if state.kind == "object":
        yield "object", state.name
        if state.seed:
            yield "seed", state.seed
        yield from (("set", f"{path}={text}") for path, text in state.values.items())
    if not _finds_root(workspace, state):
        yield "root", _typed(project.root)
    if project.dialect:
        yield "dialect", project.dialect
    if project.enums:
        yield "enums", _typed(project.enums)


def _finds_root(workspace: Workspace, state: ViewState) -> bool:
    """Return whether the command finds the root by itself, once the drafts have been saved."""
    root, dialect = workspace.project.root.resolve(), workspace.project.dialect
    if state.kind == "object":
        return find_root(Path.cwd()) == root
    above = ((folder / CONFIG_FILE).as_posix() for folder in PurePosixPath(state.name).parents)
    if nearest := next(filter(workspace.tree.exists, above), None):
        return nearest == CONFIG_FILE
    return find_root((root / state.name).parent, dialect) == root


def _typed(path: Path) -> str:
    """Return a path from the working folder if it lies there, and otherwise in full."""
    path = path.absolute()
    short = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return str(path) if short.startswith(("-", "~")) else short


def _option_flags(workspace: Workspace, options: Options) -> Iterator[tuple[str, object]]:
    for name, value in options.given().items():
        if name == "lod":
            yield name, ",".join(map(str, value))
        elif name == "palette":
            yield name, _typed(workspace.project.root / value)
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
