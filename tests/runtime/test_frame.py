"""`Crowd.frame`: it shows what instances show, and shares all that can be shared."""

from itertools import product

import numpy as np
import pytest

import sprue
from benchmarks import rigs
from benchmarks.harness import POWER_ARMOUR
from sprue import SprueError
from sprue.outfit import geometry
from tests.baking.trees import obj
from tests.outfit.test_covers import project
from tests.outfit.test_cuts import BALL, cut, shapes
from tests.runtime import faces
from tests.runtime.frames import assert_shows, assert_shows_crowd, skinned
from tests.runtime.kit import WALK, Kit, X, Y, Z, asset, close, described, drawable, link, prop, skeleton
from tests.runtime.test_crowd import KIT
from tests.support import needs_shared, write_tree

SIZES = {"outfit": 4, "hat": 4, "weapon": 4, "fur": 4}


@pytest.fixture
def library(demo_root):
    return sprue.open(demo_root)


def foxes(library, count=256):
    picks = np.unravel_index(np.arange(count) % 256, [*SIZES.values()])
    layers = {name: pick + (name != "fur") for name, pick in zip(SIZES, picks, strict=True)}
    crowd = library.crowd("hero.fo3d", count, layers)
    crowd.play("Unarmed", "Walk", phase=np.linspace(0, 1, count), fade=0)
    return crowd


def test_a_triangle_on_a_moved_member_by_arithmetic():
    crowd = Kit({"body.glb": prop()}, described()).crowd(2)
    crowd.place([(5, 0, 0), (0, 0, 0)], facing=[0, 90], scale=[1, 2])
    frame = crowd.frame()
    (draw,) = frame.draws
    assert frame.palettes.shape == (2, 3, 4) and frame.palettes.dtype == np.float32
    assert draw.ids.tolist() == frame.ids.tolist() == [0, 1] and frame.triangle_count == 2
    close(skinned(frame, draw), [[5 * X, 6 * X, 5 * X + Y], [0 * X, -2 * Z, 2 * Y]])


def test_an_empty_crowd_has_an_empty_frame():
    frame = KIT.crowd(0).frame(np.eye(4))
    assert frame.palettes.shape == (0, 3, 4) and frame.draws == [] and len(frame.ids) == 0


def test_foxes_in_256_outfits_take_few_draws_and_show_what_instances_do(library):
    crowd = foxes(library)
    crowd.set_tint(np.random.default_rng(0).random((256, 3)))
    crowd.update(0.3)
    assert len(crowd.groups) == 256 and len(crowd.frame().draws) <= 48
    crowd.remove(np.setdiff1d(crowd.ids, [0, 85, 170, 255]))
    assert_shows_crowd(crowd)


@needs_shared
def test_an_engines_model_in_power_armour():
    crowd = rigs.tla().crowd("VbMaleStrong.fo3d", 2, [{}, POWER_ARMOUR])
    crowd.play(1, 3, phase=0.4, fade=0)
    assert_shows_crowd(crowd)


def test_geometry_is_built_for_each_part_and_not_for_each_outfit(library, monkeypatch):
    crowd, built, build = foxes(library), [], geometry.BatchGeometry.__init__
    monkeypatch.setattr(geometry.BatchGeometry, "__init__", lambda *a: built.append(build(*a)))
    draws = crowd.frame().draws
    first = len(built)
    crowd.add(1, {"outfit": 2, "weapon": 3})
    crowd.play("Unarmed", "Walk", fade=0)
    crowd.update(0.1)
    assert crowd.frame().draws == draws and len(built) == first <= 48


def test_groups_keep_their_geometry_however_many_outfits_are_worn(library):
    crowd = foxes(library)
    before = [group.batches[0].geometry for group in crowd.groups]
    crowd.add(1, crowd.groups[0].layers)
    assert all(group.batches[0].geometry is old for group, old in zip(crowd.groups, before, strict=True))


