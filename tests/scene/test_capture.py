"""One scene for instances, entities and crowds."""

import numpy as np
import pytest

import sprue
from sprue.assets import Material
from sprue.rendering.cpu.textures import texture_of
from sprue.scene import capture, capture_rigs
from tests.runtime.kit import Kit, close, prop

KNIGHT = {"outfit": "knight", "weapon": "sword"}


@pytest.fixture(scope="module")
def library(demo_root):
    return sprue.open(demo_root)


def test_a_scene_is_read_only_and_stays_as_it_was_captured(library):
    hero = library.instance("hero.fo3d", KNIGHT)
    hero.set_tint((1, 0.5, 0))
    scene, expected = capture(hero), [batch.positions for batch in hero.batches]
    hero.play_clip("Attack", fade=0)
    hero.update(0.4)
    hero.set_tint(None)
    for item, positions in zip(scene.items, expected, strict=True):
        assert np.array_equal(item.positions(0), positions)
        assert item.tints.tolist() == [[1, 0.5, 0]] and not np.any(item.morph_weights)
        texture = item.materials[0].resources.texture(item.materials[0].source.texture)
        assert not any(array.flags.writeable for array in (*item[2:-1], texture))


def test_a_crowd_is_one_item_for_each_batch_of_each_outfit(library):
    crowd = library.crowd("hero.fo3d", 3, KNIGHT)
    crowd.add(2)
    crowd.place(np.outer(range(5), (2, 0, 0)))
    scene, heroes = capture(crowd), [library.instance("hero.fo3d", layers) for layers in (KNIGHT, {})]
    assert [len(item.palettes) for item in scene.items] == [3] * len(heroes[0].batches) + [2] * len(
        heroes[1].batches
    )
    close(scene.items[-1].origins, [(6, 0, 0), (8, 0, 0)])
    counts = [sum(len(batch.triangles) for batch in hero.batches) for hero in heroes]
    assert scene.triangle_count == 3 * counts[0] + 2 * counts[1]


def test_each_range_leads_to_the_rig_that_moves_it(library):
    crowd = library.crowd("hero.fo3d", 3, KNIGHT)
    crowd.set_layers({"hat": "cap"}, which=1)
    crowd.place(np.outer(range(3), (2, 0, 0)))
    subject = [library.spawn("shuttle"), crowd, library.instance("cub.fo3d")]
    scene, rigs = capture(subject), capture_rigs(subject)
    for item, wearer in scene.wearers():
        for span in item.geometry.ranges:
            rig, joint = rigs[item.rigs[wearer] + span.part], item.geometry.bindings[span.binding, 1]
            assert rig.top == item.rigs[wearer]
            close(
                item.palettes[wearer, span.binding], rig.matrices[joint] @ item.geometry.offsets[span.binding]
            )
    assert sum(scene.only(number).triangle_count for number in range(len(rigs))) == scene.triangle_count


def test_nothing_is_captured_twice(library):
    ship = library.spawn("shuttle")
    assert capture([ship.parts["gun"], ship, ship.instance]).triangle_count == capture(ship).triangle_count


@pytest.mark.parametrize(
    ("material", "alpha", "cull"),
    [
        (Material(), "opaque", True),
        (Material(color=(1, 1, 1, 0.5)), "blend", True),
        (Material(color=(1, 1, 1, 0.5), alpha="opaque", double_sided=True), "opaque", False),
        (Material(alpha="mask"), "mask", True),
    ],
)
def test_materials_are_resolved(material, alpha, cull):
    (item,) = capture(Kit({"a.glb": prop(materials=(material,))}).instance(path="a.glb")).items
    (drawn,) = item.materials
    assert (drawn.alpha_with(texture_of(drawn).see_through), drawn.cull) == (alpha, cull)
