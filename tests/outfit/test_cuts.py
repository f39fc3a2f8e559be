"""Cuts by sphere and box, and unskin."""

from itertools import product

import numpy as np
import pytest

from sprue.assets.transforms import rotation, transform_points
from sprue.model import Cut
from tests.runtime.faces import morphed, target
from tests.runtime.kit import HERE, Kit, X, Y, Z, asset, close, described, drawable, link, skeleton

BALL = np.array([X, -X, Y, -Y, Z, -Z])
CUBE = np.array(list(product((-1, 1), repeat=3)))


def shapes(node=(0, 0, 0), **points):
    """A cut file. Only a shape's vertices count, so its faces are arbitrary."""
    rig = skeleton(**dict.fromkeys(points, ("", node)))
    return asset(
        rig, *(drawable(rig, name, p, np.resize(range(len(p)), (len(p), 3))) for name, p in points.items())
    )


def cut(*names, layers=(0,), **fields):
    return Cut("cut.glb", layers, names, HERE, **fields)


def after(corners, cut_file=None, node=(0, 0, 0), **options):
    """The batches of one drawable after a cut by the unit sphere, or by another file's shape."""
    rig = skeleton(Body=("", node))
    assets = {"body.glb": asset(rig, drawable(rig, "Body", corners, **options))}
    assets["cut.glb"] = cut_file or shapes(Shape=BALL)
    return Kit(assets, described(default=link("default", cuts=(cut("Shape"),)))).instance().batches


def areas(batch):
    """Positive for faces that are anticlockwise seen from +Z."""
    a, b, c = batch.positions[batch.triangles].transpose(1, 0, 2)
    return np.cross(b - a, c - a)[:, 2] / 2


def corners_of(batch):
    return sorted(batch.positions.round(4).tolist())


@pytest.mark.parametrize("turns", range(3))
def test_one_corner_inside_leaves_two_faces(turns):
    (batch,) = after(np.roll([0 * X, 4 * X, 4 * Y], turns, 0))
    assert corners_of(batch) == [[0, 1, 0], [0, 4, 0], [1, 0, 0], [4, 0, 0]]
    assert len(batch.triangles) == 2 and (areas(batch) > 0).all()
    assert areas(batch).sum() == pytest.approx(8 - 0.5)


@pytest.mark.parametrize("turns", range(3))
def test_two_corners_inside_leave_one_face(turns):
    (batch,) = after(np.roll([(0, 0, 0), (0.6, 0.8 - 1e-6, 0), (0, 3, 0)], turns, 0))
    assert corners_of(batch) == [[0, 1, 0], [0, 3, 0], pytest.approx([0.6, 0.8, 0], abs=1e-4)]
    close(areas(batch), [2 * 0.6 / 2])


def test_a_face_with_no_corner_inside_is_kept_whole_though_the_sphere_pierces_it():
    (batch,) = after([(-5, -5, 0), (5, -5, 0), (0, 5, 0)])
    close(areas(batch), [50])


@pytest.mark.parametrize(
    "corners",
    [[0 * X, X / 2, Y / 2], [(0, 0, 0), (5, 0.5, 0), (-5, 0.5, 0)]],
    ids=["three inside", "opposite edge pierced"],
)
def test_a_face_is_dropped(corners):
    assert after(corners) == []


def test_a_new_vertex_interpolates_its_uv_and_copies_the_rest_from_its_edges_start():
    (batch,) = after([0 * X, 4 * X, 4 * Y], normals=np.eye(3), uvs=np.array([(0, 0), (1, 0), (0, 1)]))
    on_first, on_last = (np.abs(batch.positions - point).sum(1).argmin() for point in (X, Y))
    close(batch.uvs[[on_first, on_last]], [(0.25, 0), (0, 0.25)])
    close(batch.bind_normals[[on_first, on_last]], [X, Z])


@pytest.mark.parametrize(
    "sphere", [shapes((10, 0, 0), Shape=2 * BALL), shapes(Shape=2 * BALL + 10 * X)], ids=["node", "vertices"]
)
def test_a_sphere_is_placed_by_its_node_and_centred_on_its_vertices(sphere):
    (batch,) = after([0 * X, 4 * X, 4 * Y], sphere, node=(10, 0, 0))
    assert areas(batch).sum() == pytest.approx(8 - 2)


@pytest.mark.parametrize(
    "box",
    [
        CUBE,
        np.repeat(CUBE, 3, 0),
        np.concatenate([CUBE, np.linspace(-X, X, 28)]),
        transform_points(rotation(2, 3), CUBE),
    ],
    ids=["8 corners", "24 vertices", "36 vertices", "turned"],
)
def test_a_box_drops_the_faces_that_have_a_corner_inside(box):
    inside, outside = [(0.9, 0.9, 0.9), (5, 0, 0), (5, 5, 0)], [(1.2, 0, 0), (3.2, 0, 0), (1.2, 1, 0)]
    (batch,) = after(inside + outside, shapes(Shape=box))
    close(batch.positions, outside)


def test_a_corner_on_the_surface_of_a_box_is_outside():
    assert len(after([X, 2 * X, X + Y], shapes(Shape=CUBE))[0].triangles) == 1


