"""`sprue spawn`."""

from enum import StrEnum
from typing import Annotated

import msgspec
import typer

from sprue.cli import options
from sprue.cli.output import out


class Format(StrEnum):
    """The choices of `--format`."""

    TEXT = "text"
    JSON = "json"


def register(app: typer.Typer) -> None:
    app.command()(spawn)


def spawn(
    name: Annotated[str, typer.Argument(metavar="OBJECT", help="The name of an Object in the Lua files.")],
    seed: options.Seed = 0,
    values: options.Set = None,
    format: Annotated[Format, typer.Option("--format", help="How to print it.")] = Format.TEXT,
    root: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """Spawn an Object, and print its parts and each value with where it came from."""
    from sprue.api.spawn import describe
    from sprue.cli import entity_text, target

    entity = target.spawn(name, seed, values, root, dialect, enums)
    if format is Format.JSON:
        out.print(msgspec.json.format(msgspec.json.encode(describe(entity))).decode())
    else:
        out.print(entity_text.as_text(entity))
