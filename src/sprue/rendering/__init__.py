"""Pictures and sprite sheets of a scene."""

from dataclasses import dataclass
from typing import Any

from sprue.rendering.camera import Camera as Camera
from sprue.rendering.cpu.meshes import Meshes
from sprue.rendering.cpu.renderer import draw
from sprue.scene import capture as _capture


def render(subject: Any, camera: Camera) -> Any:
    return draw(Meshes(_capture(subject)), camera)


@dataclass
class RenderOptions:
    width: int = 512
    height: int = 512
    facing: float = 30
    pitch: float = 16
    background: Any = None
