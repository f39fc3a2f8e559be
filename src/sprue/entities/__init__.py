"""Models, Objects and Entities, which are declared in Lua, and their typed attributes."""

from typing import TYPE_CHECKING

from sprue.core.lazy import lazy_names

if TYPE_CHECKING:
    from sprue.entities.audit import lua_diagnostics, lua_meshes
    from sprue.entities.catalog import Catalog
    from sprue.entities.data import DataHolder, DataVariable
    from sprue.entities.entity import Entity
    from sprue.entities.model_type import ModelType
    from sprue.entities.object_type import ObjectType
    from sprue.entities.part import Part
    from sprue.entities.values import Quaternion, Vector

_HOMES = {
    "Catalog": "catalog",
    "DataHolder": "data",
    "DataVariable": "data",
    "Entity": "entity",
    "ModelType": "model_type",
    "ObjectType": "object_type",
    "Part": "part",
    "Quaternion": "values",
    "Vector": "values",
    "lua_diagnostics": "audit",
    "lua_meshes": "audit",
}
__all__ = [
    "Catalog",
    "DataHolder",
    "DataVariable",
    "Entity",
    "ModelType",
    "ObjectType",
    "Part",
    "Quaternion",
    "Vector",
    "lua_diagnostics",
    "lua_meshes",
]

# Live Entities need Numba. Reading, checking and writing Lua files do not.
__getattr__ = lazy_names(__name__, _HOMES)
