"""three.js in Chromium, which draws glTF files as Sprue's camera sees them."""

import base64
import io
import json
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import numpy as np
from PIL import Image

from sprue.assets.transforms import translation
from sprue.workbench.surfaces import studio
from tests.support import node_package, program
from tests.workbench.driver import CHROMIUM_NAMES, chromium

_SITE = "http://localhost/"
"""No request leaves the browser: each is answered from a file."""
_PAGE = '<script type="importmap">{"imports": {"three": "/three/build/three.module.js"}}</script>'


@contextmanager
def three_js():
    """Yield a function that returns a file's picture as premultiplied RGBA, with 2 × 2 samples a pixel."""
    folders = {"three": node_package("three"), "peers": Path(__file__).parent}

    def answer(route):
        folder, _, name = unquote(urlsplit(route.request.url).path)[1:].partition("/")
        if not folder:
            route.fulfill(body=_PAGE, content_type="text/html")
        elif folder in folders and (folders[folder] / name).is_file():
            route.fulfill(path=folders[folder] / name, headers={"Cache-Control": "no-store"})
        else:
            route.fulfill(status=404)

    def picture(path, camera, clip=None, time=0, morphs=(), coats=True):
        folders["model"] = path.parent
        request = {"url": f"/model/{quote(path.name)}", "clip": clip, "time": time, "morphs": dict(morphs)}
        script = "async (text) => (await import('/peers/three_viewer.js')).picture(JSON.parse(text))"
        request |= _seen_by(camera) | {"studio": studio(), "coats": coats}
        url = page.evaluate(script, json.dumps(request, default=lambda array: array.ravel().tolist()))
        samples = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGBa")
        return np.asarray(samples.reduce(2), float)

    with chromium(program(*CHROMIUM_NAMES)) as browser:
        page = browser.new_page()
        page.route(f"{_SITE}**", answer)
        page.goto(_SITE)
        yield picture


def _seen_by(camera):
    level, (x, y), near = np.eye(4), camera.origin, camera.distance / 4
    level[:3, :3] = camera.level
    sides = np.array([-x, camera.width - x, y, y - camera.height]) * near / (camera.zoom * camera.distance)
    return {
        "level": level,
        "eye": translation(0, 0, -camera.distance) @ camera.view,
        "frustum": [*sides.tolist(), near, 2 * camera.distance],
        "size": [2 * camera.width, 2 * camera.height],
    }
