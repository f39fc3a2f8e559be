"""Writes the tables of directives, rules and flags into the manual: `python docs/generate.py`."""

import ast
import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sprue.core.dialects import DIALECTS, Dialect
from sprue.core.rules import Rule, descriptions, entities, exports, meshes
from sprue.fo3d.directives import GROUPS

_REGION = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_TOPICS = {
    "Settings": descriptions.SETTINGS,
    "Text": descriptions.TEXT,
    "Models and links": descriptions.LINKS,
    "Materials and cuts": descriptions.MATERIALS,
    "Animations": descriptions.ANIMATIONS,
    "Meshes": descriptions.MESHES,
    "What readers repair or drop": meshes.RULES,
    "Lua": entities.RULES,
    "Export losses": exports.RULES,
}


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (header, *rows)]
    return "\n".join([f"### {title}", "", lines[0], "|---" * len(header) + "|", *lines[1:], "", ""])


def _directives() -> Iterator[str]:
    for title, rows in GROUPS.items():
        if rows[0].successor:
            cells = ((f"`{row.syntax}`", row.summary, row.successor or "") for row in rows)
            yield _table(title, ("Directive", "Under `legacy`", "In new files"), cells)
        else:
            meanings = ((f"`{row.syntax}`{' ‡' * row.is_own}", row.summary) for row in rows)
            yield _table(title, ("Directive", "Meaning"), meanings)


def _rule(rule: Rule) -> list[str]:
    grades = [getattr(rule, dialect).replace("off", "–") for dialect in DIALECTS]
    return [f"`{rule.code}`{' †' * rule.fatal}", *grades, rule.summary]


def _rules() -> Iterator[str]:
    for title, rules in _TOPICS.items():
        yield _table(title, ("Code", *DIALECTS, "Meaning"), map(_rule, rules))


def _flags() -> Iterator[str]:
    """Yield the table of dialect flags, each with the docstring that follows its field."""
    body = ast.parse(inspect.getsource(Dialect)).body[0].body
    rows = (
        (f"`{flag}`", ", ".join(name for name in DIALECTS if getattr(DIALECTS[name], flag)), text.value.value)
        for flag, text in zip(Dialect._fields, body[2::2], strict=True)
    )
    yield _table("Flags", ("Flag", "Set in", "Effect"), rows)


def current(page: Path) -> str:
    """A page's text, with its generated regions as the code has them now."""
    tables = {"directives": _directives, "rules": _rules, "flags": _flags}
    return _REGION.sub(lambda m: f"{m[1]}\n{''.join(tables[m[2]]())}{m[3]}", page.read_text("utf-8"))


PAGES = [Path(__file__).with_name(name) for name in ("fo3d.md", "diagnostics.md", "project.md")]

if __name__ == "__main__":
    for page in PAGES:
        page.write_text(current(page), "utf-8", newline="\n")
