"""Nodes, skins and textures as the engine imports them. The verdicts are those of ufbx 0.21.2 and glm."""

import numpy as np
import pytest

from sprue.formats.fbx_writer.builder import ROOT
from sprue.formats.fbx_writer.records import Record, fields
from tests.baking.trees import baker, codes, errors, found, image
from tests.formats.fbx_files import CORNERS, Fbx, curve

ANIMATED = "Model m.fbx Anim 1 1 ModelFile Move"


def check(fbx, text="Model m.fbx", dialect="fonline", **files):
    return found(text, dialect, {"m.fbx": fbx.text(), **files})


def graded(diagnostics):
    return [(fault.code, fault.severity) for fault in diagnostics]


def with_node(**values):
    fbx = Fbx()
    fbx.node("Spare", **values)
    fbx.take(0, 1)
    fbx.animate(fbx.mesh("Body"), "Lcl Translation", X=curve({0: 0, 1: 1}))
    return fbx


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"Lcl_Scaling": (1, 1e-7, 1)}, "1e-07, which counts as zero"),
        ({"Lcl_Scaling": (1e20, 1, 1)}, "1e+20, which counts as infinite"),
        ({"Lcl_Scaling": (1000,) * 3, "Lcl_Rotation": (-90, 0, 0)}, "at a scale of 1000"),
    ],
)
def test_a_rest_transform_matters_only_in_a_models_own_mesh(values, words):
    (fault,) = errors(check(with_node(**values)))
    assert fault.code == "rest-pose-invalid" and "'Spare'" in fault.message and words in fault.message
    assert errors(check(with_node(**values), "Model body.obj Cut m.fbx 0 All - - -")) == []
    assert errors(check(with_node(**values), dialect="standard")) == []


@pytest.mark.parametrize("name", ["Lcl_Translation", "Lcl_Scaling"])
def test_a_mapped_clip_holds_every_rest_transform_in_half_floats(name):
    assert errors(check(with_node(**{name: (1, 1, 65_504)}), ANIMATED)) == []
    assert errors(check(with_node(**{name: (1, 1, 65_505)}))) == []
    assert codes(errors(check(with_node(**{name: (1, 1, 65_505)}), ANIMATED))) == ["rest-pose-invalid"]


def with_nodes(count, *, nested=False, **values):
    fbx = Fbx()
    parent = fbx.mesh("Body")
    for number in range(1, count):
        parent = fbx.node(f"N{number}", parent if nested else ROOT, **values)
    return fbx


@pytest.mark.parametrize(("most", "nested"), [(1023, False), (127, True)])
def test_the_root_counts_among_the_nodes_and_the_levels_of_any_file(most, nested):
    assert check(with_nodes(most, nested=nested)) == []
    unused = baker({"m.fbx": with_nodes(most + 1, nested=nested).text()}, "fonline")
    assert codes(unused.diagnostics("m.fbx")) == ["hierarchy-too-large"]
    cut = check(with_nodes(most + 1, nested=nested), "Model body.obj Cut m.fbx 0 All - - -")
    assert codes(cut) == ["hierarchy-too-large"]


@pytest.mark.parametrize(("count", "expected"), [(1022, []), (1023, ["hierarchy-too-large"])])
def test_the_joints_that_a_clip_adds_count_among_the_nodes(count, expected):
    clip = Fbx()
    clip.take(0, 1)
    clip.animate(clip.node("Tail"), "Lcl Translation", X=curve({0: 0, 1: 1}))
    faults = check(with_nodes(count), "Model m.fbx Anim 1 1 c.fbx Move", **{"c.fbx": clip.text()})
    assert codes(errors(faults)) == expected


def test_a_world_matrix_must_fit_float32_in_any_file():
    fbx = with_nodes(4, nested=True, Lcl_Scaling=(1e15, 1, 1))
    assert codes(errors(check(fbx, "Model body.obj Cut m.fbx 0 All - - -"))) == ["mesh-too-large"]


@pytest.mark.parametrize(("scale", "expected"), [(100, []), (1000, ["mesh-too-large"])])
@pytest.mark.parametrize("file", ["ModelFile", "c.fbx"])
def test_a_box_must_fit_float32_in_each_clip(file, scale, expected):
    body, clip = Fbx(), Fbx()
    nodes = body.mesh("Body", GeometricScaling=(1e36, 1, 1)), clip.node("Body")
    for fbx, node in zip((body, clip), nodes, strict=True):
        fbx.take(0, 1)
        fbx.animate(node, "Lcl Scaling", 1.0, X=curve({0: 1, 1: scale}))
    assert (
        codes(errors(check(body, f"Model m.fbx Anim 1 1 {file} Move", **{"c.fbx": clip.text()}))) == expected
    )
    assert errors(check(body)) == []


@pytest.mark.parametrize("kind", ["Tangent", "Binormal"])
@pytest.mark.parametrize(("length", "expected"), [(1e39, []), (np.inf, ["mesh-too-large"])])
def test_a_tangent_must_be_finite_once_it_is_normalised(kind, length, expected):
    def element(name, **values):
        kinds = fields(MappingInformationType="AllSame", ReferenceInformationType="Direct")
        return Record(f"LayerElement{name}", (0,), [*kinds, *fields(**values)])

    uses = [Record("LayerElement", (), fields(Type=f"LayerElement{n}", TypedIndex=0)) for n in ("UV", kind)]
    layers = element("UV", UV=np.zeros(2)), element(kind, **{f"{kind}s": np.array([length, 0, 0])})
    fbx = Fbx()
    fbx.triangle(fbx.node("Body", kind="Mesh"), *layers, Record("Layer", (0,), uses))
    files = {"m.fbx": fbx.binary()}
    assert codes(errors(found("Model m.fbx", "fonline", files))) == expected
    assert errors(found("Model m.fbx", "standard", files)) == []


