"""Chooses the files of a model in the shape that its morph weights give it."""

import posixpath
from collections.abc import Iterator

from sprue.baking.resolved import ResolvedDescription
from sprue.fo3d import SUFFIX
from sprue.migrate.meshes import NewMeshes
from sprue.migrate.morphs import Weights, default_weights, shape_label
from sprue.migrate.new_tree import NewTree
from sprue.migrate.old_tree import OldTree
from sprue.migrate.report import Report
from sprue.migrate.revision import Revision

_Shape = frozenset[tuple[tuple[int, ...], str, float]]
"""Each weight that is not a mesh's default, after the links that lead to the mesh and the target's name."""


class Variants:
    """The descriptions to write: each model, and a copy for each other shape that it is attached in."""

    def __init__(self, old: OldTree, new: NewTree, meshes: NewMeshes, report: Report) -> None:
        self._old, self._new, self._meshes, self._report = old, new, meshes, report
        self._paths: dict[tuple[str, _Shape], str] = {}
        self._targets: dict[str, set[str]] = {}
        models = sorted(old.models.values(), key=lambda model: len(model.description.files))
        self.pending = [(model, Weights.alone(model), model.path) for model in models]
        """Each model with its weights and its new path. It grows while it is worked through."""

    def attachable(self, child: ResolvedDescription, weights: Weights) -> str:
        """Return the path to attach, to get a mesh file or a description in the shape of some weights."""
        if child.is_bare and child.mesh:
            return self._meshes.attachable(child.mesh, weights.of(child.mesh.read))
        shape, alone = (frozenset(self._shape(child, each)) for each in (weights, Weights.alone(child)))
        if shape == alone:
            return child.path
        if (child.path, shape) not in self._paths:
            label = shape_label(name for _, name, _ in sorted(shape ^ alone))
            path = self._new.claim(f"{posixpath.splitext(child.path)[0]}_{label}", SUFFIX)
            self._report.add(
                "change", child.path, f"also saved as {path}, in the shape that it is attached in"
            )
            self._paths[child.path, shape] = path
            self.pending.append((child, weights, path))
        return self._paths[child.path, shape]

    def revise_morphs(self, model: ResolvedDescription, revision: Revision) -> None:
        """Turn a model's `Morph` lines into comments, and report those that no file can stand in for."""
        for link in model.links:
            for morph in link.morphs:
                rewrite, owner = revision.at(morph.source), model.owner(link)
                if morph.name not in self._target_names(model):
                    revision.disable(rewrite, "missing", f"there is no morph target {morph.name!r}")
                elif link.kind != "root" and owner and morph.name in self._target_names(owner):
                    revision.disable(
                        rewrite, "applied", "its shape is in the vertices of a mesh file", "change"
                    )
                else:
                    message = f"the engine cannot change {morph.name!r} of a model that is there already"
                    revision.disable(rewrite, "removed", f"{message}; attach a mesh with the Morph instead")

    def _shape(
        self, model: ResolvedDescription, weights: Weights, above: tuple[str, ...] = ()
    ) -> Iterator[tuple[tuple[int, ...], str, float]]:
        if not model.mesh or model.path in above or not self._target_names(model):
            return
        yield from (((), *item) for item in weights.of(model.mesh.read).items())
        for number, (link, child) in enumerate(model.children):
            below = self._shape(child, weights.passed_on(model, link, child), (*above, model.path))
            yield from (((number, *links), name, weight) for links, name, weight in below)

    def _target_names(self, model: ResolvedDescription) -> set[str]:
        """Return the morph targets of a model, and of all that it may attach."""
        if model.path not in self._targets:
            meshes = (part.mesh for part in model.with_attachments() if part.mesh)
            self._targets[model.path] = {name for mesh in meshes for name in default_weights(mesh.read)}
        return self._targets[model.path]
