"""Making sheets, and reading them back as a game would, with nothing of Sprue's."""

import json

import numpy as np
from PIL import Image

import sprue
from sprue.api.sprites import sprites
from sprue.core.config import find_root


def instance(model):
    root = find_root(model.parent)
    return sprue.open(root).instance(model.relative_to(root).as_posix())


def measure(model, **options):
    return sprites(instance(model), None, dry_run=True, **options)


def draw(model, folder, **options):
    return sprites(instance(model), folder, **{"workers": 1} | options)


class Sheet:
    def __init__(self, path):
        self.json = json.loads(path.read_text("utf-8"))
        self.about, self.frames = self.json["meta"]["sprue"], list(self.json["frames"].values())
        self.color = np.asarray(Image.open(path.with_name(self.json["meta"]["image"])))
        if name := self.about.get("normalImage"):
            self.normal = np.asarray(Image.open(path.with_name(name)).convert("RGB"))
        if name := self.about["depthImage"]:
            steps = np.asarray(Image.open(path.with_name(name))).astype(int) @ [65536, 256, 1]
            self.depth = np.where(steps == 0xFFFFFF, np.inf, (steps - 0x800000) / 256)

    def whole(self, index, image=None, background=0):
        """A frame with its trimming undone."""
        frame, image = self.frames[index], self.color if image is None else image
        size, to, at = frame["sourceSize"], frame["spriteSourceSize"], frame["frame"]
        whole = np.full((size["h"], size["w"], *image.shape[2:]), background, image.dtype)
        whole[_slices(to)] = image[_slices(at)]
        return whole

    def extent(self, index):
        """The left, top, right and bottom of a frame's pixels, from its pivot."""
        frame = self.frames[index]
        to, size, pivot = frame["spriteSourceSize"], frame["sourceSize"], frame["pivot"]
        x, y = to["x"] - pivot["x"] * size["w"], to["y"] - pivot["y"] * size["h"]
        return x, y, x + to["w"], y + to["h"]


def pages(path):
    """Every page of a sheet."""
    return [Sheet(path.with_name(name)) for name in Sheet(path).about.get("pages", [path.name])]


def wholes(path):
    """The (n, height, width, 4) untrimmed frames of all the pages of a sheet."""
    return np.array([page.whole(n) for page in pages(path) for n in range(len(page.frames))])


def colours(pixels):
    """The colours of the pixels that are not clear, as `#rrggbb`."""
    return {f"#{bytes(rgb).hex()}" for rgb in np.unique(pixels[pixels[..., 3] > 0, :3], axis=0).tolist()}


def ball(centre=(0, 1, 0), colour=(0.8, 0.3, 0.2), radius=1):
    """The files of an OBJ sphere with exact normals."""
    down, round_ = np.meshgrid(np.linspace(0, np.pi, 33), np.linspace(0, 2 * np.pi, 65), indexing="ij")
    normals = np.dstack([np.sin(down) * np.sin(round_), np.cos(down), np.sin(down) * np.cos(round_)])
    lines = ["mtllib ball.mtl", "o Ball", "usemtl paint"]
    for normal in normals.reshape(-1, 3):
        lines += ["v {} {} {}".format(*(centre + radius * normal)), "vn {} {} {}".format(*normal)]
    for first in (1 + 65 * row + column for row in range(32) for column in range(64)):
        lines.append("f " + " ".join(f"{n}//{n}" for n in (first, first + 65, first + 66, first + 1)))
    return {"ball.obj": "\n".join(lines), "ball.mtl": "newmtl paint\nKd {} {} {}\n".format(*colour)}


def ball_normals(shape, centre, radius):
    """(H, W, 3): right, up and towards the viewer at each pixel; NaN near the rim and outside."""
    y, x = np.indices(shape) + 0.5
    x, y = (x - centre[0]) / radius, (centre[1] - y) / radius
    return np.dstack([x, y, np.sqrt(np.where(x * x + y * y < 0.85, 1 - x * x - y * y, np.nan))])


def _slices(region):
    return np.s_[region["y"] : region["y"] + region["h"], region["x"] : region["x"] + region["w"]]
