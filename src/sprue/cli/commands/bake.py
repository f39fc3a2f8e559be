"""`sprue bake`."""

from pathlib import Path
from typing import Annotated

import typer

from sprue.cli import options
from sprue.cli.output import err, out, progress


def bake(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT", help="The folder for the packs.")],
    source: Annotated[Path | None, typer.Argument(metavar="ROOT", help="The source tree.")] = None,
    workers: options.Workers = None,
    root: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """Check a tree, and convert it to packs that open without it."""
    from sprue.api.bake import bake
    from sprue.core.config import find_root

    with progress("Baking") as advance:
        folder = source or root or find_root(Path.cwd())
        report = bake(folder, output, dialect, enums, workers=workers, progress=advance)
    out.print(str(report))
    if report.warnings:
        err.print("The tree has warnings: `sprue check` lists them.")
