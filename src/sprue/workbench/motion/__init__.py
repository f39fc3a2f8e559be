"""The Clips and Mix tabs, and the events on the timeline."""

from sprue.workbench.edits import Edits
from sprue.workbench.jobs import Jobs
from sprue.workbench.viewer import Viewer


def owners(viewer: Viewer, edits: Edits, jobs: Jobs) -> dict[str, object]:
    """Return the objects whose actions the page can call, by the names that it calls them."""
    return {}
