"""The Dress tab, which edits a description's layers, values and parts."""

from sprue.workbench.dressing.dresser import Dresser
from sprue.workbench.dressing.layers import LayerActions
from sprue.workbench.dressing.modifiers import ModifierActions
from sprue.workbench.dressing.panel import DressPanel
from sprue.workbench.dressing.parts import PartActions
from sprue.workbench.dressing.thumbnails import Thumbnails
from sprue.workbench.edits import Edits
from sprue.workbench.jobs import Jobs
from sprue.workbench.viewer import Viewer


def owners(viewer: Viewer, edits: Edits, jobs: Jobs) -> dict[str, object]:
    """Return the objects whose actions the page can call, by the names that it calls them."""
    dresser = Dresser(viewer, edits)
    return {
        "dress": DressPanel(dresser),
        "layering": LayerActions(dresser),
        "attaching": PartActions(dresser),
        "modifiers": ModifierActions(dresser),
        "thumbnails": Thumbnails(viewer.workspace, jobs),
    }
