"""Rules about a mesh file's nodes: their names, their number and their rest transforms."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from sprue.assets.transforms import SCALE
from sprue.baking.far_poses import poses_past
from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.meshes import described_mesh
from sprue.baking.rules.registry import mesh_rule, rule
from sprue.baking.source_mesh import SourceMesh
from sprue.core.diagnostics import Finding
from sprue.meshops.rest_limits import HALF_FLOAT_MAX, has_bad_scale, is_changed_by_split, is_past_half_floats
from sprue.meshops.shear import is_sheared

_MOST_NODES, _MOST_LEVELS = 1024, 128
"""The engine's limits. Both count the unnamed root that it adds."""
_FLOAT_MAX = float(np.finfo(np.float32).max)
_MOST_POSED = 1e150
"""The furthest reach at which a model is posed, in float64. `transform-extreme` reports the others."""
_APPLY = "apply its transform before export"
_STRAY = "look for a stray exponent in its vertices, transforms or keys"


@mesh_rule("node-name-invalid", "skeleton")
def nodes_have_own_names(mesh: SourceMesh) -> Iterator[Finding]:
    """Each node needs a name of its own, by which descriptions and clips know it."""
    for name, count in Counter(mesh.read.skeleton.names[1:]).items():
        if not name:
            hint = "give each object a name, with an `o` line in OBJ"
            yield Finding(mesh.source, f"{mesh.path} has a node without a name", hint)
        elif count > 1:
            yield Finding(mesh.source, f"{mesh.path} has {count} nodes named {name!r}", "rename all but one")


@mesh_rule("hierarchy-too-large")
def hierarchy_fits(mesh: SourceMesh) -> Iterator[Finding]:
    """The nodes must stay within the engine's limits on number and depth, even in a file that is not used."""
    skeleton = mesh.read.skeleton
    if len(skeleton) > _MOST_NODES:
        message = f"{mesh.path} has {len(skeleton) - 1:,} nodes, more than {_MOST_NODES - 1:,}"
        yield Finding(mesh.source, message, "join or remove some")
    if (depth := max(map(len, skeleton.paths))) >= _MOST_LEVELS:
        message = f"the nodes of {mesh.path} are {depth} deep, more than {_MOST_LEVELS - 1}"
        yield Finding(mesh.source, message, "shorten its longest chain")


@rule("hierarchy-too-large")
def rig_fits(model: ResolvedDescription) -> Iterator[Finding]:
    """A model's nodes must stay within the limit on their number with the joints that its clips add."""
    if (mesh := described_mesh(model)) and len(mesh.read.skeleton) <= _MOST_NODES < len(model.rig):
        count, most = len(model.rig) - 1, _MOST_NODES - 1
        message = f"the clips of {model.path} bring {mesh.path} to {count:,} joints, more than {most:,}"
        yield Finding(mesh.source, message, "export the clips without the nodes that the model lacks")


@rule("rest-pose-invalid")
def rest_pose_decomposes(model: ResolvedDescription) -> Iterator[Finding]:
    """A node's matrix must survive the engine's split into translation, rotation and scale."""
    if mesh := described_mesh(model):
        skeleton = mesh.read.skeleton
        unscalable, sheared = has_bad_scale(skeleton.trs), is_sheared(skeleton.rest)
        for joint in np.flatnonzero(unscalable | sheared | is_changed_by_split(skeleton.trs)):
            sizes = np.abs(skeleton.trs[joint, SCALE])
            if unscalable[joint]:
                fault = f"a scale of {sizes.min():g}, which counts as zero"
                fault = fault if sizes.min() < 1 else f"a scale of {sizes.max():g}, which counts as infinite"
            elif sheared[joint]:
                fault = "shear"
            else:
                fault = f"a turn that the engine's float32 rounding spoils at a scale of {sizes.max():g}"
            yield Finding(
                mesh.source, f"the node {skeleton.names[joint]!r} of {mesh.path} has {fault}", _APPLY
            )


@rule("rest-pose-invalid")
def rest_pose_fits_clips(model: ResolvedDescription) -> Iterator[Finding]:
    """In a model with clips, each node's move and scale must fit a half float, whether it is keyed or not."""
    if model.mapped and (mesh := described_mesh(model)):
        for joint in np.flatnonzero(is_past_half_floats(mesh.read.skeleton.trs)):
            message = (
                f"the node {mesh.read.skeleton.names[joint]!r} of {mesh.path} is moved or scaled "
                f"by more than {HALF_FLOAT_MAX:,}, which the engine's clips cannot hold"
            )
            yield Finding(mesh.source, message, _APPLY)


@mesh_rule("mesh-too-large")
def matrices_fit_float32(mesh: SourceMesh) -> Iterator[Finding]:
    """The world matrix of each node, and the offset of each binding, must be finite in float32."""
    with np.errstate(all="ignore"):
        matrices = mesh.read.skeleton.rest_world, *(drawable.offsets for drawable in mesh.read.drawables)
    if not all((np.abs(each) <= _FLOAT_MAX).all() for each in matrices):
        yield Finding(mesh.source, f"{mesh.path} has a transform that overflows float32", _STRAY)


@rule("mesh-too-large")
def box_fits_float32(model: ResolvedDescription) -> Iterator[Finding]:
    """A model's box must be finite in float32 with the engine's padding: in each clip, or else at rest."""
    for pose in poses_past(model, _FLOAT_MAX, _MOST_POSED):
        message = f"{pose.name} reaches {pose.reach:.2g} units, so its box overflows float32"
        yield Finding(pose.source, message, _STRAY)
