"""Notes the standard kinds of object that are not read. Kinds that an exporter makes up get no note."""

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
    """Note each object of a standard kind that is not read, such as an `Animation` outside any set."""
    for item in objects:
        if item.kind in _NOTES:
            code, kind = _NOTES[item.kind]
            reading.note(code, "objects of the kind {} are not read", kind)
