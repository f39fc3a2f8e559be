"""The path arguments of directives, as each dialect joins them to their folders."""

import posixpath
from collections.abc import Callable
from functools import lru_cache

from sprue.core.dialects import Dialect
from sprue.core.tree import beside, join
from sprue.fo3d.quoting import longer_readings, speller, spelt
from sprue.fo3d.words import misspelling


@lru_cache(maxsize=4096)
def resource_path(file: str, argument: str, flags: Dialect) -> str:
    """Return the resource path that a directive's argument names, seen from the folder of `file`."""
    return engine_join(posixpath.dirname(file), argument) if flags.engine_paths else beside(file, argument)


def engine_join(folder: str, argument: str) -> str:
    """Return the key under which the engine looks for `argument`, seen from `folder` ("" for the root).

    It folds only `./` and `step/../`, where a step may be empty or `..` itself. So doubled separators, a
    leading one at the root, and whatever follows the last one all stay. An empty key is given as ".".
    """
    separator = "/" if folder and not argument.startswith("/") else ""
    *steps, name = f"{folder}{separator}{argument}".strip(" \t\r\n").replace("\\", "/").split("/")
    first = _run_end(steps, ".", 0)
    below = _run_end(steps, "..", first)
    kept = steps[below : below + 1]
    for step in steps[below + 1 :]:
        if step == ".." and kept and kept[:2] not in ([""], ["", ".."]):
            kept.pop()
        elif step != ".":
            kept.append(step)
    return "/".join([*steps[first:below], *kept, name]) or "."


def path_hint(file: str, argument: str, rest: str, find: Callable[[str], str | None], flags: Dialect) -> str:
    """Return a hint for a path that names no file because it is misspelt or split, or "".

    The argument starts at the folder of `file`, and `rest` is its line from the argument on.
    """
    longer = (name for name in longer_readings(rest) if len(name) > len(argument))
    if whole := next((name for name in longer if find(beside(file, name))), None):
        return f"did you mean {speller(flags)(whole)}?"
    return misspelling(argument) or respelling(file, argument, find)


def respelling(file: str, argument: str, find: Callable[[str], str | None]) -> str:
    """Return a hint for an argument that names no file only because of how it is spelt, or "".

    The argument starts at the folder of `file`. `find` gives the true path of a resource.
    """
    found = find(beside(file, argument))
    if found is None:
        return ""
    steps = join("", argument).split("/")
    up = steps.count("..")
    working = "/".join(steps[:up] + found.split("/")[up - len(steps) :])
    return f"the engine looks for exactly that path; write {spelt(working)}"


def _run_end(steps: list[str], step: str, start: int) -> int:
    """Return the index of the first of `steps` from `start` on that is not `step`."""
    return next((index for index in range(start, len(steps)) if steps[index] != step), len(steps))
