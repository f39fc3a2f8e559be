"""Morph targets and their animated weights, from glTF and to a GLB."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from sprue.assets import Clip, Curve, Interpolation, MorphTarget
from sprue.formats.gltf_writer import write_glb
from tests.exporting.reading import gltf_json, read_back
from tests.formats.gltf_files import Gltf
from tests.formats.reading import close, notes, read, refusal
from tests.formats.written import awkward
from tests.peers import blender_import, validate_gltf
from tests.support import write_tree

WIDE = {"POSITION": [(0, 0, 0), (2, 0, 0), (0, 0, 0)]}
TALL = {"POSITION": [(0, 0, 0), (0, 0, 0), (0, 4, 0)]}
"""At weights w and t, the triangle's box reaches (1 + 2w, 1 + 4t, 0)."""
NAN = float("nan")


def face(targets=(WIDE, TALL), names=("Wide", "Tall"), **mesh):
    source = Gltf().primitive(targets=targets)
    source.mesh |= {"extras": {"targetNames": names}} | mesh
    return source


def both_ways(source):
    """The asset as it is read, and as it comes back from a GLB."""
    asset = read("a.gltf", source.text())
    return asset, read_back(write_glb(asset))


def crowd_of_points(count, targets):
    """`count` vertices, of which target n moves only vertex n."""
    source = Gltf()
    moves = [{"POSITION": source.sparse(count, {n: (0, 0, n + 1)})} for n in range(targets)]
    points = np.arange(count * 3.0).reshape(-1, 3)
    return source.primitive(targets=moves, POSITION=points, NORMAL=np.ones((count, 3)), TEXCOORD_0=None)


@pytest.mark.parametrize(
    ("mesh", "node", "corner"),
    [(None, None, (1, 1)), ([1, 0.5], None, (3, 3)), ([1, 0.5], [-0.25, 2], (0.5, 9))],
    ids=["none", "the mesh's", "the node's"],
)
def test_default_weights_shape_the_rest_pose(mesh, node, corner):
    source = face(weights=mesh)
    source.node["weights"] = node
    for asset in both_ways(source):
        assert [target.name for target in asset.drawables[0].morphs] == ["Wide", "Tall"] and not asset.notes
        close(asset.bounds()[1, :2], corner)


def test_nodes_that_share_a_mesh_have_weights_of_their_own():
    source = face(weights=[1, 0])
    source.add("nodes", {"name": "Twin", "mesh": 0, "weights": [0, 1]})
    for asset in both_ways(source):
        assert [[target.weight for target in d.morphs] for d in asset.drawables] == [[1, 0], [0, 1]]


def test_normals_and_tangents_morph_too():
    turn = {"NORMAL": [(1, 0, -1), (0, 0, 0), (0, 0, 0)], "TANGENT": [(0, 0, 0), (-1, 1, 0), (0, 0, 0)]}
    source = Gltf().primitive(targets=[turn, TALL], TANGENT=[(1, 0, 0, 1)] * 3)
    for asset in both_ways(source):
        target = asset.drawables[0].morphs[0]
        assert target.rows.tolist() == [0, 1] and not target.deltas["positions"].any()
        close(target.dense("normals", 3), turn["NORMAL"])
        close(target.dense("tangents", 3), turn["TANGENT"])
    targets = gltf_json(write_glb(asset))["meshes"][0]["primitives"][0]["targets"]
    assert [[*target] for target in targets] == [["POSITION", "NORMAL", "TANGENT"]] * 2


def test_a_flat_shaded_face_turns_its_normal_and_parts_from_its_neighbour():
    source, lift = Gltf(), {"POSITION": [(0, 0, 0)] * 3 + [(-0.5, -0.5, 1)]}
    source.primitive(
        targets=[lift], POSITION=[(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)], NORMAL=None, TEXCOORD_0=None
    )
    source.mesh["primitives"][0]["indices"] = source.accessor([0, 1, 2, 1, 3, 2], "<u4")
    (mesh,) = read("a.gltf", source.text()).drawables
    normals = mesh.normals + mesh.morphs[0].dense("normals", len(mesh.normals))
    close(normals[mesh.triangles], [[(0, 0, 1)] * 3, [(-(0.5**0.5), -(0.5**0.5), 0)] * 3])


def test_the_primitives_of_a_mesh_share_its_targets():
    source = face(weights=[1, 1])
    source.primitive({"name": "B"}, [{}, {"POSITION": [(0, 0, 7)] * 3}]).primitive({"name": "C"})
    for asset in both_ways(source):
        assert [target.rows.tolist() for target in asset.drawables[0].morphs] == [[1], [2, 3, 4, 5]]
        close(asset.bounds()[1], (3, 5, 7))


