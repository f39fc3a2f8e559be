"""Pictures of placed instances, drawn on the CPU."""

from sprue.render.camera import Camera, Shadow
from sprue.render.film import Film
from sprue.render.framing import frame
from sprue.render.meshes import Mesh, Patch, Selection, capture
from sprue.render.renderer import Picture, draw, render
from sprue.render.shot import Shot, shoot

__all__ = [
    "Camera",
    "Film",
    "Mesh",
    "Patch",
    "Picture",
    "Selection",
    "Shadow",
    "Shot",
    "capture",
    "draw",
    "frame",
    "render",
    "shoot",
]
