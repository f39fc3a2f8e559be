"""The clip libraries of the open description: its `Clips` lines, and the actions on them."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from sprue.baking.clip_files import ClipFile
from sprue.baking.resolved import ResolvedDescription
from sprue.core.errors import SprueError
from sprue.core.wildcards import has_wildcards, matching
from sprue.core.wording import counted
from sprue.fo3d.description import Statement
from sprue.workbench.actions import Answer, Question, action
from sprue.workbench.edits import Edits
from sprue.workbench.jobs import Jobs, Step
from sprue.workbench.motion.clip_search import clips_by_file, offers
from sprue.workbench.motion.opened import (
    clip_lines,
    numbered,
    play_from,
    played_clips,
    resolved,
)
from sprue.workbench.viewer import Viewer
from sprue.workspace.workspace import Workspace

_SEARCH = "clips"
"""The name of the job that reads the tree's mesh files."""
_MOST_NAMED = 8


class Libraries:
    """Adds and removes `Clips` lines, and shows their clips beside their sources."""

    def __init__(self, viewer: Viewer, edits: Edits, jobs: Jobs) -> None:
        self._viewer, self._workspace, self._edits, self._jobs = viewer, viewer.workspace, edits, jobs
        self._found: dict[str, list[str]] | None = None
        self._searches = 0

    @action
    def search(self) -> None:
        """Look for the files that have clips. The panel offers them once all have been read."""

        def work(workspace: Workspace) -> Step:
            return partial(self._keep_found, clips_by_file(workspace.baker))

        if _SEARCH not in self._jobs.running:
            self._jobs.start(_SEARCH, work)

    @action
    def add(self, path: str) -> None:
        """Write a `Clips` line for a file or a wildcard, and show its first clip, or else its bone map."""
        model, baker = resolved(self._viewer), self._workspace.baker
        listed, before = baker.mesh_files(), {*model.clip_files}
        files = [path] if path in listed else matching(path, listed) if has_wildcards(path) else []
        if not files:
            raise SprueError(f"{path} matches no mesh file of the tree", self._workspace.tree.hint(path))
        if not any(baker.asset(file).clips for file in files if file not in (*before, model.mesh_path)):
            raise SprueError(f"{path} has no clips that {model.path} lacks", "choose another file")
        self._edits.apply(f"Add the clips of {path}", clip_lines(self._viewer).add_library(path))
        added = [file for name, file in resolved(self._viewer).clip_files.items() if name not in before]
        if added:
            self.show(min(added, key=lambda file: file.bones.is_usable).mesh.path)

    @action
    def remove(self, number: int, with_uses: bool = False) -> None:
        """Delete a `Clips` line. Ask first if `Anim` or `Event` lines need its clips."""
        model, lines = resolved(self._viewer), clip_lines(self._viewer)
        line = numbered(lines.libraries, number)
        others = {
            path for other in lines.libraries if other is not line for path in model.paths_of(other.values[0])
        }
        gone = {path: file for path, file in model.clip_files.items() if path not in others}
        uses = [*_uses(model, gone, lines.events)]
        if uses and not with_uses:
            text = f"{counted(len(uses), 'line')} would not work without these clips."
            answers = [Answer("Remove them too", {"with_uses": True})]
            raise Question("Remove the library?", text, answers, [use.written for use in uses])
        self._edits.apply(f"Remove the clips of {line.values[0].text}", lines.remove([line, *uses]))
        self._forget_what_is_gone()

    @action
    def show(self, file: str, clip: str | None = None) -> None:
        """Stand a file beside the model, and play one of its clips: by default the present or the first."""
        self._viewer.compare(file)
        if clip:
            self._viewer.play(None, clip, None)
        else:
            play_from(self._viewer, file)

    @action
    def hide(self) -> None:
        """Take the source away from beside the model."""
        self._forget_what_is_gone()
        self._viewer.compare(None)

    def panel(self) -> dict[str, Any] | None:
        """Return each `Clips` line with its files and their clips, and what the last search offers."""
        if not self._viewer.has_description:
            return None
        model = resolved(self._viewer)
        libraries = self._workspace.keep(("libraries", model.path), lambda: [*self._libraries(model)])
        key = "offers", model.path, self._searches
        return {"libraries": libraries, "offers": self._workspace.keep(key, lambda: self._offers(model))}

    def frame(self) -> dict[str, Any] | None:
        """Return where the source and the model stand, and whether the source is more than a skeleton."""
        preview = self._viewer.preview
        source = preview.source if preview else None
        return {"footings": source.footings, "has_faces": bool(source.instance.batches)} if source else None

    def _forget_what_is_gone(self) -> None:
        """Stop asking for a source or an animation that went with a `Clips` line."""
        viewer, preview = self._viewer, self._viewer.preview
        if viewer.unmet and preview and not viewer.failure:
            state = viewer.state.but(source=preview.source and viewer.state.source)
            try:
                preview.play(state)
            except SprueError:
                state = state.but(anim=None, clip=None)
            viewer.show(state)

    def _keep_found(self, found: dict[str, list[str]]) -> None:
        self._found, self._searches = found, self._searches + 1

    def _libraries(self, model: ResolvedDescription) -> Iterator[dict[str, Any]]:
        played = played_clips(model)
        for number, line in enumerate(clip_lines(self._viewer).libraries):
            files = [
                {
                    "path": path,
                    "is_usable": file.bones.is_usable,
                    "unplayed": len(file.bones.unplayed),
                    "clips": [{"name": name, "seconds": seconds} for name, seconds in played[path].items()],
                }
                for path, file in model.clip_files.items()
                if file.word.source == line.values[0].source
            ]
            yield {
                "number": number,
                "path": line.values[0].text,
                "place": line.source.in_full,
                "files": files,
            }

    def _offers(self, model: ResolvedDescription) -> list[dict[str, Any]] | None:
        if self._found is None:
            return None
        others = {path: clips for path, clips in self._found.items() if path != model.mesh_path}
        return [
            {
                "path": offer.path,
                "files": len(offer.files),
                "count": len(offer.clips),
                "clips": offer.clips[:_MOST_NAMED],
                "is_added": model.clip_files.keys() >= {*offer.files},
            }
            for offer in offers(others)
        ]


def _uses(
    model: ResolvedDescription, files: dict[str, ClipFile], events: list[Statement]
) -> Iterator[Statement]:
    """Yield the lines that need some files of clips: those of their mapped pairs, and their events."""
    played = played_clips(model)
    lost = {name.lower() for path in files for name in played[path]}
    description = model.description
    anims = [anim for anim in description.anim_lines if anim.file and model.find(anim.file.text) in files]
    yield from (description.statement(anim.clip.source) for anim in anims)
    unmapped = {anim.pair for anim in anims} - {
        anim.pair for anim in description.anim_lines if anim not in anims
    }
    for statement in description.statements:
        if statement.directive.name in ("AnimSpeed", "AnimLayerValue") and statement.values[:2] in unmapped:
            yield statement
    yield from (event for event in events if event.arguments[0].text.lower() in lost)
