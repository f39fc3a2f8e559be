"""Whatever is done to an asset or a clip, each curve still drives its morph target alike."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from sprue.assets import Asset, Clip, Curve, MorphTarget, Skeleton
from sprue.assets.transforms import rotation, scaling, translation
from sprue.clipops.retime import trimmed
from sprue.meshops.convert import convert
from sprue.meshops.hierarchy import with_parent
from sprue.meshops.rest_limits import within_rest_limits
from sprue.meshops.scale_helpers import fitted, with_helpers
from sprue.meshops.shear import without_shear
from sprue.meshops.unscale import without_scale
from sprue.meshops.weights import wrappers
from sprue.meshops.writable import for_writing
from sprue.model.rig import RigBuilder
from tests.clipops.test_rewrap import Z_UP, body_of, clip_of, rig
from tests.formats.written import tetrahedron

TIMES = (0, 0.6, 1)


def grinning(joint):
    return Curve(joint, "Grin", [0.5, 1], [0.25, 1])


def head(rest=None):
    """A mesh whose only motion is that of a target, which takes a corner far out."""
    rests = [np.eye(4), translation(0, 1, 0), rotation(2, 30) @ scaling(2, 2, 2) if rest is None else rest]
    mesh = tetrahedron("Face", 2, [2], [translation(1, 0, 0)])
    target = MorphTarget("Grin", [1], {"positions": [(9, 8, 7)]}, 0.1)
    clip = Clip.from_channels("Talk", 1, [], curves=[grinning(2)])
    skeleton = Skeleton.from_matrices(["", "Neck", "Head"], [-1, 0, 1], rests)
    return Asset(skeleton, (replace(mesh, vertices=mesh.vertices.with_morphs([target])),), {"Talk": clip})


HELPED = Skeleton.from_matrices(["", "Neck", "Head", "Head:scale"], [-1, 0, 1, 2], [np.eye(4)] * 4)


def boxes(asset, times=TIMES):
    return np.array([asset.bounds(), *(asset.bounds("Talk", time) for time in times)])


@pytest.mark.parametrize(
    ("asset", "change"),
    [
        (head(), without_scale),
        (head(), for_writing),
        (head(), partial(with_parent, joint=1, name="Above")),
        (head(), partial(with_helpers, guides=[HELPED])),
        (head(scaling(1, 2, 3) @ rotation(0, 30)), without_shear),
        (head(translation(1e5, 0, 0)), within_rest_limits),
    ],
    ids=["unscale", "for writing", "new parent", "scale helper", "shear", "rest limits"],
)
def test_an_edit_of_the_nodes_keeps_every_shape(asset, change):
    changed = change(asset)
    assert changed is not asset
    np.testing.assert_allclose(boxes(changed), boxes(asset), atol=1e-4)


def test_units_and_axes_apply_to_targets():
    asset = replace(head(), unit_metres=0.01, axes=("+X", "+Z", "-Y"))
    expected = np.sort(boxes(asset)[..., [0, 2, 1]] * (0.01, 0.01, -0.01), axis=1)
    np.testing.assert_allclose(boxes(convert(asset, metres=True, y_up=True)), expected, atol=1e-6)


def test_trimming_moves_curves_to_the_start():
    asset = replace(head(), clips={"Talk": trimmed(head().clips["Talk"])})
    assert asset.clips["Talk"].duration == 0.5
    np.testing.assert_allclose(boxes(asset, (0, 0.1, 0.5)), boxes(head()), atol=1e-5)


def test_a_curve_of_another_file_finds_the_faces_on_a_scale_helper():
    body = with_helpers(head(), [HELPED])
    clip = RigBuilder(body.skeleton).adopt(*fitted(head().clips["Talk"], head().skeleton, body.skeleton, {0}))
    assert clip.morph_weights(body.drawables[0].joint, 1) == {"Grin": 1}


def test_a_curve_survives_a_change_of_moving_wrappers():
    bones, body = rig(Rig=Z_UP), body_of(rig(Root=np.eye(4), Armature=np.eye(4)))
    clip = replace(clip_of(bones, {"Rig": np.ones(3)}).clips["Bend"], curves=(grinning(bones.index["Body"]),))
    clip = RigBuilder(body.skeleton).adopt(*fitted(clip, bones, body.skeleton, wrappers(body)))
    assert clip.morph_weights(body.drawables[0].joint, 1) == {"Grin": 1}
