"""The files that `Clips` lines name, and how each suits a model."""

from typing import NamedTuple

from sprue.assets import Clip
from sprue.baking.source_mesh import SourceMesh
from sprue.fo3d import Word
from sprue.model.recipes import Retarget
from sprue.retargeting import BoneMap
from sprue.retargeting.transfer import played_names


class ClipFile(NamedTuple):
    """A file with clips that a `Clips` line names."""

    word: Word
    """The line's path."""
    mesh: SourceMesh
    recipe: Retarget
    bones: BoneMap

    @property
    def clips(self) -> list[Clip]:
        """The clips that the model gets, as the file has them."""
        asset = self.mesh.asset
        return [asset.clips[name] for name in played_names(asset, self.mesh.path) if self.bones.is_usable]


def clip_file(word: Word, file: SourceMesh, body: SourceMesh) -> ClipFile:
    """Pair the joints of a file of clips with those of a body. Descriptions of one body share the result."""
    recipe = Retarget.of(body.settings, file.path, body.path)
    if file not in body.bone_maps:
        body.bone_maps[file] = recipe.bone_map({file.path: file.asset, body.path: body.asset}.__getitem__)
    return ClipFile(word, file, recipe, body.bone_maps[file])
