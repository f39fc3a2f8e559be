"""Collects the objects of an FBX file, and the connections between them."""

from collections import Counter
from collections.abc import Sequence

from sprue.formats.fbx_writer.records import (
    CREATION_TIME,
    FILE_ID,
    VERSION,
    Long,
    Record,
    Value,
    encode,
    fields,
)

ROOT = Long(0)
_DOCUMENT = Long(1_000_000)
_CREATOR = "Sprue linear"
"""FBX states no colour space, so this tells a reader that materials' colours are linear."""

_CLASSES = {
    "AnimationStack": "AnimStack",
    "AnimationLayer": "AnimLayer",
    "AnimationCurveNode": "AnimCurveNode",
    "AnimationCurve": "AnimCurve",
}
"""The class in an object's name, for the kinds of record whose own name differs from it."""
_SUB_DEFORMERS = "Cluster", "BlendShapeChannel"

_LABELS = {"int": "Integer", "double": "Number", "KTime": "Time", "ColorRGB": "Color"}
_FIXED = {*_LABELS, "enum", "KString", "bool"}
"""The types of property that cannot be animated."""


def prop(name: str, kind: str, *values: Value) -> Record:
    """Return the record of one typed property of an object."""
    return Record("P", (name, kind, _LABELS.get(kind, ""), "" if kind in _FIXED else "A", *values))


def properties(*items: Record) -> Record:
    """Return the block that holds an object's properties."""
    return Record("Properties70", (), items)


class FbxBuilder:
    """An FBX file under construction. Objects are numbered in order, so one scene always gives one file."""

    def __init__(self) -> None:
        self._objects: list[Record] = []
        self._connections: list[Record] = []

    def add(self, kind: str, name: str, subtype: str, *children: Record) -> Long:
        """Add an object, and return its id."""
        identity = Long(_DOCUMENT + 1 + len(self._objects))
        category = "SubDeformer" if subtype in _SUB_DEFORMERS else _CLASSES.get(kind, kind)
        label = name.replace("\0", "") + f"\0\1{category}"
        self._objects.append(Record(kind, (identity, label, subtype), children))
        return identity

    def connect(self, child: Long, parent: Long, target: str = "") -> None:
        """Connect an object to its parent, or to the parent's `target` property."""
        values = ("OP", child, parent, target) if target else ("OO", child, parent)
        self._connections.append(Record("C", values))

    def encode(self, settings: Sequence[Record], takes: Sequence[Record]) -> bytes:
        """Return the finished file, with the properties of the whole scene and a summary of each clip."""
        stamp = fields(Version=1000, Year=1970, Month=1, Day=1, Hour=10, Minute=0, Second=0, Millisecond=0)
        header = [
            *fields(FBXHeaderVersion=1003, FBXVersion=VERSION, EncryptionType=0),
            Record("CreationTimeStamp", (), stamp),
            *fields(Creator=_CREATOR),
        ]
        scene = Record("Document", (_DOCUMENT, "Scene", "Scene"), [properties(), *fields(RootNode=ROOT)])
        counts = Counter(["GlobalSettings", *(record.name for record in self._objects)])
        types = [Record("ObjectType", (kind,), fields(Count=count)) for kind, count in counts.items()]
        return encode(
            [
                Record("FBXHeaderExtension", (), header),
                *fields(FileId=FILE_ID, CreationTime=CREATION_TIME, Creator=_CREATOR),
                Record("GlobalSettings", (), [*fields(Version=1000), properties(*settings)]),
                Record("Documents", (), [*fields(Count=1), scene]),
                Record("References", (), []),
                Record("Definitions", (), [*fields(Version=100, Count=counts.total()), *types]),
                Record("Objects", (), self._objects),
                Record("Connections", (), self._connections),
                Record("Takes", (), [*fields(Current=""), *takes]),
            ]
        )
