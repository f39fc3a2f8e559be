"""`sprue inspect`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from sprue.cli import options
from sprue.cli.output import aligned, out
from sprue.core.printable import visible


def inspect(
    file: Annotated[
        Path,
        typer.Argument(help="A mesh, description, pack, baked tree, visibility file or NNL asset container."),
    ],
    root: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """Say what a file holds.

    It may be a mesh, a description, a pack, a visibility file or an NNL asset container.
    """
    from sprue.api.inspect.files import inspect_file

    title, facts, tables = inspect_file(file, root, dialect, enums)
    out.print(Text(visible(title), "bold"))
    out.print(*aligned([(f"  {label}", value) for label, value in facts.items() if value]))
    for table in tables:
        if table.rows:
            columns = [column for column in zip(table.columns, *table.rows, strict=True) if any(column[1:])]
            heading, *lines = aligned([*zip(*columns, strict=True)])
            out.print("", Text(heading, "bold cyan"), *lines)
