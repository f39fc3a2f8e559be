"""Composition: which links are active, what they hide and paint, and where children go."""

import logging

import numpy as np
import pytest

from sprue import SprueError
from sprue.core.settings import LayerNames, ModelLimits
from sprue.model import DisabledLayer, DisabledMesh, LayerOverride, Override
from tests.runtime.kit import (
    HERE,
    IDLE,
    WALK,
    Kit,
    X,
    Y,
    anim,
    asset,
    at,
    close,
    described,
    drawable,
    link,
    prop,
    skeleton,
    slide,
    turn,
)

RIG = skeleton(
    Body=("", (0, 0, 0)), Hair=("", (0, 0, 0)), Hip=("", Y), Head=("Hip", Y), Hand=("Hip", (1, 0, 0))
)
BODY = asset(
    RIG,
    drawable(RIG, "Body", texture="skin.png"),
    drawable(RIG, "Hair", texture="hair.png"),
    Idle=[slide(RIG, "Hip", (0, Y), (2, Y))],
    Walk=[slide(RIG, "Hip", (0, Y), (1, Y + 4 * X)), turn(RIG, "Head", Y, (0, 0), (1, 180))],
)
ANIMS = (anim(IDLE, "Idle"), anim(WALK, "Walk"))


def kit(*links, assets=None, also=(), settings=None, **fields):
    assets = {"body.glb": BODY, "prop.glb": prop(), **(assets or {})}
    return Kit(assets, described(*links, anims=ANIMS, **fields), *also, **(settings or {}))


def hide(*names):
    return tuple(DisabledMesh(name, HERE) for name in names)


def suppress(*layers):
    return tuple(DisabledLayer(layer, HERE) for layer in layers)


def apply_overrides(name, slot=0, mesh=""):
    return Override(mesh, slot, name, HERE, from_parent=name.startswith("Parent"))


def drawn(hero):
    """The name of each drawable that shows, with its textures and effect."""
    return {
        hero.parts[span.part].model.mesh.drawables[span.drawable].name: (
            span.material.texture,
            batch.textures[1:],
            batch.effect,
        )
        for batch in hero.batches
        for span in batch.ranges
    }


def test_a_layer_value_selects_its_links_and_no_others():
    links = [link("attach", 1, value, "prop.glb", bone=bone) for value, bone in [(1, "Hand"), (2, "Head")]]
    hero = kit(*links).instance()
    assert hero.children == []
    for value, where in [(1, (1, 1, 0)), (2, (0, 2, 0))]:
        hero.set_layers({1: value})
        (child,) = hero.children
        close(at(child, "Prop"), where)


def test_layers_go_by_the_names_in_the_settings():
    names = {"weapon": LayerNames(index=1, values={"sword": 7})}
    hero = kit(link("attach", 1, 7, "prop.glb", bone="Hand"), settings={"layers": names}).instance()
    hero.set_layers({"weapon": "sword"})
    assert hero.layers == {1: 7} and len(hero.children) == 1


def test_transforms_accumulate_separately_and_the_engine_negates_move_z_and_rot_x():
    default = link("default", move=(1, 0, 2), rot=(90, 0, 0))
    hero = kit(link("root", 1, 1, move=(0, 10, 0), scale=(0, 3, 0)), default=default).instance({1: 1})
    # The hip is at (0, 1, 0): scaled to (0, 3, 0), turned by −90° about X to (0, 0, −3), then moved.
    close(at(hero, "Hip"), (1, 10, -5))


def test_a_child_applies_its_own_default_link_before_the_attaching_one():
    sword = described(mesh="prop.glb", path="sword.fo3d", default=link("default", rot=(0, 0, 90)))
    attach = link("attach", 1, 1, "sword.fo3d", bone="Hand", rot=(0, 90, 0), move=(0, 0, 1), scale=(2, 2, 2))
    (child,) = kit(attach, also=[sword]).instance({1: 1}).children
    # R = Rz(90) · Ry(90) takes X to −Z, and Y to −X.
    close(child.joint("Prop") @ (1, 0, 0, 1), (1, 1, -3, 1))
    close(child.joint("Prop") @ (0, 1, 0, 1), (-1, 1, -1, 1))


