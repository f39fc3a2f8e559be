"""Visibility files to and from readable JSON."""

import re
from pathlib import Path

import msgspec

from sprue.core.errors import SprueError
from sprue.core.files import read_file
from sprue.core.text import decode_limited, plain_spaces
from sprue.formats import nnl

_INNERMOST = re.compile(r"[\[{]\s+[^\[\]{}]*[\]}]")


def decode_file(path: Path, *, tracks: bool = False, zero_key_both: bool = False) -> str:
    """Return a visibility file as JSON, one key a line: as it is stored, or as the `tracks` it plays."""
    container = nnl.decode(read_file(path), str(path))
    content = nnl.to_tracks(container, zero_key_both) if tracks else container
    text = msgspec.json.format(msgspec.json.encode(content)).decode()
    return _INNERMOST.sub(lambda key: msgspec.json.format(key[0], indent=0), text) + "\n"


def encode_file(path: Path) -> bytes:
    """Return the bytes of the visibility file that a JSON file of either form describes."""
    text = plain_spaces(decode_limited(read_file(path), str(path)).text)
    try:
        content = msgspec.json.decode(text, type=nnl.AnimationContainer | list[dict[int, nnl.Track]])
        return nnl.encode(nnl.from_tracks(content) if isinstance(content, list) else content)
    except msgspec.DecodeError as error:
        hint = "`sprue vis decode` prints the form that is read"
        raise SprueError(f"{path} is not a visibility file's JSON: {error}", hint) from error
    except SprueError as error:
        raise SprueError(f"{path}: {error.message}", error.hint) from error
