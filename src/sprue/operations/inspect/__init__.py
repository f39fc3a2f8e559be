"""What a mesh, description, pack or visibility file holds."""

from sprue.operations.inspect.files import inspect_file
from sprue.operations.inspect.summary import Summary, Table

__all__ = ["Summary", "Table", "inspect_file"]
