"""Finding the humanoid in a skeleton."""

import numpy as np
import pytest

from sprue.assets import Asset, Skeleton
from sprue.assets.transforms import translation
from sprue.retargeting.humanoid import Humanoid
from sprue.retargeting.rig import Rig
from tests.retargeting.people import FAMILIES, FINGERS, LIMB, person


def expected_chains(actor):
    joints = actor.joints
    *spine, chest = (joint for bone, joint in joints.items() if bone.startswith("spine"))
    chains = {"spine": spine, "chest": [chest]} | {bone: [joints[bone]] for bone in ("hips", "neck", "head")}
    for side in ("left", "right"):
        chains |= {f"{side}_{bone}": [joints[f"{side}_{bone}"]] for bone in LIMB.split()}
        for finger in FINGERS if f"{side}_thumb1" in joints else ():
            chains[f"{side}_{finger}"] = [joints[f"{side}_{finger}{n}"] for n in (1, 2, 3)]
    return {bone: chain for bone, chain in chains.items() if chain}


@pytest.mark.parametrize("kind", FAMILIES)
@pytest.mark.parametrize(
    "options",
    [{}, {"droop": 45, "seed": 3, "unit": 0.01, "z_up": True}, {"twist": True}],
    ids=["T", "A", "twist"],
)
def test_every_family_is_found_whole(kind, options):
    actor = person(kind, **options)
    assert Humanoid(Rig(actor.asset)).chains == expected_chains(actor)


def test_a_biped_may_hang_its_thighs_on_the_spine_and_its_collarbones_on_the_neck():
    parents = {
        f"{side}_{bone}": on
        for side in ("left", "right")
        for bone, on in (("upper_leg", "spine0"), ("shoulder", "neck"))
    }
    actor = person("biped", parents=parents)
    assert Humanoid(Rig(actor.asset)).chains == expected_chains(actor)


def test_feet_and_arms_may_hang_on_the_root():
    loose = {f"{side}_{bone}": "" for side in ("left", "right") for bone in ("foot", "shoulder")}
    actor = person("unreal", parents=loose)
    assert Humanoid(Rig(actor.asset)).chains == expected_chains(actor)


def test_a_nameless_body_that_faces_backwards_keeps_its_sides():
    actor = person("nameless")
    old = actor.asset.skeleton
    rest = old.rest.copy()
    rest[2] = np.diag([-1, 1, -1, 1])
    turned = Asset(Skeleton.from_matrices(old.names, old.parents, rest), actor.asset.drawables)
    assert Humanoid(Rig(turned)).chains == expected_chains(actor)


def test_an_animal_on_four_legs_is_no_humanoid():
    names, parents, rest = (
        ["", "a", "b", "c"],
        [-1, 0, 1, 2],
        [(0, 0, 0), (0, 1, -0.5), (0, 0, 1), (0, 0.2, 0.3)],
    )
    for trunk in (1, 2):
        for x in (0.2, -0.2):
            parents += [trunk, len(names), len(names) + 1]
            names += [f"n{len(names) + n}" for n in range(3)]
            rest += [(x, 0, 0), (0, -0.5, 0), (0, -0.45, 0)]
    animal = Asset(Skeleton.from_matrices(names, parents, [translation(*place) for place in rest]), ())
    assert len(Humanoid(Rig(animal)).lacking) == 9


def test_given_joints_override_those_that_are_found():
    actor = person("mixamo")
    joints = actor.joints
    chains = Humanoid(Rig(actor.asset), {"chest": joints["spine1"], "left_toes": 0}).chains
    assert (chains["spine"], chains["chest"]) == ([joints["spine0"]], [joints["spine1"]])
    assert chains["neck"] == [joints["spine2"], joints["neck"]] and "left_toes" not in chains