def test_a_target_follows_the_vertices_that_faces_use():
    source = Gltf()
    target = {"POSITION": source.sparse(4, {0: (9, 9, 9), 3: (0, 0, 1)})}
    source.primitive(targets=[target], POSITION=np.eye(4, 3), NORMAL=np.ones((4, 3)), TEXCOORD_0=None)
    source.mesh["primitives"][0]["indices"] = source.accessor([3, 2, 1], "<u4")
    (target,) = read("a.gltf", source.text()).drawables[0].morphs
    assert (target.rows.tolist(), target.deltas["positions"].tolist()) == ([2], [[0, 0, 1]])


def test_sparse_values_replace_those_of_a_buffer_view():
    source = Gltf()
    target = source.sparse(3, {2: (0, 4, 0)}, bufferView=source.view([(0, 0, 0), (2, 0, 0), (5, 5, 5)]))
    source.primitive(targets=[{"POSITION": target}]).mesh["weights"] = [1]
    close(read("a.gltf", source.text()).bounds()[1], (3, 5, 0))


def test_sparse_targets_stay_sparse_in_memory_and_in_a_glb():
    text, whole = crowd_of_points(9_000, 300).text(), 9_000 * 300 * 12
    tracemalloc.start()
    try:
        asset = read("a.gltf", text)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    data = write_glb(asset)
    assert peak < whole / 5 and len(data) < whole / 50
    found = [(t.rows.tolist(), t.deltas["positions"].tolist()) for t in read_back(data).drawables[0].morphs]
    assert found == [([n], [[0, 0, n + 1]]) for n in range(300)]


def test_a_target_that_moves_most_vertices_is_written_whole():
    assert not any("sparse" in item for item in gltf_json(write_glb(both_ways(face())[0]))["accessors"])


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (None, ["Face_0", "Face_1", "Face_2"]),
        (["A", 7], ["A", "Face_1", "Face_2"]),
        (["A", "A", "A_1"], ["A", "A_1_1", "A_1"]),
        (["A", "a", 'é "', "spare"], ["A", "a", 'é "']),
    ],
)
def test_every_target_has_a_name_of_its_own(names, expected):
    asset, back = both_ways(face([WIDE] * 3, names))
    assert [[target.name for target in a.drawables[0].morphs] for a in (asset, back)] == [expected] * 2
    assert ("mesh-repaired" in notes(asset)) == (expected[1] == "A_1_1")


def test_names_are_also_found_on_primitives_and_accessors():
    source = Gltf()
    source.primitive(targets=[{"POSITION": source.accessor(WIDE["POSITION"], name="thin")}])
    assert read("a.gltf", source.text()).drawables[0].morphs[0].name == "thin"
    source.mesh["primitives"][0]["extras"] = {"targetNames": ["Blink"]}
    assert read("a.gltf", source.text()).drawables[0].morphs[0].name == "Blink"


@pytest.mark.parametrize(
    ("interpolation", "output", "weights"),
    [
        ("LINEAR", [[0, 1], [1, 0.5]], (0.5, 0.75)),
        ("STEP", [[0, 1], [1, 0.5]], (0, 1)),
        # Halfway, a Hermite curve is the mean plus (slope out − slope in) × span / 8.
        ("CUBICSPLINE", [[9, 9], [0, 1], [3, 0], [1, 2], [1, 0.5], [9, 9]], (1, 0.25)),
    ],
)
def test_animated_weights_replace_the_defaults(interpolation, output, weights):
    for asset in both_ways(face(weights=[5, 5]).clip([0, 2], output, interpolation)):
        clip = asset.clips["Talk"]
        assert (clip.duration, len(clip.headers), [len(c.times) for c in clip.curves]) == (2, 0, [2, 2])
        close(asset.bounds("Talk", 1)[1, :2], (1 + 2 * weights[0], 1 + 4 * weights[1]))


def test_weights_may_be_bytes_and_a_pointer_may_drive_one_of_them():
    source = face(weights=[1, 1])
    target = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/0/weights/1"}}}
    source.clip([0, 2], source.accessor([0, 102], "u1", normalized=True), target=target)
    for asset in both_ways(source):
        close(asset.bounds("Talk", 1)[1, :2], (3, 1.8))


