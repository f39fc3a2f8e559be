"""`sprue demo`."""

from pathlib import Path
from typing import Annotated

import typer

from sprue.cli.output import err, out


def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")] = Path("demo"),
) -> None:
    """Write the sample project, then check, bake and render it.

    It can be run again in the same folder, and keeps the files that you have changed.
    """
    from sprue.demo.demo import run_demo

    pictures = run_demo(folder)
    err.print("Made these pictures:")
    for path in pictures:
        out.print(str(path))
