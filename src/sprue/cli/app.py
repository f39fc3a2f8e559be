"""Gather the commands, and turn failures into messages and exit statuses."""

import atexit
import errno
import gc
import logging
import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import sprue
from sprue.cli import commands, flags
from sprue.cli.output import LogHandler, report_failure
from sprue.cli.patterns import expanding_paths
from sprue.core.errors import SprueError, UsageError
from sprue.core.printable import printable
from sprue.core.workers import ONE_THREAD

_WINDOWS = os.name == "nt"
_WrongCall: Any = typer.BadParameter.__base__
"""Click's `UsageError`, which Typer does not export."""


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Run a command. Typer's own messages quote arguments, which a shell may take from files' names."""
        try:
            return super().invoke(ctx)
        except _WrongCall as error:
            error.message = "\n".join(map(printable, error.message.split("\n")))
            raise


def build() -> typer.Typer:
    """Return the application, with one command from each module of `commands`."""
    app = typer.Typer(
        cls=_Commands,
        help=sprue.__doc__,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_options)
    for module in pkgutil.iter_modules(commands.__path__):
        command = getattr(import_module(f"{commands.__name__}.{module.name}"), module.name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=module.name)
        else:
            app.command()(command)
    if _WINDOWS:
        _expand_paths(app)
    return app


def _expand_paths(app: typer.Typer) -> None:
    for command in app.registered_commands:
        command.callback = command.callback and expanding_paths(command.callback)
    for group in filter(None, (group.typer_instance for group in app.registered_groups)):
        _expand_paths(group)


def run() -> None:
    """Run the command. Exit with 0 if all is well, 1 for faulty content and 2 for a wrong call."""
    # Importing Numba makes a great many objects that live to the end. Looking them over again and again, and
    # once more at exit, would take a fifth of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    os.environ.update(ONE_THREAD | os.environ)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")  # a Windows code page cannot spell every name
    logger = logging.getLogger("sprue")
    logger.addHandler(LogHandler())
    logger.setLevel(logging.INFO)
    try:
        build()(prog_name="sprue", windows_expand_args=False)
    except SprueError as error:
        report_failure(error)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        hint = "try a smaller size, or fewer --workers"
        report_failure(SprueError("this computer ran out of memory", hint))
        sys.exit(1)
    except OSError as error:
        # The reader has gone, as `head` does. Windows reports that as an invalid argument.
        if not (isinstance(error, BrokenPipeError) or (_WINDOWS and error.errno == errno.EINVAL)):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"sprue {sprue.__version__}")
        raise typer.Exit


def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Take the options that stand before any command, and note that command's flags."""
    command = context.command.commands[context.invoked_subcommand]  # type: ignore[attr-defined]
    arguments = [each.metavar for each in command.params if each.param_type_name == "argument"]
    flags.set_command([*arguments, *(flag for each in command.params for flag in each.opts)], sys.argv[1:])
