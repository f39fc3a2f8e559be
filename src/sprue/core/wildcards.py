"""Wildcards in resource paths. Brackets are plain characters, since the folders of kits often have them."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from sprue.core.tree import join


def has_wildcards(path: str) -> bool:
    """Return whether a path may stand for several files."""
    return "*" in path or "?" in path


def matching(pattern: str, paths: Iterable[str]) -> list[str]:
    """Return the paths that a pattern stands for, in any letter case. `**` is any number of folders."""
    steps = join("", pattern).casefold().split("/")
    return [path for path in paths if _matches(steps, path.casefold().split("/"))]


def _matches(steps: list[str], names: list[str]) -> bool:
    reached = {0}
    for step in steps:
        if step == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            literal = step.replace("[", "[[]")
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], literal)}
    return len(names) in reached
