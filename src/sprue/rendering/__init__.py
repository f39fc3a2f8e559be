"""Pictures of placed instances, drawn on the CPU."""

from sprue.rendering.camera import Camera, Shadow
from sprue.rendering.capture import Mesh, Patch, Selection, capture
from sprue.rendering.cpu.renderer import Picture, draw, render
from sprue.rendering.framing import frame
from sprue.rendering.options import RenderOptions, shoot
from sprue.rendering.timeline import Timeline

__all__ = [
    "Camera",
    "Mesh",
    "Patch",
    "Picture",
    "RenderOptions",
    "Selection",
    "Shadow",
    "Timeline",
    "capture",
    "draw",
    "frame",
    "render",
    "shoot",
]
