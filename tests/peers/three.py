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
from tests.support import REPOSITORY, node_package, program
from tests.workbench.driver import CHROMIUM_NAMES, chromium

EXAMPLE = REPOSITORY / "examples" / "three_outfits"
SITE = "http://localhost/"
"""No request leaves the browser: each is answered from a file."""
_PAGE = '<script type="importmap">{"imports": {"three": "/three/build/three.module.js"}}</script>'


@contextmanager
def site(places):
    """Yield a page at whose addresses are some files and folders. `places` may change meanwhile."""

    def answer(route):
        address = unquote(urlsplit(route.request.url).path)[1:]
        found = (
            path / address[len(name) :].lstrip("/")
            for name, path in places.items()
            if address.startswith(name)
        )
        if not address:
            route.fulfill(body=_PAGE, content_type="text/html")
        elif file := next(filter(Path.is_file, found), None):
            route.fulfill(path=file, headers={"Cache-Control": "no-store"})
        else:
            route.fulfill(status=404)

    with chromium(program(*CHROMIUM_NAMES)) as browser:
        page = browser.new_page()
        page.route(f"{SITE}**", answer)
        page.goto(SITE)
        yield page


class Viewer:
    """Asks `three_viewer.js` about files. `layers` are chosen through the example's `Outfits`."""

    def __init__(self, page, places):
        self._page, self._places = page, places

    def __call__(self, path, camera, clip=None, time=0, morphs=(), coats=True, layers=None):
        """A file's picture as premultiplied RGBA, with 2 × 2 samples a pixel."""
        look = _seen_by(camera) | {"studio": studio(), "coats": coats, "morphs": dict(morphs)}
        url = self._ask("picture", path, clip=clip, time=time, layers=layers, **look)
        samples = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGBa")
        return np.asarray(samples.reduce(2), float)

    def corners(self, path, steps):
        """The (T, 3, 3) faces that show after each step, which may have `layers`, a `clip` and a `time`."""
        found = self._ask("corners", path, steps=steps)
        return [np.reshape(each, (-1, 3, 3)) for each in json.loads(found)]

    def extras(self, path):
        """The `userData` of each clip, by its name."""
        return self._ask("extras", path)

    def _ask(self, function, path, **request):
        self._places["model/"] = path.parent
        text = json.dumps(
            request | {"url": f"/model/{quote(path.name)}"}, default=lambda a: a.ravel().tolist()
        )
        script = f"async (text) => (await import('/peers/three_viewer.js')).{function}(JSON.parse(text))"
        return self._page.evaluate(script, text)


@contextmanager
def three_js():
    """Yield a `Viewer`."""
    places = {"three/": node_package("three"), "peers/": Path(__file__).parent, "example/": EXAMPLE}
    with site(places) as page:
        yield Viewer(page, places)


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
