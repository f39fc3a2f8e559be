import pytest

from fuzz import project
from fuzz.samples import flag
from sprue import SprueError
from sprue.api.bake import bake
from sprue.api.inspect.files import inspect_file
from sprue.formats.gltf_writer import write_glb
from tests.formats.gltf_files import Gltf
from tests.support import run_sprue, write_tree

# Mask 0b110 and one animation of three left keys: group 1 at tick 0, group 2 at 5, group 1 again at 9.
VISIBILITY = bytes.fromhex("0000 0100 0600 0000 10000000 0300 0000 0000 0200 0500 0400 0900 0200")
FILES = {
    "sprue.toml": "[layers]\nhat = { index = 2, values = { cap = 1 } }\n",
    "flag.glb": write_glb(flag()),
    "crest.png": project.CREST,
    "flag.fo3d": "Model flag.glb Scale 2\nInclude TEMPLATE_hats.fo3d bone Tip\nAnim 1 3 ModelFile ~Wave\n",
    "TEMPLATE_hats.fo3d": "Layer 2 Value 1 Root DisableMesh Cloth Attach flag.glb Link %bone% MoveY 0.5\n",
    "hand.bin": VISIBILITY,
}
HAT = ("2 hat", "1 cap", "hide Cloth, attach flag.glb at Tip (move 0 0.5 0)")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_tree(tmp_path_factory.mktemp("source"), FILES)


@pytest.fixture(scope="module")
def baked(source, tmp_path_factory):
    bake(source, output := tmp_path_factory.mktemp("baked"), workers=1)
    return output


def tables(summary):
    return {table.columns[0]: table.rows for table in summary.tables}


def test_maps_and_morphs_are_listed(tmp_path):
    use = {"index": 1, "texCoord": 1, "extensions": {"KHR_texture_transform": {"scale": [2, 3]}}}
    material = {"name": "Skin", "normalTexture": use, "pbrMetallicRoughness": {"roughnessFactor": 0.5}}
    face = Gltf().primitive(material, [{"POSITION": [(0, 0, 0), (2, 0, 0), (0, 0, 0)]}]).clip([0, 2], [0, 1])
    face.mesh |= {"weights": [0.5], "extras": {"targetNames": ["Wide"]}}
    summary = inspect_file(write_tree(tmp_path, {"a.gltf": face.text()}) / "a.gltf")
    assert summary.facts["size"] == "2 x 1 x 0"
    assert tables(summary)["morph"] == [("Wide", "Face", "0.5", "1")]
    assert tables(summary)["material"] == [("Skin", "#ffffff", "", "metallic 1, roughness 0.5")]
    assert tables(summary)["map"] == [("normal", "Skin", "i1.png (embedded)", "UV set 1, scale 2 3")]
    assert tables(summary)["clip"] == [("Talk", "2.000 s", "0", "2", "", "Wide")]


def test_a_mesh_is_printed_in_aligned_tables(source):
    assert run_sprue("inspect", "flag.glb", cwd=source).stdout.splitlines() == [
        "flag.glb: a mesh file",
        "  holds  2 triangles, 1 drawable, 3 joints, 1 clip",
        "  size   1 x 1 x 0",
        "  box    0 0 0 to 1 1 0",
        "",
        *("joint", "Pole", "  Tip", "Cloth"),
        "",
        "drawable  triangles  vertices  skin     materials",
        "Cloth     2          6         2 bones  Red, Crest",
        "",
        "material  colour   texture",
        "Red       #ff0000",
        "Crest     #ffffff  crest.png",
        "",
        "clip  length   joints  keys",
        "Wave  1.000 s  1       6",
    ]


def test_a_description_is_the_same_in_its_source_and_baked(source, baked):
    for summary in map(inspect_file, (source / "flag.fo3d", baked / "flag.fo3d")):
        assert summary.facts["mesh"] == "flag.glb (2 triangles, 3 joints)"
        assert summary.facts["always"] == "scale 2 2 2"
        assert tables(summary) == {
            "layer": [HAT],
            "animation": [("Unarmed:Walk", "Wave", "1.000 s", "", "reversed")],
            "clip": [],
        }


def test_a_template_names_its_parameters(source):
    summary = inspect_file(source / "TEMPLATE_hats.fo3d")
    assert summary.facts["parameters"] == "%bone%" and "at %bone%" in tables(summary)["layer"][0][2]


def test_a_baked_tree_leads_to_its_packs(baked):
    listing = tables(inspect_file(baked))
    model = inspect_file(baked / dict(listing["model"])["flag.fo3d"])
    assert model.title.endswith("the pack of flag.fo3d, baked under standard") and tables(model)["layer"] == [
        HAT
    ]
    for path in (dict(listing["mesh"])["flag.glb"], "flag.glb"):
        assert inspect_file(baked / path).facts["holds"] == "2 triangles, 1 drawable, 3 joints, 1 clip"


def test_a_visibility_file_is_known_by_its_bytes(source):
    rows = tables(inspect_file(source / "hand.bin"))["animation"]
    assert rows == [("0", "1", "0 to 4, 9 on"), ("0", "2", "5 to 8")]


def test_names_cannot_send_codes_to_the_terminal(tmp_path):
    write_tree(tmp_path, {"a.obj": "o [red]\x1b[2J\nv 0 0 0\nf 1 1 1\nl 1 1\n"})
    printed = run_sprue("inspect", tmp_path / "a.obj").stdout
    assert "[red]·[2J" in printed and "\x1b" not in printed and "mesh-lines" in printed


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("flug.glb", None, "did you mean 'flag.glb'"),
        ("flug.fo3d", None, "did you mean 'flag.fo3d'"),
        ("lost.pack", None, "does not exist"),
        ("", None, "is a folder"),
        ("a.glb", FILES["flag.glb"][:99], "cut short"),
        ("a.dat", FILES["flag.glb"], "is really a .glb file"),
        ("a.fo3", "Model flag.glb", "did you mean '.fo3d'"),
        ("a.fo3d", "Modle flag.glb", "did you mean 'Model'"),
        ("TEMPLATE_a.fo3d", "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("a.nnl", VISIBILITY[:-1], "run past the end"),
        ("a.pack", b"hello", "is not a Sprue pack"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_faulty_file_is_named_with_the_cause(tmp_path, name, content, words):
    write_tree(tmp_path, FILES | ({} if content is None else {name: content}))
    with pytest.raises(SprueError) as raised:
        inspect_file(tmp_path / name)
    assert name in str(raised.value) and words in str(raised.value)


def test_exit_statuses(source):
    assert run_sprue("inspect", source / "lost.x").returncode == 1
    assert run_sprue("inspect").returncode == 2
