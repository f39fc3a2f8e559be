"""Phaser and PixiJS, from their npm packages, load our sheets in Chromium and draw and light them."""

import base64
import io
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.sprites.sheets import Sheet, ball, ball_normals, draw, wholes
from tests.support import node_package, program, write_tree
from tests.workbench.driver import CHROMIUM_NAMES, chromium

SIDE = 192
PHASERS = {"Phaser 4": ("phaser", "dist/phaser.min.js", 4), "Phaser 3": ("phaser3", "dist/phaser.min.js", 3)}
ENGINES = PHASERS | {"PixiJS": ("pixi.js", "dist/pixi.js", 8)}


@pytest.fixture(scope="module")
def site(demo_root, tmp_path_factory):
    """A folder with sheets of several frame sizes, of several pages and with normals; and its address."""
    folder = tmp_path_factory.mktemp("site")
    request = {"anims": ["Unarmed:Attack"], "directions": 3, "fps": 3}
    draw(demo_root / "hero.fo3d", folder, layers={"weapon": [0, "staff"]}, once=["*"], **request)
    draw(demo_root / "cub.fo3d", folder, shadow=True, **request)
    art = {"pixel_art": True, "outline": "black", "sockets": ["Head"], "max_size": 150}
    draw(demo_root / "hero.fo3d", folder, anims=["Unarmed:Walk"], directions=3, fps=7, **art)
    draw(demo_root / "hero.fo3d", folder / "pages", anims=["Unarmed:Walk"], directions=1, fps=6, max_size=90)
    source = write_tree(tmp_path_factory.mktemp("source"), ball((1, 1, 0), (1, 1, 1)))
    draw(
        source / "ball.obj", folder / "lit", directions=4, camera_angle=0, scale=30, normals=True, unlit=True
    )
    (folder / "index.html").write_text('<!doctype html><link rel="icon" href="data:,"><body>')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with chromium(program(*CHROMIUM_NAMES)) as launched:
        yield launched


@pytest.fixture
def call(site, browser):
    """Calls a function of `engines.js` on a page with an engine, which must not complain."""

    def called(engine, function, **request):
        page, complaints = browser.new_page(), []
        page.on("pageerror", complaints.append)
        page.on("console", lambda said: said.type in ("warning", "error") and complaints.append(said.text))
        page.goto(site[1])
        package, script, major = ENGINES[engine]
        for path in (node_package(package) / script, Path(__file__).with_name("engines.js")):
            page.add_script_tag(path=path)
        assert page.evaluate("(window.Phaser ?? PIXI).VERSION").startswith(f"{major}.")
        seen = page.evaluate(f"(request) => {function}(request)", request | {"side": SIDE})
        page.close()
        assert [complaint for complaint in complaints if "GL Driver" not in str(complaint)] == []
        return seen

    return called


def picture(url):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGBA"))


def premultiplied(pixels):
    return np.dstack([pixels[..., :3] * (pixels[..., 3:] / 255), pixels[..., 3]])


def assert_stands_in_the_middle(url, frame, origin):
    expected = Image.new("RGBA", (SIDE, SIDE))
    expected.paste(Image.fromarray(frame), tuple(SIDE // 2 - place for place in origin))
    assert np.abs(premultiplied(picture(url)) - premultiplied(np.asarray(expected))).max() < 3


@pytest.mark.parametrize("engine", ENGINES)
def test_an_engine_draws_every_frame_in_its_place(site, call, engine):
    sheets = {path.stem: Sheet(path) for path in site[0].glob("*.json")}
    seen = call(engine, "withPhaser" if engine in PHASERS else "withPixi", names=list(sheets))
    assert len(seen) == 9 + 3 and sum("pages" in sheet.about for sheet in sheets.values()) == 3
    for name, sheet in sheets.items():
        numbers = {key: index for index, key in enumerate(sheet.json["frames"])}
        for animation, keys in sheet.json["animations"].items():
            for key, (duration, url) in zip(keys, seen[f"{name} {animation}"], strict=True):
                assert_stands_in_the_middle(url, sheet.whole(numbers[key]), sheet.about["origin"])
                assert duration == sheet.frames[numbers[key]]["duration"]


@pytest.mark.parametrize("engine", PHASERS)
def test_phaser_plays_one_direction_across_pages(site, call, engine):
    path = site[0] / "pages/hero.Unarmed_Walk.json"
    about = Sheet(path).about
    names = [f"pages/{name.removesuffix('.json')}" for name in about["pages"]]
    seen = call(engine, "pagesInPhaser", names=names, key="Unarmed_Walk_0")
    assert len(names) > 1
    for url, frame in zip(seen, wholes(path), strict=True):
        assert_stands_in_the_middle(url, frame, about["origin"])


@pytest.mark.parametrize("engine", PHASERS)
def test_phaser_lights_a_ball_as_lambert_says(site, call, engine):
    """The ball stands beside its pivot, so each direction's frame is trimmed in another place."""
    lights, radius, name = [(10, 20), (180, 60), (100, 185)], 4000, "lit/ball.still"
    seen, sheet = (
        call(engine, "litInPhaser", name=name, lights=lights, radius=radius),
        Sheet(site[0] / f"{name}.json"),
    )
    assert len({frame["spriteSourceSize"]["x"] for frame in sheet.frames}) == 3
    y, x = np.indices((SIDE, SIDE)) + 0.5
    for pictures, across in zip(seen, (1, 0, -1, 0), strict=True):
        normals = ball_normals((SIDE, SIDE), (SIDE / 2 + 30 * across, SIDE / 2 - 30), 30)
        inside = np.isfinite(normals[..., 2])
        for url, (light_x, light_y) in zip(pictures, lights, strict=True):
            towards = np.dstack([light_x - x, y - light_y, np.full_like(x, SIDE / 20)])
            distance = np.linalg.norm(towards, axis=2)
            expected = 255 * ((normals * towards).sum(2) / distance).clip(0) * (1 - (distance / radius) ** 2)
            assert expected[inside].min() == 0 and expected[inside].max() > 200
            assert np.abs(picture(url)[..., 0] - expected)[inside].max() < 5