@pytest.mark.parametrize(
    ("layers", "faces"), [((0,), [2, 1]), ((3,), [1, 2]), ((0, 3), [2, 2]), ((4,), [1, 1])]
)
def test_a_childs_cut_reaches_the_drawables_whose_tag_it_lists_and_ends_culling(layers, faces):
    rig = skeleton(Body=("", (0, 0, 0)))
    body = asset(rig, drawable(rig, "Body", [0 * X, 4 * X, 4 * Y]))
    attach = link("attach", 3, 1, "body.glb", cuts=(cut("Shape", layers=layers),))
    hero = Kit({"body.glb": body, "cut.glb": shapes(Shape=BALL)}, described(attach)).instance()
    assert hero.batches[0].cull
    hero.set_layers({3: 1})
    (batch,) = hero.batches
    assert [len(batch.faces(span)) for span in batch.ranges] == faces and not batch.cull


def unskinned(skin, **fields):
    """The weights, by joint, of a vertex inside the unskin sphere and of one outside."""
    rig = skeleton(Body=("", (0, 0, 0)), Chest=("", Y), Arm=("Chest", X), Hand=("Arm", X), Leg=("", -Y))
    body = drawable(rig, "Body", [0 * X, 4 * X, 4 * Y], skin=[skin, skin, {"Chest": 0.5, "Arm": 0.5}])
    options = {"bone1": "Arm", "bone2": "Chest", "unskin_shape": "Shape"} | fields
    definition = described(default=link("default", cuts=(cut(*options["unskin_shape"].split(), **options),)))
    assets = {"body.glb": asset(rig, body), "cut.glb": shapes(Shape=BALL)}
    (batch,) = Kit(assets, definition).instance().batches
    names = np.array(rig.names)[batch.geometry.bindings[batch.joint_indices, 1]]
    return [
        {
            name: round(float(weight), 4)
            for name, weight in zip(names[v], batch.weights[v], strict=True)
            if weight
        }
        for v in range(2)
    ]


MIXED = {"Chest": 0.5, "Arm": 0.375, "Hand": 0.125}
ARM, CHEST = {"Arm": 0.75, "Hand": 0.25}, {"Chest": 1}


@pytest.mark.parametrize(
    ("skin", "fields", "weights"),
    [
        (MIXED, {}, [ARM, CHEST]),
        (MIXED, {"unskin_inverted": True}, [CHEST, ARM]),
        (MIXED, {"unskin_shape": ""}, [CHEST, CHEST]),
        (MIXED, {"bone2": "Leg"}, [MIXED, MIXED]),
        (CHEST, {}, [CHEST, CHEST]),
    ],
    ids=["plain", "inverted", "no shape", "second bone not bound", "sole weight"],
)
def test_unskin_keeps_the_influences_on_each_vertexs_own_side(skin, fields, weights):
    assert unskinned(skin, **fields) == weights


@pytest.mark.parametrize(
    ("texture", "weights"), [("skin.png", [[1, 0]] * 3), ("steel.png", [[0.5, 0.5]] * 3)]
)
def test_unskin_needs_both_bones_in_the_batch_though_not_in_the_mesh_as_in_the_engine(texture, weights):
    """The sleeve does not bind `Leg`. The boot does, and shares its batch only if it has its texture."""
    rig = skeleton(Body=("", (0, 0, 0)), Chest=("", Y), Arm=("Chest", X), Leg=("", -Y))
    sleeve = drawable(rig, "Body", texture="skin.png", skin=[{"Chest": 0.5, "Arm": 0.5}] * 3)
    assets = {
        "body.glb": asset(rig, sleeve, drawable(rig, "Leg", texture=texture)),
        "cut.glb": shapes(Shape=BALL),
    }
    made = Kit(assets, described(default=link("default", cuts=(cut(bone1="Arm", bone2="Leg"),))))
    close(made.instance().batches[0].weights[:3, :2], weights)
    made.context.outfits.set_atlas(dict.fromkeys(("skin.png", "steel.png"), ("page", (0, 0, 1, 1))))
    (batch,) = made.instance().batches
    close(batch.weights[:3, :2], weights)  # an atlas joins the batches, and must not change the skin


@pytest.mark.parametrize("turns", range(3))
def test_a_cut_keeps_morph_targets_and_a_new_vertex_stays_on_its_edge(turns):
    """Lifting the corner that the cut removes tilts the plane to z = 2 − x/2 − y/2."""
    rig = skeleton(Body=("", (0, 0, 0)))
    body = drawable(rig, "Body", np.roll([0 * X, 4 * X, 4 * Y], turns, 0))
    assets = {
        "body.glb": asset(rig, morphed(body, target("Lift", turns, 2 * Z))),
        "cut.glb": shapes(Shape=BALL),
    }
    hero = Kit(assets, described(default=link("default", cuts=(cut("Shape"),)))).instance()
    hero.set_morph("Lift", 1)
    assert corners_of(hero.batches[0]) == [[0, 1, 1.5], [0, 4, 0], [1, 0, 1.5], [4, 0, 0]]
