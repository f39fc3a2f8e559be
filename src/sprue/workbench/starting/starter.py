"""`sprue init` in a tab: the user reviews and corrects the guesses, and accepts them as drafts."""

from typing import Any, NamedTuple

from sprue.core.arguments import Progress
from sprue.core.config import CONFIG_FILE
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.kits.corrections import GUESS, Correction, Corrections, Role, possible_roles
from sprue.kits.plan import Plan, first_outfit
from sprue.kits.reading import Kit
from sprue.kits.slots import SLOTS
from sprue.workbench.actions import Notice, action
from sprue.workbench.edits import Edits
from sprue.workbench.jobs import Jobs
from sprue.workbench.latest_job import LatestJob
from sprue.workbench.starting.review import FOLDER, bones, review
from sprue.workbench.view_state import ViewState
from sprue.workbench.viewer import Viewer
from sprue.workspace.toml_edits import SettingsFile
from sprue.workspace.workspace import Workspace


class _Sorted(NamedTuple):
    plan: Plan
    review: dict[str, Any]


class Starter:
    """Sorts the tree's mesh files as a job, again after each correction."""

    def __init__(self, viewer: Viewer, edits: Edits, jobs: Jobs) -> None:
        self._viewer, self._edits, self._workspace = viewer, edits, viewer.workspace
        self.job = LatestJob[_Sorted]("sort", jobs, viewer.workspace)
        self._corrections: Corrections = {}

    @action
    def sort(self, earlier: dict[str, Correction] | None = None) -> None:
        """Start sorting, with the corrections so far, or else the `earlier` ones that the page has kept.

        The files are read again only if one has changed.
        """
        corrections = self._corrections = self._corrections or earlier or {}

        def work(workspace: Workspace, progress: Progress) -> _Sorted:
            kit = workspace.keep("kit", lambda: _read(workspace, progress))
            progress(0, 0)
            plan = Plan(kit, {path: own for path, own in corrections.items() if _is_possible(kit, path, own)})
            return _Sorted(plan, review(plan))

        self.job.request(work)

    @action
    def correct(
        self, path: str, role: Role | None = None, layer: str | None = None, bone: str | None = None
    ) -> None:
        """Say what a file is, on which layer it is worn, or on which bone it hangs. The rest stays."""
        plan = self._last().plan
        if path not in plan.kit.pieces:
            raise SprueError(f"{path} is no mesh file that could be read", self._workspace.tree.hint(path))
        if role and role not in (roles := possible_roles(plan.kit.pieces[path])):
            lack = "clips" if role == "clips" else "faces"
            raise SprueError(f"{path} has no {lack}", nearest_or_all("", roles))
        if layer is not None and layer not in SLOTS:
            raise SprueError(f"a kit has no layer {layer!r}", nearest_or_all(layer, SLOTS))
        if bone is not None and bone not in (joints := bones(plan)):
            raise SprueError(f"no body has a bone {bone!r}", nearest_or_all(bone, joints))
        before = self._corrections.get(path, GUESS)
        correction = Correction(role or before.role, layer or before.layer, bone or before.bone)
        self._corrections = {**self._corrections, path: correction}
        self.sort()

    @action
    def guess(self, path: str) -> None:
        """Take back the corrections of a file."""
        self._corrections = {other: own for other, own in self._corrections.items() if other != path}
        self.sort()

    @action
    def accept(self, name_layers: bool = False) -> Notice:
        """Draft the files that the page shows, and open the first new character, dressed.

        With `name_layers`, a `sprue.toml` that is there already gets the names of the layers.
        """
        plan = self._last().plan
        if self.job.state != "done":
            raise SprueError("the kit is still being sorted", "wait for the result")
        if not plan.wardrobes:
            raise plan.no_body(FOLDER)
        files = plan.new_files | (self._layer_names(plan) if name_layers else {})
        if not files:
            raise SprueError(
                "each of these files exists already", "delete a description to have it made anew"
            )
        self._edits.apply("Sort the kit", files)
        path = next((path for path in plan.wardrobes if path in files), next(iter(plan.wardrobes)))
        values = plan.values(path) if path in files else {}
        worn = {
            plan.numbering.indices[name]: values[name][value] for name, value in first_outfit(values).items()
        }
        self._viewer.show(ViewState("model", path, layers=worn, overlays=self._viewer.state.overlays))
        self.close()
        return Notice(f"Drafted {', '.join(files)}", "Save writes them, and Undo takes them back.")

    @action
    def close(self) -> None:
        """Stop any work, and let go of the meshes. The corrections stay for the next time."""
        self.job.cancel()

    def panel(self) -> dict[str, Any]:
        """Return the corrections and the last plan. The job's own panel says if that is current."""
        last = self.job.result
        return {"corrections": self._corrections, "review": last and last.review}

    def _last(self) -> _Sorted:
        if self.job.result is None:
            raise SprueError("the kit has not been sorted yet", "wait for the result")
        return self.job.result

    def _layer_names(self, plan: Plan) -> dict[str, bytes]:
        settings, known = SettingsFile(self._workspace.tree), self._workspace.library.settings.layers
        for layer in plan.unnamed_layers:
            values = plan.numbering.values[layer]
            if layer not in known:
                settings.set(("layers", layer), {"index": plan.numbering.indices[layer], "values": values})
            for name in (name for name in values if layer in known and name not in known[layer].values):
                settings.set(("layers", layer, "values", name), values[name])
        return settings.files()


def _read(workspace: Workspace, progress: Progress) -> Kit:
    tree, settings = workspace.tree, workspace.library.settings
    if workspace.settings_error:
        raise workspace.settings_error
    if settings.flags.no_quotes:
        raise SprueError(
            f"the {settings.dialect} dialect lacks Clips and Cover, so a kit cannot be sorted under it",
            "make a description of one body; or sort a copy of the kit as standard, and run `sprue migrate`",
        )
    return Kit(tree, settings if tree.find(CONFIG_FILE) else None, progress)


def _is_possible(kit: Kit, path: str, correction: Correction) -> bool:
    """Return whether a correction still applies, since its file may have changed or gone."""
    piece, is_layer_known = kit.pieces.get(path), correction.layer in (None, *SLOTS)
    return piece is not None and is_layer_known and correction.role in (None, *possible_roles(piece))
