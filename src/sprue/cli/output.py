"""Where commands print: results to stdout, progress and failures to stderr."""

import logging
import math
import sys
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
from sprue.core.printable import printable, visible


class Stream:
    """Stdout or stderr, for text that people read. Rich honours NO_COLOR by itself."""

    def __init__(self, *, stderr: bool) -> None:
        self.console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=stderr)

    def print(self, *lines: str | Text) -> None:
        """Print each argument as exactly one line, whatever a name from a user's file has put into it."""
        shown = (
            Text(printable(line))
            if isinstance(line, str)
            else Text(printable(line.plain), line.style, spans=line.spans)
            for line in lines
        )
        self.console.print(Text("\n").join(shown))


out, err = Stream(stderr=False), Stream(stderr=True)


def print_for_programs(text: str) -> None:
    """Print JSON or workflow commands to stdout, as UTF-8 whatever the code page."""
    sys.stdout.buffer.write(f"{text}\n".encode())
    sys.stdout.buffer.flush()


def report_failure(error: SprueError) -> None:
    """Print why a command stopped."""
    if isinstance(error, ContentError):
        print_diagnostics(err, error.diagnostics)
        err.print(diagnostics.tally(error.diagnostics))
        return
    err.print(_labelled("error", "bold red", with_flags(error.message)))
    if error.hint:
        err.print(_labelled("  hint", "cyan", with_flags(error.hint)))


def _labelled(label: str, style: str, text: str) -> Text:
    return Text.assemble((label, style), f": {visible(text)}")  # Rich would drop some controls without a mark


def print_diagnostics(stream: Stream, found: Iterable[Diagnostic], *, grouped: bool = True) -> None:
    """Print each diagnostic with its excerpt, and a blank line after it."""
    for paragraph in diagnostics.as_text(flags_in_hints(found), grouped=grouped):
        stream.print(*paragraph.split("\n"), "")


def flags_in_hints(found: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Name flags in the hints of diagnostics. Their messages quote users' files, and stay as they are."""
    return [replace(item, hint=with_flags(item.hint)) if "`" in item.hint else item for item in found]


def aligned(rows: Sequence[Sequence[str]], widest: float = math.inf) -> Iterator[str]:
    """Yield rows with their columns lined up. Nothing is wrapped or cut short, so that `grep` finds a row."""
    cells = [[*map(visible, row)] for row in rows]
    widths = [int(min(max(map(cell_len, column)), widest)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        yield "  ".join(padded).rstrip()


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar on a terminal. Call what it yields with the number of things done, and their total."""
    from rich.progress import Progress

    with Progress(console=err.console, transient=True, disable=not err.console.is_terminal) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


class LogHandler(logging.Handler):
    """Shows the library's notices and warnings."""

    def emit(self, record: logging.LogRecord) -> None:
        template = with_flags(str(record.msg))  # the arguments are users' text
        text = template % record.args if record.args else template
        err.print(_labelled("warning", "bold yellow", text) if record.levelno >= logging.WARNING else text)
