"""The pictures of `sprue.render` and the frames of sprite sheets, drawn on the GPU."""

import threading
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from sprue.core.arrays import Doubles, Pixels
from sprue.gpu.device import default_gpu
from sprue.gpu.renderer import Options, Sun, renderer_on
from sprue.gpu.stage import Shot, Stage
from sprue.gpu.views import Tiles
from sprue.rendering.camera import Camera
from sprue.rendering.cpu.renderer import Frame
from sprue.rendering.cpu.shadow_map import sun_for
from sprue.rendering.framing import box_of_scenes
from sprue.rendering.sheets.atlas import Cel
from sprue.rendering.sheets.turntable import Turntable
from sprue.scene import Scene

_SIDE = 2048
"""The most pixels along the side of the picture in which many frames are drawn at once."""
_ONE_AT_A_TIME = threading.Lock()
"""A renderer has one set of targets."""


def sunlit(scene: Scene, camera: Camera, samples: int) -> Pixels:
    """Return (H, W, 4) pixels, as `rendering.cpu.shadow_map.sunlit` draws them."""
    options = Options(samples, sun_over(box_of_scenes([scene]), camera))
    return draw([Shot(scene, [camera])], Tiles([camera]), options)[0].pixels.copy()


def sun_over(box: Doubles, camera: Camera) -> Sun:
    """Return a camera's key light, as it sees a (2, 3) box."""
    return Sun(sun_for(box, camera), float(np.linalg.norm(box[1] - box[0])) or 1.0)


def draw(shots: Sequence[Shot], tiles: Tiles, options: Options, *, depth: bool = False) -> list[Frame]:
    """Draw all the views of some shots at once. Only orthographic cameras give a `depth`."""
    renderer = renderer_on(gpu := default_gpu())
    with _ONE_AT_A_TIME, gpu.guarded():
        stage = Stage(renderer.uploads)
        stage.set_shots(shots)
        renderer.draw([stage], tiles, options)
        pixels, depths = renderer.pixels(), renderer.depths() if depth else None
    if depths is not None:
        depths = np.where(depths > 0, (1 - 2 * depths) * np.float32(tiles.depth), np.float32(np.inf))
    width, height = tiles.cameras[0].width, tiles.cameras[0].height
    places = (np.s_[y : y + height, x : x + width] for x, y in map(tiles.corner, range(len(tiles.cameras))))
    return [Frame(pixels[place], None if depths is None else depths[place]) for place in places]


class GpuTurntable(Turntable):
    """Draws many moments from every direction in one pass."""

    moments_at_once = 32

    def draw_all(self, scenes: Sequence[Scene]) -> Iterator[list[Cel]]:
        """Yield what `draw` would return for each of some moments."""
        shots: list[Shot] = []
        farthest = 1e-6
        for scene in map(self.narrowed, scenes):
            clouds = [item.positions(wearer) for item, wearer in scene.wearers()]
            cameras = self.cameras_for(scene, clouds)
            if shots and cameras is not shots[0].cameras:  # the canvas has grown
                yield from self._cels(shots, farthest)
                shots = []
            farthest = max(
                [farthest, *(np.abs(each).max(initial=0, where=np.isfinite(each)) for each in clouds)]
            )
            shots.append(Shot(scene, cameras))
        yield from self._cels(shots, farthest)

    def _cels(self, shots: Sequence[Shot], farthest: float) -> Iterator[list[Cel]]:
        """Draw shots that have the same cameras. No coordinate of a vertex is larger than `farthest`."""
        cameras = shots[0].cameras
        depth = 2 * float(farthest) + 2 * max(abs(camera.view[2, 3]) for camera in cameras)
        columns, rows = (max(_SIDE // side, 1) for side in (cameras[0].width, cameras[0].height))
        count, cels = len(shots) * len(cameras), list[Cel]()
        for first in range(0, count, columns * rows):
            views = range(first, min(first + columns * rows, count))
            by_shot = groupby(views, lambda view: view // len(cameras))
            some = [
                Shot(shots[n].scene, [cameras[view % len(cameras)] for view in own]) for n, own in by_shot
            ]
            tiles = Tiles(
                [camera for shot in some for camera in shot.cameras], min(columns, len(views)), depth
            )
            frames = draw(some, tiles, Options(body=self.contents.body), depth=self.style.split)
            cels += map(self.cel, frames, tiles.cameras)
        return (cels[first : first + len(cameras)] for first in range(0, len(cels), len(cameras)))
