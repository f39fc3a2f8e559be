"""The two builders, which edit Lua text. What they show is read back from that text."""

from sprue.workbench.builders.builder import Builder
from sprue.workbench.builders.models import ModelBuilder
from sprue.workbench.builders.objects import ObjectBuilder

__all__ = ["Builder", "ModelBuilder", "ObjectBuilder"]
