"""The sample project, a kit that is generated here, and the command that shows it off."""

from sprue.demo.project import write_project

__all__ = ["write_project"]