def talking():
    """Curves that share neither times nor interpolation, on a mesh that the writer gives another node."""
    asset = awkward()
    targets = [MorphTarget(name, [n], {"positions": [(3, n, 1)]}, 0.25) for n, name in enumerate("ABCD")]
    drawables = tuple(replace(d, vertices=d.vertices.with_morphs(targets)) for d in asset.drawables)
    curves = [
        Curve(4, "A", [-1, 0.5, 0.5, 3], [0, 1, 0, 1]),
        Curve(4, "B", [0, 0.3], [1, -1], Interpolation.STEP),
        Curve(4, "C", [0.2, 0.9], [0, 1], Interpolation.CUBIC, [(0, 4), (2, 0)]),
        Curve(5, "D", [0.5], [2]),
        Curve(5, "Absent", [0], [1]),
    ]
    return replace(
        asset, drawables=drawables, clips={"Talk": Clip.from_channels("Talk", 1, [], curves=curves)}
    )


def posed(asset, time):
    clip = asset.clips["Talk"]
    world = clip.pose(asset.skeleton, [time])[0]
    return {
        d.name: np.unique(d.posed(world, clip.morph_weights(d.joint, time)).round(5), axis=0)
        for d in asset.drawables
    }


def test_curves_of_every_kind_share_one_sampler():
    asset, back = talking(), read_back(write_glb(talking()))
    assert back.clips["Talk"].duration == 1
    for time in (0, 0.29, 0.31, 0.49, 0.51, 0.7, 1):
        for name, points in posed(asset, time).items():
            np.testing.assert_allclose(posed(back, time)[name], points, atol=2e-3)


def test_the_validator_finds_nothing(tmp_path):
    spline = face().clip([0, 2], np.ones(12), "CUBICSPLINE")
    empty = crowd_of_points(300, 2).primitive(
        {"name": "Still"}, POSITION=np.ones((300, 3)), NORMAL=np.ones((300, 3)), TEXCOORD_0=None
    )
    assets = [talking(), *(read("a.gltf", source.text()) for source in (spline, empty))]
    files = {f"{n}.glb": write_glb(asset) for n, asset in enumerate(assets)}
    found = validate_gltf(*(write_tree(tmp_path, files) / name for name in files), severity=1)
    assert {message["code"] for message in found} <= {"NODE_SKINNED_MESH_NON_ROOT"}


def test_blender_shapes_a_mesh_by_sparse_targets(tmp_path):
    source = crowd_of_points(300, 2)
    source.mesh["weights"] = [0, 1]
    asset = read("a.gltf", source.text())
    far = replace(asset.drawables[0].morphs[1], deltas={"positions": [(0, 0, 2000)]})
    mesh = replace(asset.drawables[0], vertices=asset.drawables[0].vertices.with_morphs([far]))
    write_tree(tmp_path, {"a.glb": write_glb(replace(asset, drawables=(mesh,)))})
    (result,) = blender_import(tmp_path / "a.glb")
    close(result["box"], [(0, 1, 2), (897, 898, 2005)])


def test_morphed_uvs_are_noted():
    asset = read("a.gltf", face([WIDE | {"TEXCOORD_0": [(1, 1)] * 3}]).text())
    assert "TEXCOORD_0" in (note := notes(asset)["mesh-content-dropped"]) and "'Wide'" in note


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (face(weights=[0, NAN]), "the weight of morph target 'Tall' is nan"),
        (face(weights=[None, 0]), "the weight of morph target 'Wide' is nan"),
        (face(weights=[0, -np.inf]), "the weight of morph target 'Tall' is -inf"),
        (face(weights=[0]), "'Face' has 2 morph targets, but 1 weights"),
        (face([WIDE, {"POSITION": [(0, 0, 0)] * 2}]), "morph target 'Tall', it has 2 values for 3 vertices"),
        (face([WIDE, {"NORMAL": [(0, 0)] * 3}]), "morph target 'Tall', accessor"),
        (face([{"POSITION": [(0, NAN, 0)] * 3}]), "positions of morph target 'Wide' is not finite"),
        (face().primitive(targets=[WIDE]), "the primitives of 'Face' differ"),
        (face().clip([0, 1], [0, 0, 0, NAN]), "in clip 'Talk', a weight of morph target 'Tall' is nan"),
        (face().clip([0, 1], [0, 0, 0]), "clip 'Talk' has 3 weights for 2 keys of the morph targets Wide"),
        (face([{}] * 131_073), "past the limit of 131,072 morph targets"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "",
)
def test_faults_are_refused_by_name(source, words):
    assert words in refusal("a.gltf", source.text())
