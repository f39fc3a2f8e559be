"""A TOML file checked against typed structs, with a line for each fault."""

import json
import re
import tomllib
from typing import Any, TypeVar, get_args, get_origin

import msgspec

from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.errors import ContentError, SprueError
from sprue.core.excerpts import with_excerpts
from sprue.core.suggest import nearest_or_all
from sprue.core.text import Lines, decode_limited, plain_spaces
from sprue.core.tree import Tree

Keys = tuple[str, ...]
S = TypeVar("S", bound=msgspec.Struct)

_REFUSED = object()
STRING_OR_COMMENT = r""""(?:[^"\\\n]|\\[^\n])*"|'[^'\n]*'|#[^\n]*"""
_POSITION = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")
_SYNTAX_HINTS = (
    (r"=\s*-?\d+,\d+\s*(#|$)", "write a decimal point, not a decimal comma"),
    (r'"[^"]*\\', "a backslash starts an escape in double quotes; write paths with forward slashes"),
    (r"[“”‘’«»]", "use straight quotes"),
    (r"=\s*(?!true|false)[A-Za-z]", "put text in quotes; true and false are in lower case"),
)


def toml_key(name: str) -> str:
    """Return a name as the key of a table, in quotes if it needs them."""
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)


class TomlFile:
    """A parsed TOML file that collects its faults in place of stopping at the first."""

    def __init__(self, lines: Lines, data: dict[str, Any]) -> None:
        self._lines = lines
        self.data = data
        self.faults: list[Diagnostic] = []

    @classmethod
    def read(cls, tree: Tree, path: str | None) -> "TomlFile":
        """Parse a file of the tree. A `path` of `None` gives an empty document."""
        name = path or ""
        try:
            lines = Lines(name, decode_limited(tree.read(path) if path else b"", name))
        except SprueError as error:
            fault = Diagnostic("error", "file-unreadable", Source(name), error.message, error.hint)
            raise ContentError([fault]) from error
        text = plain_spaces("\n".join(lines.texts), STRING_OR_COMMENT)
        try:
            return cls(lines, tomllib.loads(text))
        except (ValueError, RecursionError) as error:
            raise ContentError(with_excerpts([_syntax_fault(lines, error)], tree.read)) from error

    def convert(self, kind: type[S]) -> S:
        """Return the document as a struct, in which each faulty value has its default."""
        return self._convert(self.data, kind, ())  # type: ignore[no-any-return]

    def fault(self, code: str, keys: Keys, message: str, hint: str = "") -> None:
        """Record a fault at a key."""
        self.faults.append(Diagnostic("error", code, self.locate(keys), message, hint))

    def locate(self, keys: Keys) -> Source:
        """Return where a key is written. `tomllib` keeps no positions, so the text is searched."""
        return self._lines.seek([rf"""(?<![\w-]){re.escape(key)}(?=["']?\s*[=.\]])""" for key in keys], "#")

    def _convert(self, value: Any, kind: Any, keys: Keys) -> Any:
        if isinstance(value, dict) and isinstance(kind, type) and issubclass(kind, msgspec.Struct):
            return self._convert_struct(value, kind, keys)
        if isinstance(value, dict) and get_origin(kind) is dict and get_args(kind)[0] is str:
            items = {key: self._convert(item, get_args(kind)[1], (*keys, key)) for key, item in value.items()}
            return {key: item for key, item in items.items() if item is not _REFUSED}
        try:
            return msgspec.convert(value, kind, str_keys=True)
        except msgspec.ValidationError as error:
            choices = [choice for choice in get_args(kind) if isinstance(choice, str)]
            hint = nearest_or_all(str(value), choices) if choices else _expectation(error, value)
            self.fault("config-value", keys, f"{'.'.join(keys)} cannot be {value!r}", hint)
            return _REFUSED

    def _convert_struct(self, table: dict[str, Any], kind: type[msgspec.Struct], keys: Keys) -> Any:
        fields = {field.name: field for field in msgspec.structs.fields(kind)}
        values = {}
        for key, item in table.items():
            if key not in fields:
                message = f"unknown key {'.'.join((*keys, key))!r}"
                self.fault("config-key-unknown", (*keys, key), message, nearest_or_all(key, fields))
            elif (value := self._convert(item, fields[key].type, (*keys, key))) is not _REFUSED:
                values[key] = value
        lacking = [name for name, field in fields.items() if field.required and name not in values]
        for name in lacking:
            if name not in table:
                self.fault("config-value", keys, f"{'.'.join(keys)} needs the key {name!r}")
        return _REFUSED if lacking else kind(**values)


def _expectation(error: msgspec.ValidationError, value: Any) -> str:
    if isinstance(value, str) and re.fullmatch(r"-?\d+,\d+", value):
        return "write a decimal point, not a decimal comma, and no quotes"
    wanted = str(error).replace("`object`", "a table").replace("`", "")
    return wanted[0].lower() + wanted[1:]


def _syntax_fault(lines: Lines, error: Exception) -> Diagnostic:
    message = str(error) if isinstance(error, ValueError) else "values are nested too deeply"
    position = _POSITION.search(message)
    line = int(position[1]) if position and position[1] else len(lines.texts)
    column = int(position[2]) - 1 if position and position[2] else 0
    text = lines.texts[line - 1]
    hint = next((hint for pattern, hint in _SYNTAX_HINTS if re.search(pattern, text)), "")
    source = lines.source(line, column, len(text))
    return Diagnostic("error", "config-syntax", source, f"invalid TOML: {_POSITION.sub('', message)}", hint)
