"""Revises the mesh, bones and animations that one model names."""

import posixpath

from sprue.baking.resolved import ResolvedDescription
from sprue.baking.source_mesh import BASE_CLIP, SourceMesh
from sprue.core.enums import pair_name
from sprue.core.tree import beside
from sprue.core.wording import abridged
from sprue.fo3d import AnimLine
from sprue.fo3d.builder import MODEL_FILE
from sprue.fo3d.words import ascii_lower
from sprue.migrate.meshes import NewMesh, NewMeshes
from sprue.migrate.new_tree import spelling
from sprue.migrate.revision import Revision
from sprue.model import ClipRef


def revise_body(
    model: ResolvedDescription, body: SourceMesh, own: NewMesh, revision: Revision, meshes: NewMeshes
) -> None:
    """Revise the `Model`, `RotationBone` and `FastTransitionBone` lines. `own` is to replace `body`."""
    for rewrite in revision.live("model"):
        if mesh := model.open(rewrite.statement.values[0].text):
            rewrite.point_at((own if mesh is body else meshes.of[mesh.path]).path)
    last = model.description.rotation_bone
    for rewrite in revision.live("rotation_bone", "fast_transition_bone"):
        bone = rewrite.texts[1]
        counts = last.text if last and rewrite.statement.directive.action == "rotation_bone" else bone
        if counts in body.nodes:
            rewrite.texts[1] = body.nodes.get(bone, bone)
        else:
            revision.disable(rewrite, "missing", f"no bone {counts!r} in {body.path}")


def revise_anims(
    model: ResolvedDescription, body: SourceMesh, own: NewMesh, revision: Revision, meshes: NewMeshes
) -> None:
    """Revise the `Anim` lines, and add `AllowAnimationGeometry` for clip files that have faces."""
    sources = dict.fromkeys(
        m for line, m, _ in model.mapped.values() if not revision.at(line.source).disabled
    )
    files = {mesh: meshes.clip_file(model, body, mesh) for mesh in sources}
    if files.get(body) is meshes.of[body.path]:
        files[body] = own
    firsts, folder = {line.pair: line for line in model.description.anims}, posixpath.dirname(model.path)
    mapped = set()
    for rewrite in revision.live("anim", "old_anim"):
        line = firsts[rewrite.statement.values[0], rewrite.statement.values[1]]
        if line.pair not in model.mapped:
            # Later mappings of the pair are disabled too, or one of them would come into force.
            revision.disable(rewrite, "missing", _fault(model, line))
        elif line.source == rewrite.statement.keyword.source:
            mapped.add(line.pair)
            file = files[model.mapped[line.pair].mesh]
            written, name = line.clip.text, file.asset.clips[model.mapped[line.pair].clip.name].name
            is_first = written == BASE_CLIP and next(iter(file.asset.clips.values())).name == name
            is_found = is_first or ascii_lower(written) == ascii_lower(name)
            rewrite.texts[4] = "~" * line.reversed + (written if is_found else name)
            if rewrite.texts[3] != MODEL_FILE or file is not own:
                rewrite.texts[3] = spelling(rewrite.texts[3], folder, file.path)
        elif line.pair not in mapped:
            revision.disable(rewrite, "missing", f"it has no clip, so line {line.source.line} counts")
        elif rewrite.texts[3] != MODEL_FILE and (mesh := model.open(beside(model.path, rewrite.texts[3]))):
            rewrite.texts[3] = spelling(rewrite.texts[3], folder, meshes.of[mesh.path].path)
    needed = {mesh: file for mesh, file in files.items() if file is not own and file.asset.drawables}
    _allow_geometry(model, revision, needed)
    _drop_clips_lines(model, revision)


def _drop_clips_lines(model: ResolvedDescription, revision: Revision) -> None:
    """Disable the `Clips` lines. The engine plays clips only through `Anim` lines, which are revised."""
    mapped = {each.ref for each in model.mapped.values()}
    for rewrite in revision.live("clips"):
        files = [
            f for f in model.clip_files.values() if f.word.source == rewrite.statement.arguments[0].source
        ]
        lost = [c.name for f in files for c in f.clips if ClipRef(f.mesh.path, c.name) not in mapped]
        if lost or not files:
            names = abridged(lost, 6) or "these"
            message = f"the engine plays only the clips that an Anim maps, and none maps {names}"
            revision.disable(rewrite, "removed", message)
        else:
            revision.disable(rewrite, "removed", "its clips are retargeted in files of their own", "change")


def _fault(model: ResolvedDescription, line: AnimLine) -> str:
    pair, mesh = pair_name(model.settings.enums, line.pair), model.clip_file(line)
    if mesh or not line.file:
        return f"{pair} has no clip: there is no {line.clip.text!r} in {mesh and mesh.path}"
    trouble = "cannot be read" if model.find(line.file.text) else "does not exist"
    return f"{pair} has no clip: {line.file.text} {trouble}"


def _allow_geometry(
    model: ResolvedDescription, revision: Revision, needed: dict[SourceMesh, NewMesh]
) -> None:
    folder = posixpath.dirname(model.path)
    for rewrite in revision.live("allow_geometry"):
        mesh = model.open(beside(model.path, rewrite.texts[1]))
        if mesh in needed:
            rewrite.texts[1] = spelling(rewrite.texts[1], folder, needed.pop(mesh).path)
        else:
            revision.disable(rewrite, "no effect", f"{rewrite.texts[1]} needs no exception", "change")
    revision.last_lines += [f"AllowAnimationGeometry {spelling('', folder, f.path)}" for f in needed.values()]
