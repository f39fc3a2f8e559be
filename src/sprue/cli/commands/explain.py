"""`sprue explain`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.text import Text

from sprue.cli import options
from sprue.cli.output import out
from sprue.core.printable import visible

if TYPE_CHECKING:
    from sprue.api.explain import Entry

_COLOURS = {"shown": "green", "hidden": "red", "note": "cyan"}


def explain(
    model: options.Model = None,
    layer: options.Layer = None,
    anim: options.Anim = None,
    clip: options.Clip = None,
    object: options.Object = None,
    seed: options.Seed = 0,
    values: options.Set = None,
    root: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """Say why each part is shown or hidden, with file and line."""
    from sprue.api.explain import explain
    from sprue.cli import target

    subject = target.open_subject(model, object, seed, values, root, dialect, enums)
    target.dress(subject, layer, None, anim, clip)
    out.print(*_lines(explain(subject)))


def _lines(entry: "Entry", branch: str = "", trunk: str = "") -> Iterator[Text]:
    """Yield an entry's line after `branch`, and its children's lines after `trunk`."""
    detail = (
        f"hidden: {entry.detail}" if entry.state == "hidden" and entry.kind != "skipped" else entry.detail
    )
    yield Text.assemble(
        (branch, "dim"),
        (visible(entry.name), _COLOURS[entry.state]),
        visible(f"  {detail}") if detail else "",
        (visible(f"  [{entry.source.in_full}]") if entry.source else "", "dim"),
    )
    fork, end, stem = ("|- ", "`- ", "|  ") if out.console.options.ascii_only else ("├─ ", "└─ ", "│  ")
    for number, child in enumerate(entry.children, 1):
        last = number == len(entry.children)
        yield from _lines(child, trunk + (end if last else fork), trunk + ("   " if last else stem))
