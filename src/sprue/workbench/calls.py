"""A call of an instance's method as data, so that what the page shows as Python is what was run."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from sprue.runtime import Instance


class Call(NamedTuple):
    """The name of a method of `Instance`, with its arguments."""

    method: str
    arguments: tuple[Any, ...]
    options: Mapping[str, Any] = {}

    def make(self, instance: Instance) -> None:
        """Call the method on an instance."""
        getattr(instance, self.method)(*self.arguments, **self.options)

    def __str__(self) -> str:
        options = (f"{name}={literal(value)}" for name, value in self.options.items())
        return f"{self.method}({', '.join([*map(literal, self.arguments), *options])})"


def literal(value: object) -> str:
    """Return a value as Python source, with double quotes and without a needless `.0`."""
    match value:
        case str():
            return json.dumps(value, ensure_ascii=False)
        case float():
            return repr(value).removesuffix(".0")
        case tuple():
            return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case dict():
            return f"{{{', '.join(f'{literal(key)}: {literal(item)}' for key, item in value.items())}}}"
    return repr(value)
