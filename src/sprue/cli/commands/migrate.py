"""`sprue migrate`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from sprue.cli import options
from sprue.cli.output import err, out, print_diagnostics, progress
from sprue.core.dialects import DialectName


def migrate(
    source: Annotated[Path, typer.Argument(metavar="SRC", help="The old tree. It is only read.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DST", help="The new tree.")],
    dialect: Annotated[DialectName, typer.Option("--dialect", help="How to read SRC.")] = "legacy",
    enums: options.Enums = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace edited files in DST, and those of another source.")
    ] = False,
) -> None:
    """Convert an old FOnline game's models for today's engine.

    DST gets a report of every change and loss. The exit status is 1 if errors remain.
    """
    from sprue.migrate import REPORT_FILE, migrate

    with progress("Migrating") as advance:
        migrated = migrate(source, output, dialect, enums, advance, force=force)
    if not migrated.knew_enums:
        logging.getLogger("sprue").warning(
            "without --enums, states and actions were taken on trust, and other names count as unknown"
        )
    print_diagnostics(err, migrated.errors)
    out.print(f"{migrated}; see {output / REPORT_FILE}")
    raise typer.Exit(1 if migrated.errors else 0)
