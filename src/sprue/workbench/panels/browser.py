"""Everything in the tree that can be opened."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import Any

from sprue.workspace.workspace import Workspace

_KINDS = {"descriptions": "model", "objects": "object", "models": "type", "meshes": "model"}


def shelf(workspace: Workspace) -> dict[str, Any]:
    """Files in order, Models below their parents, and Objects below what they were forked from."""

    def make() -> dict[str, Any]:
        registry, root = workspace.registry, workspace.project.root
        parents = {
            name: model.parent.name if model.parent else None for name, model in registry.models.items()
        }
        return {
            "descriptions": _files(workspace.baker.descriptions()),
            "models": _family(parents),
            "objects": _family({name: declared.forked_from for name, declared in registry.objects.items()}),
            "meshes": _files(workspace.baker.mesh_files()),
            "root": str(root),
            "folder": root.name,
            "dialect": workspace.library.settings.dialect,
        }

    return workspace.keep("shelf", make)


def first_subject(workspace: Workspace) -> dict[str, str]:
    """The `kind` and `name` of what to show when nothing is asked for."""
    firsts = (
        {"kind": kind, "name": row["name"]} for key, kind in _KINDS.items() for row in shelf(workspace)[key]
    )
    return next(firsts, {})


def descend(parents: Mapping[str, str | None]) -> Iterator[tuple[str, int]]:
    """Each name with its depth, after its parent. One whose parent is missing, or in a cycle, is a root."""
    children: dict[str | None, list[str]] = {}
    for name, parent in parents.items():
        children.setdefault(parent if parent in parents else None, []).append(name)
    seen = set()
    waiting = [(name, 0) for name in reversed([*children.get(None, ()), *parents])]
    while waiting:
        name, depth = waiting.pop()
        if name not in seen:
            seen.add(name)
            yield name, depth
            waiting += [(child, depth + 1) for child in reversed(children.get(name, ()))]


def _family(parents: Mapping[str, str | None]) -> list[dict[str, Any]]:
    ordered = {name: parents[name] for name in sorted(parents, key=str.casefold)}
    return [{"name": name, "label": name, "folder": "", "depth": depth} for name, depth in descend(ordered)]


def _files(paths: list[str]) -> list[dict[str, Any]]:
    """Folder by folder."""
    return [
        {"name": path, "label": posixpath.basename(path), "folder": posixpath.dirname(path), "depth": 0}
        for path in sorted(paths, key=posixpath.dirname)
    ]
