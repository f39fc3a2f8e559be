"""The placement kernel against its NumPy twin."""

import numpy as np

from sprue.assets.transforms import rotation, translation
from sprue.model.sprite_frame import root_matrices
from tests.runtime.kit import Kit, close, described, link, prop


def test_roots_are_placed_as_the_twin_places_them():
    default = link("default", move=(1, 2, 3), rot=(10, 20, 30), scale=(2, -1, 0.5))
    kit, rng = Kit({"body.glb": prop()}, described(default=default)), np.random.default_rng(0)
    position, (facing, tilt), scale = rng.normal(size=(9, 3)), rng.uniform(-720, 720, (2, 9)), rng.random(9)
    crowd, hero = kit.crowd(9), kit.instance()
    expected = root_matrices(hero.outfit.parts[0].transform, position, facing, tilt, scale)

    crowd.place(position, facing=facing, tilt=tilt, scale=scale)
    close(crowd.matrices[:, 0], expected, 1e-6)
    hero.position, hero.facing, hero.tilt, hero.scale = position[0], facing[0], tilt[0], scale[0]
    hero.placement = translation(4, 5, 6) @ rotation(2, 40)
    close(hero.matrices[0], hero.placement @ expected[0], 1e-6)