def test_move_is_unaffected_by_facing_and_tilt():
    hero = kit(default=link("default", move=(5, 0, 0))).instance()
    hero.position, hero.facing, hero.tilt, hero.scale = (0, 0, 7), 90, 90, 2
    # The hand, (1, 1, 0) × 2, faces to (0, 2, −2) and tilts to (0, 2, 2).
    close(at(hero, "Hand"), (5, 2, 9))


def test_children_nest_and_see_the_callers_layers():
    gun = described(link("attach", 2, 1, "prop.glb", bone="Prop", move=(0, 0, -3)), mesh="prop.glb", path="g")
    hero = kit(link("attach", 1, 1, "g", bone="Hand"), also=[gun]).instance({1: 1, 2: 1})
    assert [part.model.path for part in hero.parts] == ["hero.fo3d", "g", "prop.glb"]
    close(at(hero.parts[2], "Prop"), (1, 1, 3))


def test_a_suppressed_layer_attaches_and_paints_nothing_but_still_hides_meshes():
    hero = kit(
        link("root", 1, 1, disabled_layers=suppress(2)),
        link(
            "root",
            2,
            1,
            disabled_meshes=hide("Hair"),
            overrides=(apply_overrides("red.png"),),
            move=(9, 9, 9),
        ),
        link("attach", 2, 1, "prop.glb", bone="Head"),
    ).instance({1: 1, 2: 1})
    assert {name: look[0] for name, look in drawn(hero).items()} == {"Body": "skin.png"}
    close(at(hero, "Hip"), Y)


def test_a_suppressed_layer_still_suppresses_others():
    hero = kit(
        link("root", 1, 1, disabled_layers=suppress(2)),
        link("root", 2, 1, disabled_layers=suppress(3)),
        link("attach", 3, 1, "prop.glb", bone="Head"),
    ).instance({1: 1, 2: 1, 3: 1})
    assert hero.children == []


def test_the_default_link_suppresses_layers():
    default = link("default", disabled_layers=suppress(1))
    assert kit(link("attach", 1, 1, "prop.glb", bone="Head"), default=default).instance({1: 1}).children == []


def test_disables_on_an_attach_link_affect_the_child_at_once():
    twin = described(link("attach", 2, 1, "prop.glb", bone="Head"), path="twin.fo3d")
    attach = link("attach", 1, 1, "twin.fo3d", disabled_meshes=hide("Body"), disabled_layers=suppress(2))
    hero = kit(attach, also=[twin]).instance({1: 1, 2: 1})
    shown = [(span.part, span.drawable) for batch in hero.batches for span in batch.ranges]
    assert sorted(shown) == [(0, 0), (0, 1), (1, 1)] and len(hero.parts) == 2


def test_hiding_all_meshes_leaves_nothing_to_draw():
    hero = kit(link("root", 1, 1, disabled_meshes=hide(""))).instance({1: 1})
    assert hero.batches == [] and not hero.bounds().any()


def test_later_layers_paint_over_earlier_ones_whatever_the_file_order():
    hero = kit(
        link("root", 5, 1, overrides=(apply_overrides("late.png", mesh="Body"),)),
        link(
            "root", 2, 1, overrides=(apply_overrides("early.png"), apply_overrides("glow.fofx", None, "Hair"))
        ),
    ).instance({5: 1, 2: 1})
    assert drawn(hero) == {
        "Body": ("late.png", (None,) * 7, None),
        "Hair": ("early.png", (None,) * 7, "glow.fofx"),
    }


@pytest.mark.parametrize("slots", [2, 8, 12])
def test_every_texture_slot_is_kept(slots):
    default = link("default", overrides=tuple(apply_overrides(f"{slot}.png", slot) for slot in range(slots)))
    (batch,) = kit(default=default, settings={"limits": ModelLimits(textures=slots)}).instance().batches
    assert batch.textures == tuple(f"{slot}.png" for slot in range(slots))


@pytest.mark.parametrize(
    ("name", "texture"), [("Parent", "tan.png"), ("Parent_Hair", "hair.png"), ("ParentHair", "hair.png")]
)
def test_a_child_copies_the_current_texture_of_a_parents_drawable_even_a_hidden_one(name, texture):
    hero = kit(
        link("attach", 1, 1, "prop.glb", bone="Head", overrides=(apply_overrides(name),)),
        link("root", 9, 1, disabled_meshes=hide(""), overrides=(apply_overrides("tan.png", mesh="Body"),)),
    ).instance({1: 1, 9: 1})
    assert drawn(hero)["Prop"][0] == texture


