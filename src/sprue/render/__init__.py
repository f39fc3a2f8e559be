"""Pictures of placed instances, drawn on the CPU."""

from sprue.render.camera import Camera, Shadow
from sprue.render.framing import frame
from sprue.render.meshes import Mesh, Patch, Selection, capture
from sprue.render.renderer import Picture, draw, render

__all__ = ["Camera", "Mesh", "Patch", "Picture", "Selection", "Shadow", "capture", "draw", "frame", "render"]
