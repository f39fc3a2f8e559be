"""Questions about a workspace's files: what includes what, and what is wrong with them."""

from sprue.baking import Baker
from sprue.core.diagnostics import Diagnostic
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.fo3d import is_description
from sprue.workspace.workspace import Workspace


def includers(baker: Baker, file: str) -> list[str]:
    """Return the descriptions that an edit of a file would change: itself, and those that include it."""
    if not is_description(file):
        return []
    return [path for path in baker.descriptions() if file in baker.description(path).files]


def declaration_faults(workspace: Workspace, declared: ModelType | ObjectType) -> list[Diagnostic]:
    """Return the faults of a Model or an Object, and those of the descriptions that are its meshes."""
    meshes = {mesh.path for model in declared.models for mesh in model.meshes}
    described = [path for path in sorted(meshes) if is_description(path) and workspace.tree.exists(path)]
    registry = workspace.registry
    return [*registry.graded(registry.faults(declared)), *workspace.baker.diagnostics(*described)]
