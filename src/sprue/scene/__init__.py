"""One moment of some live models as immutable data, which renderers, exporters and the workbench all read."""

from sprue.scene.capture import DrawItem, Scene, capture
from sprue.scene.materials import DrawMaterial
from sprue.scene.rigs import PosedRig, capture_rigs
from sprue.scene.subjects import Subject, members_of
from sprue.scene.timeline import Timeline

__all__ = [
    "DrawItem",
    "DrawMaterial",
    "PosedRig",
    "Scene",
    "Subject",
    "Timeline",
    "capture",
    "capture_rigs",
    "members_of",
]
