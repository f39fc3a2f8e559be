"""Phaser and PixiJS, from their npm packages, load our sheets in Chromium and draw them on their pivots."""

import base64
import io
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.sprites.sheets import Sheet, draw
from tests.support import node_package, program
from tests.workbench.driver import CHROMIUM_NAMES, chromium

SIDE = 192
ENGINES = {"withPhaser": ("phaser", "dist/phaser.min.js"), "withPixi": ("pixi.js", "dist/pixi.js")}


@pytest.fixture(scope="module")
def site(demo_root, tmp_path_factory):
    """A folder with sheets of two frame sizes, and its address."""
    folder = tmp_path_factory.mktemp("site")
    request = {"anims": ["Unarmed:Attack"], "directions": 3, "fps": 3}
    draw(demo_root / "hero.fo3d", folder, layers={"weapon": [0, "staff"]}, once=["*"], **request)
    draw(demo_root / "cub.fo3d", folder, shadow=True, **request)
    (folder / "index.html").write_text('<!doctype html><link rel="icon" href="data:,"><body>')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with chromium(program(*CHROMIUM_NAMES)) as launched:
        yield launched


def premultiplied(pixels):
    return np.dstack([pixels[..., :3] * (pixels[..., 3:] / 255), pixels[..., 3]])


@pytest.mark.parametrize("engine", ENGINES)
def test_an_engine_draws_every_frame_in_its_place(site, browser, engine):
    (folder, address), (package, script) = site, ENGINES[engine]
    sheets = {path.stem: Sheet(path) for path in folder.glob("*.json")}
    page, complaints = browser.new_page(), []
    page.on("pageerror", complaints.append)
    page.on("console", lambda said: said.type in ("warning", "error") and complaints.append(said.text))
    page.goto(address)
    for path in (node_package(package) / script, Path(__file__).with_name("engines.js")):
        page.add_script_tag(path=path)
    seen = page.evaluate(f"(request) => {engine}(request)", {"names": list(sheets), "side": SIDE})
    page.close()

    assert [complaint for complaint in complaints if "GL Driver" not in str(complaint)] == []
    assert len(seen) == 9
    for name, sheet in sheets.items():
        left, top = (SIDE // 2 - place for place in sheet.about["origin"])
        for animation, keys in sheet.json["animations"].items():
            for index, (duration, url) in zip(map(int, keys), seen[f"{name} {animation}"], strict=True):
                expected = Image.new("RGBA", (SIDE, SIDE))
                expected.paste(Image.fromarray(sheet.whole(index)), (left, top))
                drawn = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGBA")
                assert (
                    np.abs(premultiplied(np.asarray(drawn)) - premultiplied(np.asarray(expected))).max() < 3
                )
                assert duration == sheet.frames[index]["duration"]