def test_a_child_copies_the_parents_effect_and_the_texture_of_the_same_slot():
    default = link("default", overrides=(apply_overrides("bumps.png", 1), apply_overrides("skin.fofx", None)))
    attach = link(
        "attach",
        1,
        1,
        "prop.glb",
        bone="Head",
        overrides=(apply_overrides("Parent", 1), apply_overrides("Parent", None)),
    )
    (batch,) = (
        kit(attach, default=link("default", overrides=default.overrides, disabled_meshes=hide("")))
        .instance({1: 1})
        .batches
    )
    assert batch.textures[:2] == (None, "bumps.png") and batch.effect == "skin.fofx"


@pytest.mark.parametrize(
    ("faulty", "said"),
    [
        (link("particles", 1, 1, "fire.spk"), "particles need a bone"),
        (link("attach", 1, 1, "prop.glb"), "no joint in common"),
        (link("attach", 1, 1, "TEMPLATE_hat.fo3d", bone="Head"), "it is a template"),
        (
            link("attach", 1, 1, "prop.glb", bone="Head", overrides=(apply_overrides("Parent", None),)),
            "has no effect",
        ),
        (
            link("attach", 1, 1, "prop.glb", bone="Head", overrides=(apply_overrides("Parent", 3),)),
            "texture in slot 3",
        ),
    ],
)
def test_what_would_fail_in_the_engine_is_skipped_and_logged_once(faulty, said, caplog):
    made = kit(faulty)
    with caplog.at_level(logging.WARNING, "sprue"):
        hero = made.instance({1: 1})
        made.instance({1: 1, 2: 1})
    (record,) = caplog.records
    assert said in record.getMessage() and "test.fo3d:1" in record.getMessage()
    assert len(hero.children) == bool(faulty.overrides) and hero.particles == []


def test_an_animation_overrides_layers_for_the_model_but_not_for_its_children():
    pack = described(link("attach", 1, 1, "prop.glb", bone="Prop"), mesh="prop.glb", path="pack.fo3d")
    hero = kit(
        link("attach", 1, 1, "prop.glb", bone="Hand"),
        link("attach", 2, 1, "pack.fo3d", bone="Hip"),
        also=[pack],
        layer_overrides=(LayerOverride(WALK, 1, 5, HERE), LayerOverride(WALK, 1, 0, HERE)),
    ).instance({1: 1, 2: 1})
    hero.play(*WALK)
    assert [part.path for part in hero.outfit.parts] == [(), (1,), (1, 0)]
    assert hero.layers == {1: 1, 2: 1}
    hero.play(*IDLE)
    assert [part.path for part in hero.outfit.parts] == [(), (0,), (1,), (1, 0)]


def test_a_child_whose_link_stays_active_is_kept_with_its_playback():
    twin = described(path="twin.fo3d", anims=ANIMS)
    hero = kit(
        link("attach", 1, 1, "twin.fo3d", bone="Hand"), link("root", 2, 1, move=(1, 0, 0)), also=[twin]
    ).instance({1: 1})
    hero.play(*WALK)
    (child,) = hero.children
    child.speed = 0.5
    hero.update(0.5)
    hero.set_layers({1: 1, 2: 1})
    assert hero.children == [child] and child.time == pytest.approx(0.25)
    hero.set_layers({2: 1})
    hero.set_layers({1: 1})
    assert hero.children != [child] and hero.children[0].time == pytest.approx(0.5)


@pytest.mark.parametrize(
    "joints",
    [
        {"Coat": ("", (0, 0, 0)), "Hip": ("", Y), "Head": ("Hip", Y)},
        {"Head": ("", 2 * Y), "Coat": ("", (0, 0, 0)), "Hand": ("", X + Y), "Hip": ("Hand", -X)},
    ],
    ids=["subset", "another order"],
)
def test_a_garment_follows_the_body_by_joint_name(joints):
    rig = skeleton(**joints)
    corners, skin = [Y, 2 * Y, 2 * Y + X], [{"Hip": 1}, {"Head": 0.5, "Hip": 0.5}, {"Head": 1}]
    coat = asset(rig, drawable(rig, "Coat", corners, skin=skin))
    default = link("default", disabled_meshes=hide(""))
    hero = kit(link("attach", 1, 1, "coat.glb"), assets={"coat.glb": coat}, default=default).instance({1: 1})
    hero.play(*WALK, phase=0.5, freeze=True)
    close(hero.batches[0].positions, [(2, 1, 0), (2, 2, 0), (2, 2, -1)])


