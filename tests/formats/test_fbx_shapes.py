"""Blend shapes, their weights and their animation."""

import numpy as np
import pytest

from sprue.core.tree import MemoryTree
from sprue.formats import parse_assets
from sprue.formats.fbx_writer.records import fields
from sprue.meshops.convert import convert
from tests.formats.fbx_files import CORNERS, EASED, STEPPED, TICKS, Fbx, curve, in_both_encodings, shape
from tests.formats.reading import close, notes, read, refusal

LIFT = shape([1], [0, 4, 0])


def face(name="Smile", shapes=None, percent=0.0, fbx=None, **node):
    fbx = fbx or Fbx()
    fbx.geometry = fbx.triangle(fbx.node("Face", kind="Mesh", **node))
    fbx.channel = fbx.blend_channel(fbx.geometry, name, shapes or {100: LIFT}, percent)
    return fbx


def animated(fbx, keys, end=1, **options):
    fbx.take(0, end)
    fbx.animate(fbx.channel, "DeformPercent", DeformPercent=curve(keys, **options))
    return fbx


def weights(asset, times):
    (keys,) = asset.clips["Move"].curves
    return keys.sample(np.array(times, float))


@in_both_encodings
def test_a_shape_is_a_sparse_target_with_its_default_weight(encoding):
    asset = read("a.fbx", getattr(face(percent=25.0), encoding)())
    (target,) = asset.drawables[0].morphs
    assert (target.name, target.weight, asset.notes) == ("Smile", 0.25, ())
    close(target.dense("positions", 3), [[0, 0, 0], [0, 4, 0], [0, 0, 0]])
    close(asset.bounds()[1], [1, 3, 3])


def test_only_what_a_shape_moves_or_turns_is_stored():
    fbx = Fbx()
    points = fields(Vertices=np.vstack([CORNERS, CORNERS + 5]).ravel())
    faces = fields(PolygonVertexIndex=np.array([0, 1, -3, 3, 4, -6], np.int32))
    geometry = fbx.add("Geometry", "", "Mesh", *points, *faces, parent=fbx.node("Two", kind="Mesh"))
    fbx.blend_channel(geometry, "Slide", {100: shape([5, 3, 4], [[1, 0, 0]] * 3)})
    (target,) = read("a.fbx", fbx.binary()).drawables[0].morphs
    assert target.rows.tolist() == [3, 4, 5] and [*target.deltas] == ["positions"]


def test_vertices_that_lie_together_at_rest_can_part():
    fbx = Fbx()
    points = fields(Vertices=np.vstack([CORNERS, CORNERS]).ravel())
    faces = fields(PolygonVertexIndex=np.array([0, 1, -3, 3, 4, -6], np.int32))
    geometry = fbx.add("Geometry", "", "Mesh", *points, *faces, parent=fbx.node("Lips", kind="Mesh"))
    fbx.blend_channel(geometry, "Open", {100: shape([4], [0, 4, 0])})
    (lips,) = read("a.fbx", fbx.binary()).drawables
    close(lips.vertices.morphed({"Open": 1})[lips.triangles[:, 1]], [[0, 2, 0], [0, 6, 0]])


def test_names_lose_mayas_deformer_and_stay_distinct():
    fbx = face("Shapes.Smile")
    for deformer, name in (("More", "More.Smile"), ("More", "Smile"), ("More", "smile"), ("More", "")):
        fbx.blend_channel(fbx.geometry, name, {100: LIFT}, deformer=deformer)
    names = [target.name for target in read("a.fbx", fbx.binary()).drawables[0].morphs]
    assert names == ["Smile", "More.Smile", "Smile_2", "smile", "morph4"]


def test_the_geometric_transform_and_the_unit_apply():
    fbx = face(percent=100.0, fbx=Fbx(UnitScaleFactor=1.0), GeometricScaling=(1, 10, 1))
    asset = read("a.fbx", fbx.binary())
    close([asset.bounds()[1, 1], convert(asset, metres=True).bounds()[1, 1]], [60, 0.6])


@pytest.mark.parametrize("stored", [None, [0, 0, 0], [np.nan, 0, 0]])
def test_normals_follow_the_faces_where_the_file_has_none(stored):
    (mesh,) = read("a.fbx", face(shapes={100: shape([1], [0, 4, 0], stored)}).binary()).drawables
    # The plane that cuts the axes at 1, 6 and 3.
    close(mesh.normals + mesh.morphs[0].dense("normals", 3), [np.array([6, 1, 2]) / np.sqrt(41)] * 3)


def test_the_files_own_normals_are_kept():
    (mesh,) = read("a.fbx", face(shapes={100: shape([1], [0, 4, 0], [0.5, 0, 0])}).binary()).drawables
    close(mesh.morphs[0].dense("normals", 3), [[0, 0, 0], [0.5, 0, 0], [0, 0, 0]])


@in_both_encodings
def test_a_take_that_animates_only_a_weight_is_exact_at_each_frame(encoding):
    asset = read("a.fbx", getattr(animated(face(), {0: 0, 1: 100}, flags=EASED), encoding)())
    frames = np.arange(25) / 24
    close(weights(asset, frames), 3 * frames**2 - 2 * frames**3)
    close(asset.bounds("Move", 0.5)[1], [1, 4, 3])
    assert not asset.notes


