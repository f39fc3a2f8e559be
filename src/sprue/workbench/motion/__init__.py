"""The Clips and Mix tabs, and the events on the timeline."""

from sprue.workbench.edits import Edits
from sprue.workbench.jobs import Jobs
from sprue.workbench.motion.bone_mapper import BoneMapper
from sprue.workbench.motion.events import Events
from sprue.workbench.motion.libraries import Libraries
from sprue.workbench.motion.mixing import Mixing
from sprue.workbench.viewer import Viewer


def owners(viewer: Viewer, edits: Edits, jobs: Jobs) -> dict[str, object]:
    """Return the objects whose actions the page can call, by the names that it calls them."""
    return {
        "clips": Libraries(viewer, edits, jobs),
        "bonemap": BoneMapper(viewer, edits),
        "events": Events(viewer, edits),
        "mix": Mixing(viewer),
    }
