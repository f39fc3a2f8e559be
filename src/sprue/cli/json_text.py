"""JSON as the commands print it."""

import json

import msgspec

from sprue.core.printable import LOG_COMMAND


def json_text(value: object) -> str:
    """Return indented JSON in plain ASCII, which reads the same under every code page.

    Strings keep their value exactly, while escapes keep them from acting on a terminal or a CI log.
    """
    return LOG_COMMAND.sub(r"\\u0023", json.dumps(msgspec.to_builtins(value), indent=2))