def test_a_ponytail_with_joints_of_its_own_moves_with_the_head():
    rig = skeleton(Head=("", 2 * Y), Tail=("Head", -X), Tip=("Tail", -X))
    hair = asset(rig, drawable(rig, "Tip"))
    hero = kit(link("attach", 1, 1, "hair.glb"), assets={"hair.glb": hair}).instance({1: 1})
    hero.play(*WALK, phase=0.5, freeze=True)
    close(at(hero.children[0], "Tip"), (2, 2, 2))


def test_a_clip_in_a_file_of_its_own_plays_by_joint_path_with_absolute_keys():
    rig = skeleton(Hip=("", 5 * Y), Tail=("Hip", X))
    moves = asset(rig, Hop=[slide(rig, "Hip", (0, 0 * Y), (1, 4 * Y)), slide(rig, "Tail", (0, -X), (1, -X))])
    definition = described(anims=(anim(WALK, "Hop", "moves.glb"),))
    hero = Kit({"body.glb": BODY, "moves.glb": moves}, definition).instance()
    hero.play(*WALK, phase=0.75, fade=0)
    close([at(hero, "Head"), at(hero, "Tail")], [(0, 4, 0), (-1, 3, 0)])


def test_the_shadow_needs_both_the_description_and_the_instance():
    hero, ghost = kit().instance(), kit(shadow=False).instance()
    ghost.shadow = True
    assert hero.shadow and not ghost.shadow
    hero.shadow = False
    assert not hero.shadow


def test_particles_ride_their_bone_with_move_z_as_written():
    hero = kit(link("particles", 1, 1, "fire.spk", bone="Head", move=(0, 0, 3), rot=(0, 10, 0))).instance(
        {1: 1}
    )
    (fire,) = hero.particles
    close(fire.matrix[:3, 3], (0, 2, 3))
    hero.play(*WALK, fade=0)
    hero.update(0.5)
    close(fire.matrix[:3, 3], (5, 2, 0))
    assert fire.yaw(150) == 70


def test_particles_are_announced_as_they_come_and_go():
    links = [link("particles", layer, 1, f"{layer}.spk", bone="Head") for layer in (1, 2, 3)]
    hero, heard = kit(*links).instance({1: 1, 2: 1}), []
    cancel = hero.on_particles(lambda event, particle: heard.append((event, particle.name)))
    hero.play(*WALK)
    hero.set_layers({2: 1, 3: 1})
    cancel()
    hero.set_layers({})
    assert heard == [("created", "1.spk"), ("created", "2.spk"), ("removed", "1.spk"), ("created", "3.spk")]


def test_a_model_that_attaches_itself_is_refused_and_the_instance_stays_as_it_was():
    hero = kit(link("attach", 1, 1, "hero.fo3d", bone="Hand")).instance()
    with pytest.raises(SprueError, match="nested attachments"):
        hero.set_layers({1: 1})
    assert hero.layers == {} and len(hero.parts) == 1


@pytest.mark.parametrize("fields", [{"scale": (1e30, 1, 1)}, {"move": (0, 3e38, 0)}, {"speed": 1e-30}])
def test_links_whose_product_leaves_the_range_of_floats_are_refused_by_line(fields):
    with pytest.raises(SprueError, match=r"test\.fo3d:1.*too extreme"):
        kit(*[link("root", 1, 1, **fields)] * 12).instance({1: 1})


def test_joined_instances_follow_their_host_and_keep_their_own_clips():
    made = kit()
    horse, rider = made.instance(), made.instance()
    horse.attach(rider, "Hand")
    horse.play(*WALK, fade=0)
    rider.play(*WALK, fade=0, phase=0.5)
    horse.update(0.25)
    close(at(rider, "Hip"), (1 + 1 + 3, 2, 0))
    assert horse.walk() == [horse, rider]
    with pytest.raises(SprueError, match="to what it carries"):
        rider.attach(horse, "Hand")
    rider.detach()
    close(at(rider, "Hip"), (3, 1, 0))
    assert np.array_equal(horse.walk(), [horse])
