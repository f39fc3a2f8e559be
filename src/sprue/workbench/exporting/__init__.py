"""The export dialog."""

from sprue.workbench.edits import Edits
from sprue.workbench.exporting.exporter import Exporter
from sprue.workbench.jobs import Jobs
from sprue.workbench.viewer import Viewer


def owners(viewer: Viewer, edits: Edits, jobs: Jobs) -> dict[str, object]:
    """Return the objects whose actions the page can call, by the names that it calls them."""
    exporter = Exporter(viewer, jobs)
    return {"export": exporter, "export_job": exporter.job}
