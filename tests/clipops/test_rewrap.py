"""A clip plays on a model whose skeleton lies under other wrapper nodes, as it does in its own file."""

from dataclasses import replace

import numpy as np
import pytest

from sprue.assets import Asset, Clip, Interpolation, Skeleton
from sprue.assets.transforms import decompose, rotation, scaling, translation
from sprue.baking import Baker
from sprue.core.settings import Settings
from sprue.core.tree import MemoryTree
from sprue.meshops.weights import wrappers as wrappers_of
from tests.baking.trees import codes, errors
from tests.runtime.kit import X, Y, close, drawable, slide, turn

SAME, Z_UP, HIGH = np.eye(4), rotation(0, -90), translation(0, 1, 0)
TIMES = np.linspace(0, 1, 8)


def rig(**wrappers):
    """Wrappers, outermost first, over bones that stand in the same place whatever is above them."""
    above = np.linalg.multi_dot([SAME, SAME, *wrappers.values()])
    rest = [SAME, *wrappers.values(), np.linalg.inv(above) @ HIGH @ rotation(1, 20), HIGH, HIGH, SAME]
    names = ["", *wrappers, "Hips", "Spine", "Head", "Body"]
    return Skeleton.from_matrices(names, [*range(-1, len(names) - 2), 0], rest)


def body_of(bones):
    return Asset(bones, (drawable(bones, "Body", skin=[{"Hips": 1}, {"Spine": 1}, {"Head": 1}]),))


def clip_of(bones, keyed, interpolation=Interpolation.LINEAR):
    """Bends the spine, and moves each `keyed` node by a vector from where it rests."""
    rests = {name: bones.trs[bones.index[name], :3] for name in keyed}
    slides = [
        slide(bones, name, (0, at), (0.4, at + keyed[name]), (1, at), interpolation=interpolation)
        for name, at in rests.items()
    ]
    keys = [turn(bones, "Spine", X, (0, 0), (1, 90)), *slides]
    return Asset(bones, (), {"Bend": Clip.from_channels("Bend", 1.0, keys)})


def bakery(body, clip, dialect="standard"):
    assets = {"body.fbx": body, "clip.fbx": clip}
    tree = MemoryTree(dict.fromkeys(assets, b"") | {"x.fo3d": b"Model body.fbx Anim 1 1 clip.fbx Bend"})
    return Baker(tree, Settings(dialect=dialect), lambda paths, _: {path: assets[path] for path in paths})


def head(clip, bones):
    return clip.pose(bones, TIMES)[:, bones.index["Head"]]


WRAPPERS = {
    "none": {},
    "an armature": {"Armature": SAME},
    "a second import": {"Armature.001": SAME},
    "Z up": {"Armature": Z_UP},
    "a converter's": {"RootNode": SAME, "Armature": Z_UP},
    "at the hips": {"Scene": rotation(0, 90), "Bip01": HIGH @ rotation(2, 90)},
    "scales that cancel": {"Model": scaling(0.5, 0.5, 0.5), "Rig": scaling(2, 2, 2) @ Z_UP},
}


@pytest.mark.parametrize("of_clip", WRAPPERS)
@pytest.mark.parametrize("of_body", WRAPPERS)
def test_a_clip_poses_the_bones_as_in_its_own_file(of_body, of_clip):
    own, top = rig(**WRAPPERS[of_clip]), [*WRAPPERS[of_clip], "Hips"][0]
    for keyed in ({}, {"Hips": Y}, {top: 0 * Y, "Hips": X}, {top: Y, "Hips": X}):
        source = clip_of(own, keyed)
        baker = bakery(body_of(rig(**WRAPPERS[of_body])), source)
        assert baker.diagnostics("x.fo3d") == []
        model = baker.model("x.fo3d")
        close(head(model.clips[0], model.rig), head(source.clips["Bend"], own))


def test_the_steps_of_a_wrapper_that_the_model_lacks_stay_steps():
    source = clip_of(rig(Mover=SAME), {"Mover": X}, Interpolation.STEP)
    model = bakery(body_of(rig()), source).model("x.fo3d")
    close(model.clips[0].pose(model.rig, [0.399, 0.401])[:, model.rig.index["Hips"], 0, 3], (0, 1))


@pytest.mark.parametrize("wrappers", [{}, {"Armature": SAME}, {"Armature.001": SAME}])
def test_a_model_that_its_wrapper_places_and_sizes_stays_so(wrappers):
    placed, bones = translation(3, 0, 0) @ rotation(1, 90) @ scaling(1.2, 1.2, 1.2), rig(Armature=SAME)
    trs = bones.trs.copy()
    trs[1] = decompose(placed)
    body = replace(body_of(bones), skeleton=Skeleton.from_trs(bones.names, bones.parents, trs))
    source = clip_of(rig(**wrappers), {"Hips": Y})
    model = bakery(body, source).model("x.fo3d")
    close(head(model.clips[0], model.rig), placed @ head(source.clips["Bend"], source.skeleton))


@pytest.mark.parametrize(
    ("dialect", "expected"), [("fonline", ["skeleton-mismatch"]), ("standard", []), ("legacy", [])]
)
def test_only_the_engine_refuses_a_renamed_top_node(dialect, expected):
    baker = bakery(body_of(rig(Armature=SAME)), clip_of(rig(**{"Armature.001": SAME}), {}), dialect)
    assert codes(baker.diagnostics("x.fo3d")) == expected


def test_a_missing_bone_is_no_wrapper():
    bones = Skeleton.from_matrices(["", "Armature", "Spine"], [-1, 0, 1], [SAME, SAME, HIGH])
    baker = bakery(body_of(rig(Armature=SAME)), clip_of(bones, {}))
    assert codes(errors(baker.diagnostics("x.fo3d"))) == ["skeleton-mismatch"]


def test_a_clip_plays_on_a_body_whose_mesh_has_the_name_of_a_bone():
    names, parents = ["", "Armature", "Spine", "Root", "Spine", "Head"], [-1, 0, 1, 1, 3, 4]
    bones = Skeleton.from_matrices(names, parents, [SAME, SAME, SAME, SAME, HIGH, HIGH])
    body = Asset(bones, (replace(drawable(bones, "Spine", skin=[{"Head": 1}] * 3), joints=np.array([4])),))
    keys = turn(bones, "Head", X, (0, 0), (1, 90))._replace(joint=4)
    source = Asset(bones, (), {"Bend": Clip.from_channels("Bend", 1.0, [keys])})
    model = bakery(body, source).model("x.fo3d")
    close(head(model.clips[0], model.rig), head(source.clips["Bend"], bones))


def test_hips_that_fork_into_a_rigid_part_and_a_skin_are_no_wrapper():
    names = ["", "Armature", "Hips", "Leg", "Hand"]
    bones = Skeleton.from_matrices(names, [-1, 0, 1, 2, 2], [SAME, SAME, HIGH, HIGH, HIGH])
    glove = drawable(bones, "Armature", skin=[{"Hand": 1}] * 3)
    assert wrappers_of(Asset(bones, (drawable(bones, "Leg"), glove))) == {0, 1}
