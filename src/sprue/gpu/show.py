"""Plays copies of some instances and crowds, and draws each moment with nothing read back."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sprue.core.arrays import Doubles
from sprue.gpu.device import Gpu
from sprue.gpu.orbit import Orbit, frustum_of_camera
from sprue.gpu.pictures import sun_over
from sprue.gpu.posing import GpuCrowd
from sprue.gpu.renderer import Options, Renderer
from sprue.gpu.stage import Stage
from sprue.gpu.views import Tiles
from sprue.rendering.framing import FACING, PITCH, box_of_scenes, ground_shadows, ground_under
from sprue.runtime import Context, Crowd, Instance
from sprue.runtime.pools import Pools
from sprue.scene import capture

_BACKDROP = 0.91, 0.93, 0.96, 1.0


class Show:
    """Crowds are posed on the GPU. Instances are pooled, and posed on the CPU. Root motion is left off."""

    def __init__(self, gpu: Gpu, members: Sequence[Instance | Crowd]) -> None:
        self._gpu, boxes = gpu, []
        self._crowds = [GpuCrowd(member, gpu.device) for member in members if isinstance(member, Crowd)]
        self._instances: dict[Context, list[Instance]] = {}
        for member in members:
            for each in member.walk() if isinstance(member, Instance) else [member]:
                each.root_motion = False
            if isinstance(member, Instance):
                self._instances.setdefault(member.context, []).append(member)
            boxes.append(_boxes_of(member))
        self._pools = {context: Pools(context) for context in self._instances}
        for context, pools in self._pools.items():
            pools.sync(dict(enumerate(self._instances[context])))
        everyone = np.concatenate(boxes)
        self._box = np.array([everyone[:, 0].min(0), everyone[:, 1].max(0)])
        self._first = everyone[0]
        self.orbit = Orbit.around(self._box, FACING, PITCH if len(everyone) == 1 else 2 * PITCH)
        self.seen = self.triangle_count = 0
        """How many were in view in the last picture, and how many triangles they had."""
        with gpu.guarded():
            self._renderer = Renderer(gpu)
        self._stages = [Stage(self._renderer.uploads) for _ in (*self._crowds, *self._pools)]

    def update(self, seconds: float) -> None:
        """Let time pass."""
        for crowd in self._crowds:
            crowd.update(seconds)
        for context, pools in self._pools.items():
            pools.step(seconds)
            for owner in pools.solos:
                self._instances[context][owner].update(seconds)
            pools.sync({owner: self._instances[context][owner] for owner in pools.solos})

    def draw(self, texture: Any) -> None:
        """Draw the present moment into a texture, as `orbit` sees it."""
        ground, target = ground_under(np.array([self._box[0], self._first[1]])), self.orbit.target
        camera = self.orbit.camera(texture.width, texture.height, ground, ground_shadows(self._first))
        frustum, height = frustum_of_camera(camera), float(ground[1])
        frames = [
            (each.frame(frustum), each.crowd.context, each.crowd.model.definition.shadow)
            for each in self._crowds
        ]
        frames += [(pools.frame(frustum), context, True) for context, pools in self._pools.items()]
        near = np.clip([target - self.orbit.distance / 2, target + self.orbit.distance / 2], *self._box)
        padded = near + np.outer([-0.25, 0.25], self._first[1] - self._first[0])
        options = Options(1 if self._gpu.is_software else 2, sun_over(padded, camera), backdrop=_BACKDROP)
        with self._gpu.guarded():
            for stage, (frame, context, casts) in zip(self._stages, frames, strict=True):
                stage.set_frame(frame, context, height if casts else None)
            self._renderer.draw(self._stages, Tiles([camera]), options, texture)
        self.seen = sum(len(frame.ids) for frame, _, _ in frames)
        self.triangle_count = sum(frame.triangle_count for frame, _, _ in frames)


def _boxes_of(member: Instance | Crowd) -> Doubles:
    """Return (k, 2, 3): about where an instance is, or each member of a crowd, judged by the first."""
    if isinstance(member, Instance):
        return box_of_scenes([capture(member)])[None]
    positions = member.positions()
    return np.asarray(
        box_of_scenes([capture(member.instances(member.ids[:1]))]) + (positions - positions[0])[:, None]
    )