def test_the_next_frame_is_written_into_the_same_memory(library):
    crowd = foxes(library, 20)
    first = crowd.frame().palettes
    held = first.copy()
    crowd.update(0.2)
    assert np.shares_memory(first, crowd.frame().palettes) and not np.array_equal(first, held)
    with pytest.raises(ValueError, match="read-only"):
        first[0] = 0


def test_parts_that_bind_alike_share_their_palettes(tmp_path):
    crowd = sprue.open(project(tmp_path, "Attach loose.glb", "Attach tent.glb")).crowd(
        "x.fo3d", 3, {1: 1, 2: 1}
    )
    frame = crowd.frame()
    assert len(frame.draws) == 3 and len(frame.palettes) == 3 * 2  # each of the tubes has two joints
    assert len({tuple(draw.palette_starts) for draw in frame.draws}) == 1
    assert_shows_crowd(crowd)


def test_a_mesh_that_is_worn_twice_is_one_draw_unless_one_is_mirrored():
    rig = skeleton(Left=("", X), Right=("", -X))
    worn = [link("attach", 1, 1, "prop.glb", bone=bone) for bone in ("Left", "Right")]
    worn.append(link("attach", 2, 1, "prop.glb", bone="Left", scale=(-1, 1, 1)))
    kit = Kit(
        {"body.glb": asset(rig, drawable(rig, "Left")), "prop.glb": prop(texture="a")}, described(*worn)
    )
    crowd = kit.crowd(2, {1: 1, 2: [0, 1]})
    wearers = sorted(draw.ids.tolist() for draw in crowd.frame().draws if draw.material.texture)
    assert [sorted(ids) for ids in wearers] == [[0, 0, 1, 1], [1]]
    assert_shows_crowd(crowd)


def test_morph_weights_come_from_clips_lines_wearers_and_calls():
    crowd = faces.kit().crowd(4, {1: [0, 1, 1, 0], 2: [0, 0, 1, 1]})
    crowd.play(*WALK, phase=[0.1, 0.2, 0.3, 0.4], fade=0)
    crowd.set_morph("Flap", 3, which=[2])
    crowd.set_morph("Smile", -1, which=[1])
    assert_shows_crowd(crowd)
    (mask,) = (draw for draw in crowd.frame().draws if "Flap" in [each.name for each in draw.morphs])
    close(mask.morph_weights, [[-1, 0], [0.3, 3]])


def test_covered_skin_is_gone_for_those_who_wear_the_garments(tmp_path):
    project(tmp_path, "Attach front.glb Cover 0", "Attach rear.glb Cover 0", "Attach wire.glb")
    layers = [dict(zip((1, 2, 3), values, strict=True)) for values in product((0, 1), repeat=3)]
    crowd = sprue.open(tmp_path).crowd("x.fo3d", 8, layers)
    assert len(crowd.frame().draws) == 4 + 3  # the wire changes nothing of the body
    assert_shows_crowd(crowd)


def test_a_cut_body_is_a_mesh_of_its_own():
    rig = skeleton(Body=("", (0, 0, 0)))
    assets = {
        "body.glb": asset(rig, drawable(rig, "Body", [0 * X, 4 * X, 4 * Y])),
        "cut.glb": shapes(Shape=BALL),
    }
    crowd = Kit(assets, described(link("root", 1, 1, cuts=(cut("Shape"),)))).crowd(2, {1: [0, 1]})
    assert [(len(draw.triangles), draw.cull) for draw in crowd.frame().draws] == [(1, True), (2, False)]
    assert_shows_crowd(crowd)


def test_a_new_atlas_gives_new_draws():
    kit = Kit({"body.glb": prop(texture="a.png")}, described())
    crowd = kit.crowd(1)
    crowd.frame()
    kit.context.outfits.set_atlas({"a.png": ("page", (0.5, 0.5, 0.25, 0.25))})
    (draw,) = crowd.frame().draws
    assert draw.textures[0] == "page"
    close(draw.uvs, [(0.5, 0.5), (0.75, 0.5), (0.5, 0.75)])


