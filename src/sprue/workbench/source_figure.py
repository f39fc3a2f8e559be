"""A file of clips as a figure that stands beside a model, at a like height, and plays in step with it."""

from typing import NamedTuple

import numpy as np

from sprue.assets.transforms import scaling, transform_points, translation
from sprue.core.arrays import Doubles, Floats
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.retargeting.humanoid import Humanoid
from sprue.retargeting.reference import reference_of
from sprue.runtime import Instance
from sprue.workspace.workspace import Workspace

_LEAST_APART = 0.75
"""The least distance between the two figures, in heights of the model. It leaves room to swing the arms."""
_BESIDE = np.array([-1, 0, -0.5])
"""The way to the source. It leads back a little, so that the first camera sees both from equally far."""
_WITH_HEAD = 1.15
"""How much taller a person is than a skeleton that ends at the base of the skull."""
_LEAST_SHARE = 0.8
"""How much of the way from head to foot a figure's faces must span, to say how tall it is."""


class _Stance(NamedTuple):
    """A figure in one pose. In *figure space* +X is its left, +Y is up, and it faces +Z."""

    axes: Doubles
    """(4, 4): from figure space to the file's."""
    size: Doubles
    """(3,): the width, height and depth of its faces, or else of its joints."""
    footing: Doubles
    """(3,): the point of the floor under its middle. A tail or a long weapon hardly moves it."""


class SourceFigure:
    """Shows the clip from which the model's own was retargeted, or else its rest pose."""

    def __init__(self, workspace: Workspace, description: str, file: str, result: Instance) -> None:
        """Stand one of a description's files of clips beside `result`, or raise a `SprueError`."""
        files = workspace.baker.resolve(description).clip_files
        if file not in files:
            raise SprueError(f"no Clips line of {description} names {file}", nearest_or_all(file, files))
        self.file, self._result, self._bones = file, result, files[file].bones
        self.instance = workspace.library.instance(file)
        self._originals = {
            name: ref.name
            for ref, name in zip(result.model.clip_index, result.model.clip_names, strict=True)
            if ref.file == file
        }
        ours, theirs = self._stances(None)
        height, own_height = (stance.size[1] or stance.size.max() or 1.0 for stance in (ours, theirs))
        self._scale = float(height / own_height)
        self._apart = max(0.45 * float(ours.size[0] + self._scale * theirs.size[0]), _LEAST_APART * height)
        self._start(None)

    def follow(self) -> None:
        """Take up the clip, the time and the facing that the model has now."""
        clip = self._result.clip if self._result.clip in self._originals else None
        if clip != self._clip:
            self._start(clip)
        self.instance.placement = self._result.matrices[0] @ self._placement
        if clip:
            self.instance.seek(self._result.time)

    @property
    def footings(self) -> Doubles:
        """(2, 3): where the source and the model stand at the start of the clip."""
        return transform_points(self._result.matrices[0], self._footings)

    def _start(self, clip: str | None) -> None:
        """Play the original of one of the model's clips, placed so that both start on one floor."""
        self._clip = clip
        if clip:
            self.instance.play_clip(self._originals[clip], once=True, fade=0)
        else:
            self.instance.stop(fade=0)
        ours, theirs = self._stances(clip)
        beside = ours.footing + self._apart * _BESIDE
        moved = translation(*(beside - self._scale * theirs.footing))
        self._placement = ours.axes @ moved @ scaling(*[self._scale] * 3) @ theirs.axes.T
        self._footings = transform_points(ours.axes, np.array([beside, ours.footing]))

    def _stances(self, clip: str | None) -> tuple[_Stance, _Stance]:
        """Measure the bare model and the source, at the start of a clip or else at rest."""
        bones = self._bones
        are_humanoid = not (bones.target.lacking or bones.source.lacking)
        return (
            _stance(self._result, clip, bones.target if are_humanoid else None),
            _stance(self.instance, clip and self._originals[clip], bones.source if are_humanoid else None),
        )


def _is_whole_figure(points: Floats, instance: Instance, humanoid: Humanoid) -> bool:
    """Return whether some points reach from a humanoid's head to its feet, as those of boots do not."""
    names = (humanoid.rig.names[humanoid.joint(bone)] for bone in ("head", "left_foot"))
    head, foot = (instance.joint(name)[:3, 3] for name in names)
    return bool(np.ptp(points @ (head - foot)) > _LEAST_SHARE * np.sum((head - foot) ** 2))


def _stance(like: Instance, clip: str | None, humanoid: Humanoid | None) -> _Stance:
    """Measure a new instance of a model. A humanoid's own shape says which way is up, and else its file."""
    instance, axes = Instance(like.context, like.model), np.eye(4)
    if clip:
        instance.play_clip(clip, fade=0)
    axes[:3, :3] = instance.model.upright.T
    if humanoid:
        reference = reference_of(humanoid, None)
        axes[:3, :3] = reference.ground if clip else reference.body
    faces = [batch.positions for batch in instance.batches]
    if faces and humanoid and not _is_whole_figure(np.concatenate(faces), instance, humanoid):
        faces = []
    points = np.concatenate(faces) if faces else instance.matrices[1:, :3, 3]
    to_figure = axes.T @ np.linalg.pinv(instance.matrices[0].astype(float))
    points = transform_points(to_figure, points)
    x, _, z = np.median(transform_points(to_figure, instance.matrices[1:, :3, 3]), axis=0)
    is_headless = not faces and humanoid and not humanoid.rig.children[humanoid.joint("head")]
    size = np.ptp(points, axis=0) * (1, _WITH_HEAD if is_headless else 1, 1)
    return _Stance(axes, size, np.array([x, points[:, 1].min(), z]))
