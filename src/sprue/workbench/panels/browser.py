"""The browser panel, which lists everything in the tree that can be opened."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import Any

from sprue.workspace.workspace import Workspace

_KINDS = {"descriptions": "model", "objects": "object", "models": "type"}


def panel(workspace: Workspace) -> dict[str, Any]:
    """Return the files in order, the Models below their parents, and the Objects below their templates."""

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

    return workspace.keep("browser", make)


def first_subject(workspace: Workspace) -> dict[str, str]:
    """Return the `kind` and the `name` of what to open when the address names nothing.

    That is the first description, Object or Model, or else the largest mesh file, which is likely a body.
    """
    firsts = (
        {"kind": kind, "name": row["name"]} for key, kind in _KINDS.items() for row in panel(workspace)[key]
    )
    if first := next(firsts, None):
        return first
    meshes = workspace.baker.mesh_files()
    return {"kind": "model", "name": max(meshes, key=workspace.tree.size)} if meshes else {}


def descend(parents: Mapping[str, str | None]) -> Iterator[tuple[str, int]]:
    """Yield each name with its depth, after its parent. One with a missing parent or in a cycle is a root."""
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
    """Return a row for each file, folder by folder."""
    return [
        {"name": path, "label": posixpath.basename(path), "folder": posixpath.dirname(path), "depth": 0}
        for path in sorted(paths, key=posixpath.dirname)
    ]
