"""`sprue workbench`."""

from pathlib import Path
from typing import Annotated

import typer

from sprue.cli import options
from sprue.cli.output import out


def workbench(
    root: Annotated[
        Path | None,
        typer.Argument(metavar="ROOT", help="The resource root. Default: the nearest with sprue.toml."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option("--port", metavar="N", min=0, max=65535, help="Default: 8470, or any that is free."),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    root_option: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """See, fit and build models in the browser."""
    from sprue.workbench.launch import serve
    from sprue.workspace.project import Project

    project = Project.locate(root or root_option, dialect, enums)
    serve(project, port, browser=not no_browser, announce=out.print)
