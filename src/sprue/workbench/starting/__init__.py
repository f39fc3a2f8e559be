"""Turns a kit into a project, and makes, renames and deletes descriptions."""

from sprue.workbench.edits import Edits
from sprue.workbench.jobs import Jobs
from sprue.workbench.starting.descriptions import Descriptions
from sprue.workbench.starting.starter import Starter
from sprue.workbench.viewer import Viewer


def owners(viewer: Viewer, edits: Edits, jobs: Jobs) -> dict[str, object]:
    """Return the objects whose actions the page can call, by the names that it calls them."""
    starter = Starter(viewer, edits, jobs)
    return {"kit": starter, "kit_job": starter.job, "descriptions": Descriptions(viewer, edits)}
