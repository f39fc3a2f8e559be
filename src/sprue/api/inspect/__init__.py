"""What a mesh, description, pack or visibility file holds."""

from sprue.api.inspect.files import inspect_file
from sprue.api.inspect.summary import Summary, Table

__all__ = ["Summary", "Table", "inspect_file"]
