from .data import DataHolder as DataHolder
from .data import DataVariable as DataVariable
from .entity import Entity as Entity
from .model_type import ModelType as ModelType
from .object_type import ObjectType as ObjectType
from .part import Part as Part
from .values import Quaternion as Quaternion
from .values import Vector as Vector
