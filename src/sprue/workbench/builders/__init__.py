"""The Model builder and the Object builder. They edit Lua text, and read what they show back from it."""

from sprue.workbench.builders.builder import Builder
from sprue.workbench.builders.models import ModelBuilder
from sprue.workbench.builders.objects import ObjectBuilder

__all__ = ["Builder", "ModelBuilder", "ObjectBuilder"]
