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


def _slices(region):
    return np.s_[region["y"] : region["y"] + region["h"], region["x"] : region["x"] + region["w"]]