def test_weights_step_and_repeat():
    stepped = read("a.fbx", animated(face(), {0: 0, 0.5: 100, 1: 0}, flags=STEPPED).binary())
    close(weights(stepped, [0.49, 0.5, 0.99]), [0, 1, 1])
    mirrored = read("a.fbx", animated(face(), {0: 0, 1: 100}, end=3, after=("M", -1)).binary())
    close(weights(mirrored, [1.25, 2, 2.5]), [0.75, 0, 0.5])


def test_keys_count_from_the_start_of_the_take_and_drive_every_instance():
    fbx = face()
    fbx.connect(fbx.geometry, fbx.node("Twin", kind="Mesh"))
    fbx.take(2, 3)
    fbx.animate(fbx.channel, "DeformPercent", DeformPercent=curve({2: 0, 3: 100}))
    asset = read("a.fbx", fbx.binary())
    found = [asset.clips["Move"].morph_weights(mesh.joint, 0.25) for mesh in asset.drawables]
    assert found == [{"Smile": 0.25}] * 2


def test_fbx_6_keeps_the_weight_on_the_mesh():
    text = f"""; FBX 6.1.0 project file
    FBXHeaderExtension: {{\nFBXVersion: 6100\n}}
    Objects: {{\nModel: "Model::Face", "Mesh" {{
        Properties60: {{\nProperty: "Smile", "Number", "A+N",50\n}}
        Vertices: 1,0,0,0,2,0,0,0,3\nPolygonVertexIndex: 0,1,-3
        Shape: "Smile" {{\nIndexes: 1\nVertices: 0,4,0\n}}
    }}\n}}
    Connections: {{\nConnect: "OO", "Model::Face", "Model::Scene"\n}}
    Takes: {{\nTake: "Move" {{\nLocalTime: 0,{TICKS}
        Model: "Model::Face" {{\nChannel: "Smile" {{
            Default: 50\nKeyVer: 4005\nKeyCount: 2\nKey: 0,0,L,{TICKS},100,L
        }}\n}}
    }}\n}}
    """
    asset = read("a.fbx", text)
    assert asset.drawables[0].morphs[0].weight == 0.5 and not asset.notes
    close(weights(asset, [0, 0.25, 1]), [0, 0.25, 1])
    assert "'Smile' moves 1 vertices, but has 6" in refusal("a.fbx", text.replace("0,4,0", "0,4,0,1,1,1"))


def test_in_between_shapes_are_exact_at_rest_and_in_clips():
    shapes = {-50: shape([1], [0, 0, 7]), 30: shape([1], [6, 0, 0]), 80: LIFT}
    asset = read("a.fbx", animated(face(shapes=shapes, percent=15.0), {0: -100, 1: 130}).binary())
    (mesh,) = asset.drawables
    assert "'Smile@-50', 'Smile@30'" in notes(asset)["morph-in-between"]
    close(mesh.vertices.morphed({})[1] - CORNERS[1], [3, 0, 0])
    moves = {-100: [0, 0, 14], -50: [0, 0, 7], 0: [0, 0, 0], 30: [6, 0, 0], 55: [3, 2, 0], 130: [-6, 8, 0]}
    for percent, move in moves.items():
        played = asset.clips["Move"].morph_weights(mesh.joint, (percent + 100) / 230)
        close(mesh.vertices.morphed(played)[1] - CORNERS[1], move)


def test_a_shape_that_is_full_early_goes_on():
    asset = read("a.fbx", face(shapes={50: LIFT}, percent=100.0).binary())
    close(asset.bounds()[1], [1, 10, 3])
    assert not asset.notes


def test_a_channel_without_a_shape_keeps_its_name():
    asset = read("a.fbx", face(shapes={100: []}).binary())
    assert [(target.name, len(target.rows)) for target in asset.drawables[0].morphs] == [("Smile", 0)]
    assert "'Smile'" in notes(asset)["mesh-repaired"]


@in_both_encodings
@pytest.mark.parametrize(
    ("fbx", "words"),
    [
        (face(percent=np.nan), "is nan"),
        (face(shapes={np.nan: LIFT}), "is nan"),
        (animated(face(), {0: 0, 1: np.nan}), "animated weight"),
        (face(shapes={100: shape([3], [0, 4, 0])}), "vertex 3, but its mesh has only 3"),
        (face(shapes={100: shape([-1], [0, 4, 0])}), "vertex -1"),
        (face(shapes={100: shape([1], [0, np.inf, 0])}), "not finite"),
        (face(shapes={100: shape([0, 1], [0, 4, 0])}), "3 numbers in its Vertices, not 6"),
        (face(shapes={100: shape([1], [0, 4, 0], [1, 1])}), "2 numbers in its Normals, not 3"),
    ],
)
def test_a_faulty_shape_is_refused_by_name(encoding, fbx, words):
    message = refusal("a.fbx", getattr(fbx, encoding)())
    assert "'Smile'" in message and words in message


def test_the_engine_reads_no_shapes_however_faulty():
    files = {"a.fbx": animated(face(percent=np.nan), {0: 0, 1: 100}).binary()}
    asset = parse_assets(files, MemoryTree(files), as_engine=True)["a.fbx"]
    assert not asset.drawables[0].morphs and not asset.clips["Move"].curves
    assert "blend shapes of 'Face'" in notes(asset)["mesh-morphs-dropped"]
