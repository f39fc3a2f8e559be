"""Rules about `Clips` lines, and about the bone maps that their files get."""

from collections.abc import Iterator

from sprue.baking.clip_files import ClipFile
from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.files import missing_files
from sprue.baking.rules.registry import rule
from sprue.baking.source_mesh import SourceMesh
from sprue.core.config import setting_source
from sprue.core.config.document import toml_key
from sprue.core.diagnostics import Finding
from sprue.core.suggest import nearest_or_all
from sprue.core.wildcards import has_wildcards, matching
from sprue.core.wording import abridged, counted
from sprue.fo3d.parser import wrong_case
from sprue.formats import MESH_SUFFIXES
from sprue.retargeting.bones import PARENTS

_MOST_NAMED = 9


@rule("clips-missing")
def clips_lines_name_clips(model: ResolvedDescription) -> Iterator[Finding]:
    """`Clips` must name a file that has clips, or have wildcards that match one."""
    for word in model.description.clips:
        paths = model.paths_of(word)
        files = [*filter(None, map(model.open, paths))]
        if not paths and not has_wildcards(word.text):
            yield from missing_files(model, [(word.text, word.source)], "clip file")
        elif not paths:
            yield Finding(word.source, f"{word.text} matches no mesh file", _wildcard_hint(model, word.text))
        elif len(files) == len(paths) and not any(file.read.clips for file in files):
            message = f"there are no clips in {abridged(paths, 3)}"
            yield Finding(
                word.source, message, "export the animation too; a part to wear belongs in an Attach"
            )


@rule("path-case")
def clips_paths_match_case(model: ResolvedDescription) -> Iterator[Finding]:
    """The path of a `Clips` line without wildcards must have its file's letter case."""
    for word in model.description.clips:
        if (found := model.find(word.text)) and found != word.text:
            yield wrong_case(word.source, word.text, found)


@rule("clips-unmappable")
def clip_files_can_be_mapped(model: ResolvedDescription) -> Iterator[Finding]:
    """A file of clips and the model must both be humanoids, or share the names of most of their joints."""
    for word, file, recipe, bones in model.clip_files.values():
        if not bones.is_usable:
            sides = {recipe.mesh: bones.target, file.path: bones.source}
            causes = [
                f"{path} lacks the bones {abridged(s.lacking, _MOST_NAMED)}"
                for path, s in sides.items()
                if s.lacking
            ]
            by_name = (
                f"{recipe.mesh} has no joint named {abridged([*map(repr, bones.unplayed)], _MOST_NAMED)}"
            )
            message = f"the clips of {file.path} cannot be retargeted: as a humanoid, {' and '.join(causes)}"
            message += f"; and {by_name}"
            hint = _table_hint(next(path for path, side in sides.items() if side.lacking))
            yield Finding(word.source, message, f"{hint}, or click them in the workbench's Clips tab")


@rule("bones-unmapped")
def moving_bones_are_mapped(model: ResolvedDescription) -> Iterator[Finding]:
    """Each bone that a file's clips move should drive something. Like files are reported together."""
    losses: dict[tuple[object, ...], list[ClipFile]] = {}
    for file in model.clip_files.values():
        if file.bones.is_usable and file.bones.unplayed:
            losses.setdefault((file.word.source, *file.bones.unplayed), []).append(file)
    for files in losses.values():
        (word, first, recipe, bones), paths = files[0], abridged([file.mesh.path for file in files], 2)
        names = abridged([*map(repr, bones.unplayed)], 4)
        message = (
            f"{recipe.mesh} has no counterpart for {counted(len(bones.unplayed), 'bone')} of {paths}: {names}"
        )
        hint = "`sprue inspect` and the workbench's Clips tab show the bone map; "
        hint += f'{_table_hint(first.path)}, or set them to "" there'
        yield Finding(word.source, message, hint)


@rule("retarget-unknown")
def bone_maps_name_joints(model: ResolvedDescription) -> Iterator[Finding]:
    """A table of `[retarget]` must name joints of its files, by humanoid bones or by the model's joints."""
    if model.clip_files and model.mesh and model.settings.retarget:
        for file in (model.mesh, *(file.mesh for file in model.clip_files.values())):
            yield from _table_faults(model, file, model.mesh)


def _table_faults(model: ResolvedDescription, file: SourceMesh, body: SourceMesh) -> Iterator[Finding]:
    joints = file.read.skeleton.index
    for pattern, table in model.settings.retarget.items():
        for key, name in table.items() if matching(pattern, [file.path]) else ():
            keys = [*PARENTS, *body.read.skeleton.index, *(() if name else joints)]
            if name and name not in joints:
                message, hint = f"no joint {name!r} in {file.path}", nearest_or_all(name, joints)
            elif key not in keys:
                hint = nearest_or_all(key, keys)
                message = f"{key!r} is neither a humanoid's bone nor a joint of {body.path}"
            else:
                continue
            yield Finding(setting_source(model.context.tree, "retarget", pattern, key), message, hint)


def _table_hint(path: str) -> str:
    return f"name them in sprue.toml, under [retarget.{toml_key(path)}]"


def _wildcard_hint(model: ResolvedDescription, pattern: str) -> str:
    deeper = matching(f"**/{pattern.rpartition('/')[2]}", model.context.tree.paths(*MESH_SUFFIXES))
    if deeper:
        return f"* stays within one folder and ** crosses any; is {deeper[0]} meant?"
    return f"it starts at the folder of this file, and matches files that end in {', '.join(MESH_SUFFIXES)}"
