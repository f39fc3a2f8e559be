"""The three.js example changes outfits in Chromium as Sprue composes them, and the Godot script parses."""

import io

import numpy as np
import pytest
from gdtoolkit.linter import lint_code
from PIL import Image
from playwright.sync_api import expect

import sprue
from sprue.rendering.framing import steady_camera
from sprue.scene import Timeline
from tests.exporting.wardrobes import PROJECTS, outfits, top_extras
from tests.likeness import faces_of_instance, shape_mismatch
from tests.peers.three import EXAMPLE, SITE, site, three_js
from tests.rendering.test_three_js import SIDE, distance
from tests.support import node_package, write_tree

FOXES = (
    {"outfit": "knight", "hat": "helmet", "weapon": "sword", "offhand": "shield"},
    {"outfit": "pirate", "hat": "tricorne", "fur": "arctic"},
    {"outfit": "jerkin", "tail": "bushy", "fur": "silver"},
    {},
)


def posed(instance, pair, time):
    instance.play(*pair.split(":"), fade=0)
    instance.update(time)
    return instance


class TestRules:
    @pytest.fixture(scope="class")
    @staticmethod
    def three():
        with three_js() as viewer:
            yield viewer

    @pytest.mark.parametrize("name", PROJECTS)
    def test_one_model_goes_through_every_outfit_while_it_plays(self, three, name, tmp_path):
        library = sprue.open(write_tree(tmp_path, PROJECTS[name]))
        report = sprue.export(
            library.instance("x.fo3d"), tmp_path / "all.glb", all_layers=True, target="three"
        )
        choices = [*outfits(top_extras(report.data)["layerRules"])]
        for clip in report.clips or [None]:
            steps = [{"layers": [*values.items()], "clip": clip, "time": 0.3} for values in choices]
            for values, found in zip(choices, three.corners(report.path, steps), strict=True):
                hero = library.instance("x.fo3d", values)
                expected = faces_of_instance(posed(hero, clip, 0.3) if clip else hero)
                assert shape_mismatch(expected, found) < 1e-3, (values, clip)

    @pytest.mark.parametrize("atlas", [None, 512])
    def test_the_fox_looks_as_an_export_of_that_outfit_alone(self, three, demo_root, tmp_path, atlas):
        library, pictures = sprue.open(demo_root), []
        whole = sprue.export(library.instance("hero.fo3d"), tmp_path / "all.glb", atlas, all_layers=True).path
        camera = steady_camera(
            Timeline(library.instance("hero.fo3d", FOXES[0])),
            [0],
            SIDE,
            SIDE,
            facing=40,
            pitch=10,
            shadow=False,
        )
        for layers in FOXES:
            own = sprue.export(
                library.instance("hero.fo3d", layers), tmp_path / "one.glb", target="three"
            ).path
            pictures.append(three(own, camera, "Unarmed:Wave", 0.5))
            mean, worst = distance(
                three(whole, camera, "Unarmed:Wave", 0.5, layers=[*layers.items()]), pictures[-1]
            )
            assert mean < 0.6 and worst < 5, layers
        assert distance(*pictures[2:])[0] > 10


def test_the_page_has_a_choice_for_each_layer_and_draws_what_is_chosen(demo_root, tmp_path):
    def blue(page):
        """The pixels that are far more blue than red, as only the wizard's robe is."""
        pixels = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), int)
        return np.count_nonzero(pixels[:, 260:, 2] - pixels[:, 260:, 0] > 40)

    hero, faults = sprue.open(demo_root).instance("hero.fo3d", {"weapon": "staff"}), []
    model = sprue.export(hero, tmp_path / "x.glb", all_layers=True, target="three").path
    with site({"model.glb": model, "node_modules/three/": node_package("three"), "": EXAMPLE}) as page:
        page.on("pageerror", faults.append)
        page.set_viewport_size({"width": 640, "height": 320})
        page.goto(f"{SITE}index.html")
        expect(page.locator("select")).to_have_count(7, timeout=60_000)
        expect(page.get_by_label("weapon")).to_have_value("2")
        bare = blue(page)
        page.get_by_label("outfit").select_option(label="wizard")
        page.evaluate("new Promise(requestAnimationFrame)")
        assert blue(page) > bare + 1000 and not faults


def test_the_godot_script_is_well_formed():
    assert lint_code((EXAMPLE.parent / "godot_outfits.gd").read_text(encoding="utf-8")) == []
