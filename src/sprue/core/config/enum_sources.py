"""A game's enums, from a table, a JSON file, scripts with `///@ Enum` lines, or an old list of names."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from sprue.core.config.name_list import as_member, read_list
from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.enums import BUILT_IN, LISTED
from sprue.core.errors import SprueError
from sprue.core.text import Lines, decode_limited, plain_spaces
from sprue.core.tree import suffix

_TAG = re.compile(r"\s*///@\s*Enum\b")
_MEMBER = re.compile(r"\s+(\w+)\s+(\w+)(?:\s*=\s*(-?(?:0[xX][0-9a-fA-F]{1,16}|[0-9]{1,20})))?\s*(?://.*)?")
_SHAPE = 'write {"CritterStateAnim": {"Knife": 4}}'
_JSON_HINTS = (
    (r"\A\s*\Z", "the file is empty"),
    (r"//|/\*|#", "JSON has no comments"),
    (r",\s*}", "JSON has no comma after the last member"),
    (r"['“”‘’«»]", "use straight double quotes"),
)


class _Pairs(list[tuple[str, Any]]):
    """A JSON object with its repeated keys, which a dictionary would lose."""


class EnumReader:
    """Adds members to the built-in enums, and collects the faults."""

    def __init__(self) -> None:
        self.enums = {kind: dict(members) for kind, members in BUILT_IN.items()}
        self.faults: list[Diagnostic] = []
        self._names = {kind: {v: name for name, v in members.items()} for kind, members in BUILT_IN.items()}

    def read_file(self, data: bytes, name: str, *, may_lack: bool = False) -> None:
        """Read a JSON file, a script or a list. With `may_lack`, a file without enums is not a fault."""
        try:
            lines = Lines(name, decode_limited(data, name))
        except SprueError as error:
            self._fault(Source(name), error.message, error.hint)
            return
        if suffix(name) == ".json" or "".join(lines.texts[:8]).lstrip().startswith("{"):
            self._read_json(lines)
        elif any(map(_TAG.match, lines.texts)):
            self._read_script(lines)
        elif suffix(name) == ".lst":
            self._read_list(lines, may_lack)
        elif not may_lack:
            hint = f"write lines such as ///@ Enum CritterStateAnim Knife = 4, or in JSON {_SHAPE}"
            hint += "; an old list of names must end in .lst"
            self._fault(Source(name), f"{name} is not JSON, and has no ///@ Enum line", hint)

    def read_table(self, table: Any, locate: Callable[..., Source]) -> None:
        """Read a table of enums, each a table of members. `locate` returns the place of a path of keys."""
        if not isinstance(table, dict | _Pairs):
            self._fault(locate(), "enums must be a table of tables", _SHAPE)
            return
        for kind, members in _items(table):
            if not isinstance(members, dict | _Pairs):
                self._fault(locate(kind), f"the enum {kind} is not a table of members", _SHAPE)
                continue
            self.enums.setdefault(kind, {})
            for member, value in _items(members):
                if fault := self._add(kind, member, value):
                    self._fault(locate(kind, member), fault)

    def add_listed_members(self) -> None:
        """Make members of the listed states and actions whose numbers have no name in their enums yet."""
        for name, value in self.enums.get(LISTED, {}).items():
            if member := as_member(name):
                kind, short = member
                self._add(kind, name if short in self.enums[kind] else short, value)

    def _read_list(self, lines: Lines, may_lack: bool) -> None:
        before = len(self.faults)
        names = read_list(lines, self._fault)
        if not (names or may_lack or self.faults[before:]):
            self._fault(Source(lines.file), f"{lines.file} has no names", "write lines such as 3 Anim2Walk")
        listed = self.enums.setdefault(LISTED, {})
        listed |= {name: value for name, value in names.items() if name not in listed}

    def _read_json(self, lines: Lines) -> None:
        text = plain_spaces("\n".join(lines.texts))
        try:
            table = json.loads(text, object_pairs_hook=_Pairs)
        except json.JSONDecodeError as error:
            source = lines.source(error.lineno, error.colno - 1, error.colno)
            hint = next((hint for pattern, hint in _JSON_HINTS if re.search(pattern, text)), _SHAPE)
            self._fault(source, f"invalid JSON: {error.msg}", hint)
        except (ValueError, RecursionError):
            self._fault(Source(lines.file), "invalid JSON: a number is too long, or nesting too deep", _SHAPE)
        else:
            self.read_table(table, lambda *keys: lines.seek([re.escape(f'"{key}"') for key in keys]))

    def _read_script(self, lines: Lines) -> None:
        for number, text in enumerate(lines.texts, 1):
            if not (tag := _TAG.match(text)):
                continue
            source = lines.source(number, 0, len(text))
            if not (match := _MEMBER.fullmatch(text, tag.end())):
                self._fault(source, "malformed enum line", "write ///@ Enum Type Member, or add = 4")
                continue
            kind, member, written = match.groups()
            following = max(self._names.get(kind, ()), default=-1) + 1
            value = int(written, 16 if "x" in written.lower() else 10) if written else following
            if fault := self._add(kind, member, value):
                self._fault(source, fault)

    def _add(self, kind: str, member: str, value: Any) -> str:
        """Add a member and return "", or return why it is refused. A built-in member may be restated."""
        members, names = self.enums.setdefault(kind, {}), self._names.setdefault(kind, {})
        if type(value) is not int or not -(2**31) <= value < 2**31:
            return f"{kind}::{member} must be a 32-bit integer, not {value!r}"
        if BUILT_IN.get(kind, {}).get(member) == value:
            return ""
        if member in members:
            return f"{kind}::{member} is already {members[member]}"
        if value in names:
            return f"{kind}::{member} repeats the value {value} of {names[value]}"
        members[member], names[value] = value, member
        return ""

    def _fault(self, source: Source, message: str, hint: str = "") -> None:
        self.faults.append(Diagnostic("error", "enums-faulty", source, message, hint))


def _items(table: dict[str, Any] | _Pairs) -> Iterable[tuple[str, Any]]:
    return table.items() if isinstance(table, dict) else table
