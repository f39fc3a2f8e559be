"""Where commands print: results to stdout, progress and failures to stderr."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from sprue.cli import diagnostics
from sprue.cli.flags import with_flags
from sprue.core.diagnostics import Diagnostic
from sprue.core.errors import ContentError, SprueError

# Names from users' files are never read as markup. Rich honours NO_COLOR by itself.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def report_failure(error: SprueError) -> None:
    """Print why a command stopped."""
    if isinstance(error, ContentError):
        print_diagnostics(err, error.diagnostics)
        err.print(diagnostics.tally(error.diagnostics))
        return
    err.print(Text.assemble(("error", "bold red"), f": {with_flags(error.message)}"))
    if error.hint:
        err.print(Text.assemble(("  hint", "cyan"), f": {with_flags(error.hint)}"))


def print_diagnostics(console: Console, found: Iterable[Diagnostic], *, grouped: bool = True) -> None:
    """Print each diagnostic with its excerpt, and a blank line after it."""
    for paragraph in diagnostics.as_text(flags_in_hints(found), grouped=grouped):
        console.print(paragraph, end="\n\n")


def flags_in_hints(found: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Name flags in the hints of diagnostics. Their messages quote users' files, and stay as they are."""
    return [replace(item, hint=with_flags(item.hint)) if "`" in item.hint else item for item in found]


def aligned(rows: Sequence[Sequence[str]], widest: float = math.inf) -> Iterator[str]:
    """Yield rows with their columns lined up. Nothing is wrapped or cut short, so that `grep` finds a row."""
    cells = [[*map(diagnostics.printable, row)] for row in rows]
    widths = [int(min(max(map(cell_len, column)), widest)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        yield "  ".join(padded).rstrip()


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar on a terminal. Call what it yields with the number of things done, and their total."""
    from rich.progress import Progress

    with Progress(console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


class LogHandler(logging.Handler):
    """Shows the library's notices and warnings."""

    def emit(self, record: logging.LogRecord) -> None:
        label = [("warning", "bold yellow"), ": "] if record.levelno >= logging.WARNING else []
        template = with_flags(str(record.msg))  # the arguments are users' text
        err.print(Text.assemble(*label, template % record.args if record.args else template))  # type: ignore[arg-type]
