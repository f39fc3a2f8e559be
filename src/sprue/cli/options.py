"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from sprue.core.dialects import DialectName

Root = Annotated[
    Path | None,
    typer.Option(
        "--root", metavar="DIR", help="The resource root. Default: the nearest folder with sprue.toml."
    ),
]
Dialect = Annotated[
    DialectName | None,
    typer.Option("--dialect", help="Which rules apply. Default: sprue.toml's, or standard."),
]
Enums = Annotated[
    Path | None,
    typer.Option("--enums", metavar="FILE", help="The game's enums: JSON, a script, or DefineNames.lst."),
]

Model = Annotated[Path | None, typer.Argument(metavar="MODEL", help="A description or a mesh file.")]
Object = Annotated[
    str | None, typer.Option("--object", metavar="NAME", help="A Lua Object, in place of MODEL.")
]
Seed = Annotated[
    int, typer.Option("--seed", metavar="N", help="Fixes an Object's variants and random values.")
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Set an Object's attribute. Repeatable."),
]
Layer = Annotated[
    list[str] | None, typer.Option("--layer", metavar="LAYER=VALUE", help="What to wear, as 3=2. Repeatable.")
]
Morph = Annotated[
    list[str] | None,
    typer.Option("--morph", metavar="NAME=WEIGHT", help="Set a morph target, as Angry=1. Repeatable."),
]
Anim = Annotated[
    str | None, typer.Option("--anim", metavar="STATE:ACTION", help="A mapped pair, as Unarmed:Walk.")
]
Clip = Annotated[str | None, typer.Option("--clip", metavar="NAME", help="A clip, by name.")]
Device = Annotated[
    str, typer.Option("--device", metavar="cpu|gpu", help="Where to draw. The GPU needs the extra `gpu`.")
]
Workers = Annotated[
    int | None, typer.Option("--workers", metavar="N", min=1, help="How many processes. Default: one a core.")
]
