"""Visibility animations, alone or in an asset container, to and from readable JSON."""

import re
from pathlib import Path

import msgspec

from sprue.core.errors import SprueError, UsageError
from sprue.core.files import read_file, write_file
from sprue.core.text import decode_limited, plain_spaces
from sprue.formats import nnl

_Forms = nnl.AnimationContainer | list[dict[int, nnl.Track]]
_INNERMOST = re.compile(r"[\[{]\s+[^\[\]{}]*[\]}]")


def decode_file(path: Path, *, tracks: bool = False, zero_key_both: bool = False) -> str:
    """Return a file's visibility animations as JSON, one key a line: as stored, or as their `tracks`."""
    container = nnl.decode(read_file(path), str(path))
    content = nnl.to_tracks(container, zero_key_both) if tracks else container
    text = msgspec.json.format(msgspec.json.encode(content)).decode()
    return _INNERMOST.sub(lambda key: msgspec.json.format(key[0], indent=0), text) + "\n"


def encode_file(path: Path, *, into: Path | None = None) -> bytes:
    """Return the bytes of a visibility file, or of the asset container `into`, with a file's animations.

    The file is JSON of either form, a visibility file, or an asset container. Nothing is written.
    """
    data = read_file(path)
    is_binary = nnl.is_of_type(data) or nnl.is_enclosing(data)
    content = nnl.decode(data, str(path)) if is_binary else _from_json(data, str(path))
    try:
        container = nnl.from_tracks(content) if isinstance(content, list) else content
        encoded = nnl.encode(container)
    except SprueError as error:
        raise SprueError(f"{path}: {error.message}", error.hint) from error
    return encoded if into is None else nnl.encode_into(container, read_file(into), str(into))


def write_result(path: Path, data: bytes) -> None:
    """Write a result to a file. Only an asset container may replace one, even a damaged one."""
    if not nnl.is_asset(data) and _holds_asset(path):
        hint = "`sprue vis encode --into` replaces only its visibility animations; or name another file"
        raise UsageError(
            f"{path} is an asset container or an archive, and would lose its other entries", hint
        )
    write_file(path, data)


def _holds_asset(path: Path) -> bool:
    try:
        return nnl.is_enclosing(read_file(path))
    except SprueError:
        return False


def _from_json(data: bytes, name: str) -> _Forms:
    text = plain_spaces(decode_limited(data, name).text)
    try:
        content: _Forms = msgspec.json.decode(text, type=_Forms)
    except msgspec.DecodeError as error:
        hint = "`sprue vis decode` prints the form that is read"
        raise SprueError(f"{name} is not a visibility file's JSON: {error}", hint) from error
    return content
