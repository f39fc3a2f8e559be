"""`sprue check`."""

import os
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated

import typer

from sprue.cli import diagnostics, options
from sprue.cli.output import err, out, print_diagnostics, progress
from sprue.core.wording import counted

if TYPE_CHECKING:
    from sprue.api.check import Checked


class Format(StrEnum):
    """The choices of `--format`."""

    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


def register(app: typer.Typer) -> None:
    app.command()(check)


def check(
    target: Annotated[
        Path | None,
        typer.Argument(metavar="ROOT", help="The tree. Default: the nearest folder with sprue.toml."),
    ] = None,
    only: Annotated[
        list[Path] | None,
        typer.Option(
            "--only", metavar="PATH", help="Just this file or folder, and what it uses. Repeatable."
        ),
    ] = None,
    format: Annotated[Format, typer.Option("--format", help="How to print the diagnostics.")] = Format.TEXT,
    every: Annotated[bool, typer.Option("--all", help="Show every repeat of a fault in full.")] = False,
    root: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """Report every fault in descriptions, meshes and Lua files.

    The exit status is 1 if any is an error.
    """
    from sprue.api.check import check_folder, locate

    root, named = locate(target, root)
    with progress("Checking") as advance:
        checked = check_folder(root, [*named, *(only or ())], dialect, enums, advance)
    if format is Format.TEXT:
        print_diagnostics(out, checked.diagnostics, grouped=not every)
    elif format is Format.JSON:
        print(diagnostics.as_json(checked.diagnostics))
    else:
        folder = _in_repository(root)
        for found in sorted(checked.diagnostics, key=lambda found: found.severity != "error"):
            print(diagnostics.as_annotation(found, folder))
    (out if format is Format.TEXT else err).print(_summary(checked, root))
    raise typer.Exit(1 if checked.errors else 0)


def _summary(checked: "Checked", root: Path) -> str:
    counts = {"description": checked.descriptions, "mesh file": checked.meshes, "Lua file": checked.scripts}
    seen = ", ".join(counted(count, kind) for kind, count in counts.items() if count)
    if seen:
        return f"{seen}: {diagnostics.tally(checked.diagnostics)}"
    return diagnostics.tally(checked.diagnostics) if checked.diagnostics else f"nothing to check in {root}"


def _in_repository(root: Path) -> PurePosixPath:
    top, root = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd()).resolve(), root.resolve()
    return PurePosixPath(root.relative_to(top).as_posix() if root.is_relative_to(top) else "")
