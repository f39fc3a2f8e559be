"""The bone map of the source that stands beside the model, and the actions that correct it."""

from typing import Any, Literal

from sprue.baking.clip_files import ClipFile
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.core.wildcards import has_wildcards
from sprue.retargeting import BoneMap
from sprue.retargeting.bones import PARENTS
from sprue.retargeting.rig import Rig
from sprue.workbench.actions import Answer, Question, action
from sprue.workbench.edits import Edits
from sprue.workbench.motion.bone_rows import BoneRow, bone_rows
from sprue.workbench.motion.opened import play_from, resolved
from sprue.workbench.viewer import Viewer
from sprue.workspace.bone_tables import BoneTables, without_entries

Side = Literal["model", "source"]


class BoneMapper:
    """Edits the tables of `[retarget]` for the source and for the model's mesh."""

    def __init__(self, viewer: Viewer, edits: Edits) -> None:
        self._viewer, self._workspace, self._edits = viewer, viewer.workspace, edits

    @action
    def assign(self, bone: str, side: Side, joint: str) -> None:
        """Say which joint of the model, or of the source, is a humanoid's bone."""
        if bone not in PARENTS:
            raise SprueError(f"a humanoid has no bone {bone!r}", nearest_or_all(bone, PARENTS))
        self._check_joint(side, joint)
        key = self._keys_of(bone)[-1] if side == "source" else bone
        self._set(f"Map {bone} to {joint}", side, key, joint)

    @action
    def pair(self, model: str, source: str, anyway: bool = False) -> None:
        """Let a joint of the source drive a joint of the model that is no humanoid's bone."""
        self._check_joint("model", model)
        self._check_joint("source", source)
        file = self._file()
        bones, entries = file.bones, self._tables("source").entries | {model: source}
        tried = BoneMap(bones.source_rig.asset, bones.target_rig.asset, entries, dict(file.recipe.mesh_bones))
        if tried.pairs.get(bones.target_rig.skeleton.index[model]) != bones.source_rig.skeleton.index[source]:
            hint = "a joint that is a humanoid's bone, or lies above one, pairs only through a bone's row"
            raise SprueError(f"{source} cannot drive {model}", hint)
        self._ask_about_others(model, anyway)
        self._set(f"Let {source} drive {model}", "source", model, source)

    @action
    def leave_out(self, name: str, anyway: bool = False) -> None:
        """Let a humanoid's bone, or a joint of either file, drive nothing and be driven by nothing."""
        if name not in PARENTS and name not in self._rig("source").skeleton.index:
            self._check_joint("model", name)
            self._ask_about_others(name, anyway)
        self._set(f"Leave {name} out", "source", self._keys_of(name)[-1], "")

    @action
    def leave_out_unplayed(self) -> None:
        """Leave out every joint of the source that moves and drives nothing."""
        rows = [row for row in self._rows() if row.status == "unplayed"]
        entries = {row.bone or row.source[0]: "" for row in rows}
        self._apply("Leave out what moves nothing", self._tables("source").set(entries))

    @action
    def guess(self, name: str | None = None) -> None:
        """Take back what `[retarget]` says of a bone or a joint, or else all it says of the two files."""
        keys = None if name is None else [*self._keys_of(name), *self._source_joints(name)]
        files = without_entries(self._workspace.baker, self._file().recipe.files, keys)
        self._apply(f"Guess {name or 'the bone map'}", files)

    def panel(self) -> dict[str, Any] | None:
        """Return the rows of the map and the joints of both sides, while a source is shown."""
        state = self._viewer.state
        if not (state.source and self._viewer.has_description):
            return None
        if state.source not in resolved(self._viewer).clip_files:
            return None
        return self._workspace.keep(("bone map", state.name, state.source), self._panel)

    def _panel(self) -> dict[str, Any]:
        file, ours, theirs = self._file(), self._tables("model"), self._tables("source")
        rigs = {"model": file.bones.target_rig, "source": file.bones.source_rig}
        return {
            "files": {"model": ours.file, "source": theirs.file},
            "table": theirs.name,
            "method": _method(file.bones),
            "is_given": bool(ours.entries or theirs.entries),
            "rows": self._rows(),
            "joints": {side: _offered(rig) for side, rig in rigs.items()},
        }

    def _rows(self) -> list[BoneRow]:
        return bone_rows(self._file().bones, self._tables("model").entries, self._tables("source").entries)

    def _file(self) -> ClipFile:
        if file := resolved(self._viewer).clip_files.get(self._viewer.state.source or ""):
            return file
        raise SprueError("no source stands beside the model", "choose a clip in the Clips tab")

    def _rig(self, side: Side) -> Rig:
        return self._file().bones.target_rig if side == "model" else self._file().bones.source_rig

    def _tables(self, side: Side) -> BoneTables:
        word, _, recipe, _ = self._file()
        if side == "model":
            return BoneTables(self._workspace.baker, recipe.mesh)
        wildcard = word.text if has_wildcards(word.text) else None
        return BoneTables(self._workspace.baker, recipe.file, wildcard, apart_from=recipe.mesh)

    def _check_joint(self, side: Side, joint: str) -> None:
        rig = self._rig(side)
        names = [rig.names[bone] for bone in rig.bones]
        if not joint or joint not in names:
            raise SprueError(f"{self._tables(side).file} has no bone {joint!r}", nearest_or_all(joint, names))

    def _keys_of(self, name: str) -> list[str]:
        """List a bone's keys in the source's tables, with its joint in the model. The last counts."""
        target = self._file().bones.target
        joint = target.rig.names[target.joint(name)]
        return [name, *(key for key in self._tables("source").entries if key in (name, joint))]

    def _source_joints(self, bone: str) -> list[str]:
        """List those of a bone's joints in the source that are left out by their own names."""
        source, entries = self._file().bones.source, self._tables("source").entries
        names = (source.rig.names[joint] for joint in source.chains.get(bone, ()))
        return [name for name in names if entries.get(name) == ""]

    def _ask_about_others(self, joint: str, anyway: bool) -> None:
        """Ask first if a key would be an error for another description that has these clips."""
        if anyway or joint in PARENTS:
            return
        baker, path = self._workspace.baker, self._file().mesh.path
        models = map(baker.resolve, baker.descriptions())
        others = [
            m.path
            for m in models
            if path in m.clip_files and m.mesh and joint not in m.mesh.read.skeleton.index
        ]
        if others:
            text = f"These models have the clips of {path} too, but no joint {joint}. They would not load."
            raise Question("Break other models?", text, [Answer("Go on", {"anyway": True})], others)

    def _set(self, label: str, side: Side, key: str, joint: str) -> None:
        self._apply(label, self._tables(side).set({key: joint}))

    def _apply(self, label: str, files: dict[str, bytes]) -> None:
        """Draft an edit. If the clips can play only now, start one."""
        was_usable = self._file().bones.is_usable
        self._edits.apply(label, files)
        if not was_usable and self._file().bones.is_usable:
            play_from(self._viewer, self._file().mesh.path)


def _method(bones: BoneMap) -> str:
    """Say how the joints are paired, or "" if the clips cannot play."""
    if bones.is_humanoid:
        return "Both are humanoids, so their bones are paired."
    if bones.is_same_rig:
        return "Both have the same rig, so the keys are copied."
    return "They are not both humanoids, so joints are paired by name." if bones.is_usable else ""


def _offered(rig: Rig) -> list[str]:
    """List the names of a rig's bones, without the controls of an animator that move no face."""
    movers = rig.skeleton.with_ancestors(rig.weighted or rig.bones)
    names = (rig.names[joint] for joint in rig.bones if movers[joint] or not rig.is_control(joint))
    return [*dict.fromkeys(filter(None, names))]
