"""A bone map as the rows of a table, with what needs attention first."""

from collections.abc import Iterator, Mapping
from typing import Literal, get_args

import msgspec

from sprue.retargeting import BoneMap
from sprue.retargeting.bones import PARENTS, REQUIRED
from sprue.retargeting.humanoid import Humanoid

Status = Literal["lacking", "unplayed", "idle", "left_out", "paired", "absent"]
"""In the order of the table. An `unplayed` joint of the source moves nothing, and an `idle` one of the model
is moved by nothing. Neither file has an `absent` bone."""


class BoneRow(msgspec.Struct):
    """A humanoid's bone, or a joint that pairs by name, with its joints in the model and in the source."""

    bone: str
    model: list[str]
    source: list[str]
    status: Status
    is_given: bool
    """Whether `[retarget]` has a say in it."""


def bone_rows(bones: BoneMap, for_model: Mapping[str, str], for_source: Mapping[str, str]) -> list[BoneRow]:
    """List the rows of a map, given the entries of `[retarget]` for its two files."""
    sides = bones.target, bones.source
    is_humanoid = not bones.is_usable or all(side.is_mostly_there for side in sides)
    rows = [*_humanoid_rows(bones, for_model, for_source)] if is_humanoid else []
    rows += _joint_rows(bones, rows, for_source)
    return sorted(rows, key=lambda row: get_args(Status).index(row.status))


def _humanoid_rows(
    bones: BoneMap, for_model: Mapping[str, str], for_source: Mapping[str, str]
) -> Iterator[BoneRow]:
    for bone in PARENTS:
        ours, theirs = _names(bones.target, bone), _names(bones.source, bone)
        given = [for_model.get(bone), *map(for_source.get, (bone, *ours[:1]))]
        status: Status = "paired"
        if bone in REQUIRED and not (ours and theirs):
            status = "lacking"
        elif "" in given or (theirs and not ours and for_source.get(theirs[0]) == ""):
            status, given = "left_out", [""]
        elif not theirs:
            status = "idle" if ours else "absent"
        elif not ours and {*theirs} & {*bones.unplayed}:
            status = "unplayed"
        yield BoneRow(bone, ours, theirs, status, any(entry is not None for entry in given))


def _joint_rows(bones: BoneMap, listed: list[BoneRow], entries: Mapping[str, str]) -> Iterator[BoneRow]:
    """Yield the pairs by name, and each side's other joints that matter, unless they are `listed`."""
    model, source = bones.target_rig, bones.source_rig
    ours, theirs = (
        {name for row in listed for name in row.model},
        {name for row in listed for name in row.source},
    )
    for joint in model.bones:
        name, pair = model.names[joint], bones.by_name.get(joint)
        if name in ours or (name in PARENTS and listed):
            continue
        if pair is not None:
            theirs.add(source.names[pair])
            yield BoneRow("", [name], [source.names[pair]], "paired", name in entries)
        elif name in entries or joint in model.weighted:
            yield BoneRow("", [name], [], "left_out" if entries.get(name) == "" else "idle", name in entries)
    yield from (BoneRow("", [], [name], "unplayed", False) for name in bones.unplayed if name not in theirs)
    named = theirs | PARENTS.keys() | model.skeleton.index.keys()
    left_out = (name for name, joint in entries.items() if not joint and name not in named)
    yield from (BoneRow("", [], [name], "left_out", True) for name in left_out)


def _names(humanoid: Humanoid, bone: str) -> list[str]:
    return [humanoid.rig.names[joint] for joint in humanoid.chains.get(bone, ())]
