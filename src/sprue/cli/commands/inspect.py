"""`sprue inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from sprue.cli import options
from sprue.cli.diagnostics import printable
from sprue.cli.output import aligned, out

if TYPE_CHECKING:
    from sprue.api.inspect import Table


def register(app: typer.Typer) -> None:
    app.command()(inspect)


def inspect(
    file: Annotated[Path, typer.Argument(help="A mesh, description, pack, baked tree or visibility file.")],
    root: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """Say what a mesh, description, pack or visibility file holds."""
    from sprue.api.inspect import inspect_file

    title, facts, tables = inspect_file(file, root, dialect, enums)
    out.print(Text(printable(title), "bold"))
    out.print("\n".join(aligned([(f"  {label}", value) for label, value in facts.items() if value])))
    for table in tables:
        if table.rows:
            heading, *lines = aligned(_without_empty_columns(table))
            out.print(Text.assemble("\n", (heading, "bold cyan"), "\n", "\n".join(lines)))


def _without_empty_columns(table: "Table") -> list[tuple[str, ...]]:
    columns = zip(table.columns, *table.rows, strict=True)
    return [*zip(*(column for column in columns if any(column[1:])), strict=True)]
