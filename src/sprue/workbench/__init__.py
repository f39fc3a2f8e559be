"""The browser app. Each tab has a `Session` here, and the page in `web/` only shows what that sends."""

from sprue.workbench.launch import serve
from sprue.workspace.project import Project

__all__ = ["Project", "serve"]
