"""`sprue spawn`."""

from enum import StrEnum
from typing import Annotated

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
    from sprue.api.spawn import as_json, as_text
    from sprue.api.target import Target

    subject = Target.locate(
        None, object=name, seed=seed, values=values, root=root, dialect=dialect, enums=enums
    )
    out.print((as_json if format is Format.JSON else as_text)(subject.entity()))
