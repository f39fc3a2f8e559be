"""The sample project, whose meshes are generated here, and the command that draws it."""

from sprue.demo.project import write_project

__all__ = ["write_project"]
