"""Models, Objects and Entities, which are declared in Lua, and their typed attributes."""

from typing import TYPE_CHECKING

from sprue.core.lazy import lazy_names

if TYPE_CHECKING:
    from sprue.entities.data import DataHolder, DataVariable
    from sprue.entities.entity import Entity
    from sprue.entities.model_type import ModelType
    from sprue.entities.object_type import ObjectType
    from sprue.entities.part import Part
    from sprue.entities.values import Quaternion, Vector

_HOMES = {
    "DataHolder": "data",
    "DataVariable": "data",
    "Entity": "entity",
    "ModelType": "model_type",
    "ObjectType": "object_type",
    "Part": "part",
    "Quaternion": "values",
    "Vector": "values",
}
__all__ = ["DataHolder", "DataVariable", "Entity", "ModelType", "ObjectType", "Part", "Quaternion", "Vector"]

# Live Entities need Numba. Reading, checking and writing Lua files do not.
__getattr__ = lazy_names(__name__, _HOMES)
