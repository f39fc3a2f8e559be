"""`sprue check`."""

import logging
import os
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sprue.cli import diagnostics, options
from sprue.cli.output import err, flags_in_hints, out, print_diagnostics, print_for_programs, progress
from sprue.core.wording import counted

if TYPE_CHECKING:
    from sprue.baking.tree_check import CheckReport

Format = Literal["text", "json", "github"]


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
    format: Annotated[Format, typer.Option("--format", help="How to print the diagnostics.")] = "text",
    every: Annotated[bool, typer.Option("--all", help="Show every repeat of a fault in full.")] = False,
    root: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """Report every fault in descriptions, meshes and Lua files.

    The exit status is 1 if any is an error.
    """
    from sprue.api.check import check, check_in
    from sprue.api.lookup import tree_of

    given, (root, named) = root, locate(target, root, dialect)
    alone = named and not given
    run = partial(check_in, tree_of(named[0], None, dialect)) if alone else partial(check, root)
    with progress("Checking") as advance:
        report = run([*named, *(only or ())] or None, dialect, enums, progress=advance)
    _warn_of_unread_settings(root)
    if format == "text":
        print_diagnostics(out, report.diagnostics, grouped=not every)
    elif format == "json":
        print_for_programs(diagnostics.as_json(flags_in_hints(report.diagnostics)))
    else:
        folder = _in_repository(root)
        for found in sorted(flags_in_hints(report.diagnostics), key=lambda found: found.severity != "error"):
            print_for_programs(diagnostics.as_annotation(found, folder))
    (out if format == "text" else err).print(_summary(report, root))
    raise typer.Exit(0 if report.ok else 1)


def locate(target: Path | None, root: Path | None, dialect: str | None = None) -> tuple[Path, list[Path]]:
    """Return the root that a command line means, and the file to check if it names one."""
    from sprue.core.config import find_root

    if target and root and target.resolve() == root.resolve():
        return root, []
    if target and (root or (target.suffix and not target.is_dir())):
        on_disk = target.exists() or not root
        return root or find_root(target.parent, dialect), [target.absolute() if on_disk else target]
    return target or root or find_root(Path.cwd()), []


def _warn_of_unread_settings(root: Path) -> None:
    from sprue.core.config import CONFIG_FILE, find_root
    from sprue.core.tree import FolderTree

    if (above := find_root(root)) != root.resolve() and not FolderTree(root).find(CONFIG_FILE):
        message = "%s is not read, since it lies above the root; try --only"
        logging.getLogger("sprue").warning(message, above / CONFIG_FILE)


def _summary(report: "CheckReport", root: Path) -> str:
    counts = {"description": report.descriptions, "mesh file": report.meshes, "Lua file": report.scripts}
    seen = ", ".join(counted(count, kind) for kind, count in counts.items() if count)
    if seen:
        return f"{seen}: {diagnostics.tally(report.diagnostics)}"
    return diagnostics.tally(report.diagnostics) if report.diagnostics else f"nothing to check in {root}"


def _in_repository(root: Path) -> PurePosixPath:
    top, root = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd()).resolve(), root.resolve()
    return PurePosixPath(root.relative_to(top).as_posix() if root.is_relative_to(top) else "")