@pytest.mark.parametrize("threads", [1, 3])
def test_a_crowd_that_is_only_framed_is_posed_as_one_whose_matrices_are_read(threads):
    framed, read = (KIT.crowd(70, {1: np.arange(70) % 3, 2: np.arange(70) % 2}) for _ in range(2))
    framed.threads = threads
    for crowd in framed, read:
        crowd.play(*WALK, phase=np.linspace(0, 1, 70))
        crowd.aim("j9", Y, which=crowd.ids[::3])
    for _ in range(8):
        for crowd in framed, read:
            crowd.update(0.03)
        expected = read.matrices.copy()
        close(framed.frame().palettes, read.frame().palettes)
    close(framed.matrices, expected)


def test_a_view_of_the_matrices_stays_current_between_frames():
    crowd, hero = KIT.crowd(1), KIT.instance()
    view = crowd.matrices[0, 5]
    for each in crowd, hero:
        each.play(*WALK)
    for _ in range(8):
        crowd.update(0.03)
        hero.update(0.03)
        close(view, hero.matrices[5])
        assert_shows(crowd.frame(), {0: hero})


def test_advance_lets_time_pass_as_update_does():
    crowd, hero, heard = KIT.crowd(1), KIT.instance(), []
    crowd.on(heard.extend, event="step")
    for each in crowd, hero:
        each.play(*WALK)
    crowd.advance(0.2)
    hero.update(0.2)
    assert heard == [0]
    close(crowd.matrices[0], hero.matrices)


def test_outfits_that_are_no_longer_worn_do_not_disturb_the_frame(tmp_path):
    lines = [f"Layer {layer} Value {v} Attach a.obj MoveX {v}" for layer in (1, 2, 3) for v in range(1, 21)]
    write_tree(tmp_path, {"a.obj": obj("a"), "x.fo3d": "\n".join(["Model a.obj", *lines])})
    crowd, rng = sprue.open(tmp_path).crowd("x.fo3d", 300), np.random.default_rng(0)
    for _ in range(12):
        crowd.set_layers({layer: rng.integers(0, 21, 300) for layer in (1, 2, 3)})
        crowd.frame()
    assert_shows_crowd(crowd)


@pytest.mark.parametrize(
    "layers",
    [
        {"outfit": ["knight", 0, "wizard"], "hat": "helmet"},
        [{"outfit": "knight", "hat": "helmet"}, {"hat": "helmet"}, {"outfit": "wizard", "hat": "helmet"}],
    ],
)
def test_each_member_may_be_given_layers_of_its_own(library, layers):
    outfits = [
        library.instance("hero.fo3d", {"outfit": each, "hat": "helmet"}) for each in ("knight", 0, "wizard")
    ]
    made, added, dressed, played = (library.crowd("hero.fo3d", *a) for a in [(3, layers), [0], [3], [3]])
    added.add(3, layers)
    dressed.set_layers(layers, which=[2, 1, 0])
    played.play("Unarmed", "Walk", layers=layers)
    for crowd, order in (made, 1), (added, 1), (dressed, -1), (played, 1):
        assert [each.layers for each in crowd.instances()] == [each.layers for each in outfits[::order]]


@pytest.mark.parametrize(
    ("layers", "said"),
    [
        ({"outfit": [1, 2]}, "one for each of 3 members"),
        ([{}, {}], "each of 3 members, not 2"),
        ({"outfit": ["knight", "knihgt", 0]}, "knihgt.*knight"),
        ({"outfit": np.array([0.5, 1, 2])}, r"0\.5|1\.0|2\.0"),
        ({"outfit": np.ones((3, 2), int)}, "names or whole numbers"),
        ({"otfit": [1, 2, 3]}, "otfit.*outfit"),
    ],
)
def test_wrong_layers_for_several_are_refused_and_change_nothing(library, layers, said):
    crowd = library.crowd("hero.fo3d", 3)
    for call in (lambda: crowd.add(3, layers), lambda: crowd.set_layers(layers)):
        with pytest.raises(SprueError, match=said):
            call()
    assert [(len(group.ids), group.layers) for group in crowd.groups] == [(3, {})]
