"""From the real kits, as they were downloaded, to dressed and moving characters."""

import shutil

import numpy as np
import pytest

import sprue
from sprue.covering.surface import Surface
from tests.support import CORPUS, needs_shared

pytestmark = needs_shared

RANGER = dict.fromkeys(("torso", "arms", "shoulders", "legs", "feet", "hat"), "ranger")


def initialised(name, folder):
    kit = shutil.copytree(CORPUS / name, folder / name, copy_function=shutil.copyfile)
    for path in (kit, *kit.rglob("*")):
        path.chmod(0o755)
    report = sprue.init(kit)
    assert report.unplaced == {} and sprue.check(kit).ok
    return kit, report


@pytest.fixture(scope="module")
def quaternius(tmp_path_factory):
    kit, _ = initialised("quaternius", tmp_path_factory.mktemp("kit"))
    shutil.copyfile(CORPUS / "kaykit/characters/Knight.glb", kit / "Knight.glb")
    for description in kit.glob("*.fo3d"):
        description.write_text(description.read_text() + "Clips Knight.glb\n")
    return sprue.open(kit)


@pytest.fixture(params=["Male", "Female"])
def dress(quaternius, request):
    return lambda layers: quaternius.instance(f"Superhero_{request.param}_FullBody.fo3d", layers)


def skin(instance):
    """Return the bind-pose centre of each face of the body that shows, and the joint that moves it most."""
    meshes = [item.mesh for item in instance.context.outfits.meshes(instance.outfit) if item.part == 0]
    centres = np.concatenate([mesh.positions[mesh.triangles].mean(1) for mesh in meshes])
    joints = np.concatenate([mesh.joints[mesh.influences[mesh.triangles[:, 0], 0]] for mesh in meshes])
    return centres, np.array(instance.model.rig.names)[joints]


def count(instance, *prefixes):
    return sum(name.startswith(prefixes) for name in skin(instance)[1])


def test_the_ranger_hides_the_trunk_and_the_legs_and_none_of_the_face(dress):
    bare, ranger, covered = dress({}), dress(RANGER), ("pelvis", "spine", "clavicle", "thigh", "calf")
    assert len(ranger.children) == 6 and count(ranger, *covered) <= 0.01 * count(bare, *covered)
    brow = skin(bare)[0][:, 1].max() - 0.06
    faces = [
        c[(names == "Head") & (c[:, 2] > 0.02) & (c[:, 1] < brow)] for c, names in map(skin, (bare, ranger))
    ]
    assert len(faces[0]) > 2000 and np.array_equal(*faces)


@pytest.mark.parametrize(
    ("layer", "bare"),
    [
        ("torso", ("calf", "foot", "lowerarm", "hand", "index")),
        ("legs", ("spine_03", "foot")),
        ("arms", ("thigh", "Head")),
    ],
)
def test_what_one_part_leaves_bare_stays(dress, layer, bare):
    assert count(dress({layer: "ranger"}), *bare) == count(dress({}), *bare)


@pytest.mark.parametrize("clip", ["Roll", "Sprint_Loop", "Running_A", "Dodge_Forward"])
@pytest.mark.parametrize("layers", [RANGER, {"torso": "ranger", "arms": "ranger"}], ids=["all", "no hood"])
def test_no_opening_shows_the_inside_of_the_body_in_motion(dress, layers, clip):
    ranger, rng = dress(layers), np.random.default_rng(0)
    ranger.play_clip(clip, fade=0)
    for _ in range(4):
        ranger.update(ranger.duration / 4.5)
        spans = [
            (b.positions[b.triangles[s.faces]], s.part == 0 and s.drawable == 2)
            for b in ranger.batches
            for s in b.ranges
        ]
        points = np.concatenate([faces for faces, _ in spans]).reshape(-1, 3)
        is_skin = np.concatenate([[own] * len(faces) for faces, own in spans])
        openings = np.array([ranger.joint(name)[:3, 3] for name in ("neck_01", "hand_l", "hand_r")])
        ways = rng.normal(size=(30_000, 3))
        ways /= np.linalg.norm(ways, axis=1, keepdims=True)
        targets = openings[np.arange(len(ways)) % 3] + rng.normal(0, 0.04, ways.shape)
        surface = Surface(points, np.arange(len(points)).reshape(-1, 3))
        hit = surface._cast(targets - 3 * ways, ways)
        from_behind = (hit >= 0) & is_skin[hit] & ((surface.face_normals(hit) * ways).sum(1) > 0)
        assert from_behind.mean() < 0.002


def test_kaykit_holds_one_thing_in_each_hand(tmp_path):
    kit, report = initialised("kaykit", tmp_path)
    knight = next(character for character in report.characters if character.description == "Knight.fo3d")
    assert (
        len(knight.layers["offhand"]) == 6 and len(knight.layers["weapon"]) == 6 and len(knight.clips) == 76
    )
    assert ".fbx" not in (kit / "Knight.fo3d").read_text()
    library = sprue.open(kit)

    def held(value):
        hero = library.instance("Knight.fo3d", {"weapon": value})
        spans = [b.positions[s.vertices] for b in hero.batches for s in b.ranges if s.part or s.drawable > 5]
        return [[points.min(0), points.max(0)] for points in spans]

    assert held(0) == [] and np.allclose(held("1h_sword"), held("sword_1handed"), atol=1e-3)
