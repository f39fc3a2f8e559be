"""The standard kinds of object that are passed over. Those that an exporter makes up go without a word."""

from collections.abc import Iterable

from sprue.formats.directx.objects import DataObject
from sprue.formats.reading import Reading

_VISIBLE = (
    "Animation",
    "CompressedAnimationSet",
    "FVFData",
    "MeshFaceWraps",
    "NormalmapFilename",
    "Patch",
    "PatchMesh",
    "PatchMesh9",
)
_SHADING = ("EffectInstance", "PMInfo")
_NOTES = {
    kind.lower().encode(): (code, kind)
    for code, kinds in (("mesh-content-dropped", _VISIBLE), ("mesh-extras-dropped", _SHADING))
    for kind in kinds
}


def note_unread(objects: Iterable[DataObject], reading: Reading) -> None:
    """Say which of these are of such a kind. An `Animation` is read only within an `AnimationSet`."""
    for item in objects:
        if item.kind in _NOTES:
            code, kind = _NOTES[item.kind]
            reading.note(code, "objects of the kind {} are not read", kind)
