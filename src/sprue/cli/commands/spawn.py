"""`sprue spawn`."""

from typing import Annotated, Literal

import typer

from sprue.cli import options
from sprue.cli.json_text import json_text
from sprue.cli.output import out, print_for_programs


def spawn(
    name: Annotated[str, typer.Argument(metavar="OBJECT", help="The name of an Object in the Lua files.")],
    seed: options.Seed = 0,
    values: options.Set = None,
    format: Annotated[Literal["text", "json"], typer.Option("--format", help="How to print it.")] = "text",
    root: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """Spawn an Object, and print its parts and its values."""
    from sprue.api.spawn import describe
    from sprue.cli import entity_text, target

    entity = target.spawn(name, seed, values, root, dialect, enums)
    if format == "json":
        print_for_programs(json_text(describe(entity)))
    else:
        out.print(*entity_text.as_text(entity).split("\n"))