def skinned(on_hip, on_nothing=None):
    """A triangle with three weights on a bone at y = 1, and others in a cluster that has no bone."""
    fbx = Fbx()
    hip = fbx.node("Hip", Lcl_Translation=(0, 1, 0))
    skin = fbx.add("Deformer", "", "Skin", parent=fbx.triangle(fbx.node("Body", kind="Mesh")))
    for weights in filter(None, (on_hip, on_nothing)):
        data = fields(Indexes=np.arange(3, dtype=np.int32), Weights=np.array(weights, float))
        bound = fields(Transform=np.eye(4).ravel(), TransformLink=np.eye(4).ravel())
        cluster = fbx.add("Deformer", "", "Cluster", *data, *bound, parent=skin)
        if weights is on_hip:
            fbx.connect(hip, cluster)
    return fbx


@pytest.mark.parametrize(
    ("fbx", "expected"),
    [
        (skinned([1, 1, 1e-44]), []),
        (skinned([1, 1, 1e-46]), ["skin-weights-extreme"]),
        (skinned([1, 1, 1e39]), ["skin-weights-extreme"]),
        (skinned([1, 1, 0], [0, 0, 1]), ["skin-unweighted"]),
        (skinned(None, [1, 1, 1]), ["skin-empty"]),
    ],
)
def test_each_vertex_needs_a_float32_weight_on_a_bone(fbx, expected):
    assert codes(errors(check(fbx))) == expected
    assert errors(check(fbx, dialect="standard")) == []


@pytest.mark.parametrize(("dialect", "lift"), [("fonline", 1), ("standard", 0.25)])
def test_only_the_engine_drops_a_cluster_without_a_bone(dialect, lift):
    fbx = skinned([1, 1, 1], [3, 3, 3])
    assert graded(check(fbx, dialect=dialect)) == [("skin-bone-missing", "warning")]
    asset = baker({"m.fbx": fbx.text()}, dialect).asset("m.fbx")
    np.testing.assert_allclose(
        asset.bounds(), np.array([CORNERS.min(0), CORNERS.max(0)]) + np.array([0, lift, 0])
    )


def textured(*relative_names, absolute="c:/art/gone.png", layered=False):
    fbx = Fbx()
    owner, target = fbx.add("Material", "Cloth", "", parent=fbx.mesh("Body")), "DiffuseColor"
    if layered:
        owner, target = fbx.add("LayeredTexture", "", "", *fields(Version=1), parent=owner, target=target), ""
    for name in relative_names:
        names = fields(FileName=absolute, RelativeFilename=name)
        fbx.add("Texture", "", "", *names, parent=owner, target=target)
    return fbx


@pytest.mark.parametrize(
    ("fbx", "shown", "warning", "words"),
    [
        (textured("maps\\skin.png "), "skin.png", None, ""),
        (textured(""), None, "texture-not-imported", "'Cloth' with no texture in place of c:/art/gone.png"),
        (textured("", absolute="c:/skin.png"), None, "texture-not-imported", "with no texture"),
        (textured("maps/"), None, "texture-not-imported", "with no texture"),
        (textured("gone.png", layered=True), None, "texture-not-imported", "with no texture"),
        (textured("Parent.png"), None, "texture-unchecked", "client then fails to load"),
        (textured("maps/Parental.png"), "Parental.png", None, ""),
    ],
)
def test_the_texture_that_the_engine_shows(fbx, shown, warning, words):
    tree = baker({"x.fo3d": "Model m.fbx", "m.fbx": fbx.text(), "Parental.png": image()}, "fonline")
    faults = tree.diagnostics("x.fo3d")
    assert graded(faults) == [(warning, "warning")] * bool(warning)
    assert all(words in fault.message for fault in faults)
    assert tree.model("x.fo3d").mesh.drawables[0].materials[0].texture == shown


@pytest.mark.parametrize(
    ("fbx", "dialect"),
    [
        (textured("parent.png"), "fonline"),
        (textured("Parent/gone.png"), "fonline"),
        (textured("skin.png", "gone.png"), "fonline"),
        (textured("Parent.png"), "standard"),
        (textured(""), "standard"),
    ],
)
def test_a_texture_that_is_sought_must_exist(fbx, dialect):
    assert codes(errors(check(fbx, dialect=dialect))) == ["model-texture-missing"]


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        (lambda text: b"\xef\xbb\xbf" + text, ["mesh-encoding"]),
        (lambda text: text.decode().encode("utf-16"), ["mesh-encoding"]),
        (lambda text: text.replace(b"\n", b"\r"), ["mesh-encoding"]),
        (lambda text: b";" * 16_384 + b"\n" + text, ["mesh-syntax"]),
        (lambda text: text.replace(b"\n", b"\r\n"), []),
        (lambda text: text.partition(b"\n")[2], []),
        (lambda text: text.replace(b"Body", "Тело".encode("cp1251")), []),
    ],
)
def test_fbx_text_as_an_editor_saves_it(saved, expected):
    files = {"m.fbx": saved(with_nodes(1).text())}
    assert codes(errors(found("Model m.fbx", "fonline", files))) == expected
    assert errors(found("Model m.fbx", "standard", files)) == []
