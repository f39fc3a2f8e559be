"""Checks that the attributes of a part can be combined with those of the live Entity that it joins."""

from collections.abc import Mapping

import msgspec

from sprue.core.errors import ContentError, SprueError
from sprue.core.suggest import nearest_or_all
from sprue.entities.attributes import EntityData
from sprue.entities.data import mismatch
from sprue.entities.faults import fault
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import needs_flag
from sprue.entities.values import Flag, alike


def checked_flags(entity: EntityData, model: ModelType, name: str, flags: object) -> dict[str, Flag]:
    """Return the flags that were given with a new part, or raise if one is wrong or missing."""
    if not isinstance(flags, Mapping):
        raise SprueError(f"flags must map attributes to flags, not {flags!r}", 'for example {"mass": "Sum"}')
    known = {**model.variables, **entity.values}
    new = {path: Flag.named(flag) for path, flag in flags.items()}
    for path, flag in new.items():
        if path not in known:
            raise SprueError(f"there is no attribute {path!r} to flag", nearest_or_all(str(path), known))
        kept = entity.flags.get(path, Flag.OVERRIDE)
        if kept is not flag and kept is not Flag.OVERRIDE:
            message = f"{path!r} is flagged {kept} already, and flags persist"
            raise SprueError(message, "leave it out of flags=")
    _refuse_clashes(entity, model, name, new)
    return new


def _refuse_clashes(entity: EntityData, model: ModelType, name: str, new_flags: dict[str, Flag]) -> None:
    faults = []
    for path in (path for path in model.variables if path in entity.values):
        share, kept, holders = model.variables[path], entity.values[path], entity.holders(path)
        source = share.source or model.source
        if path not in entity.flags and path not in new_flags:
            hint = f'pass flags={{"{path}": "Sum"}}, or "Average" or "Override"'
            faults.append(fault("flag-needed", source, needs_flag(path, [holders[0].name, name]), hint))
        elif (holders or path in entity.own) and not alike(share.type, kept.type):
            faults.append(fault("type-mismatch", source, mismatch(path, share.type, kept)))
    if faults:
        raise ContentError(msgspec.structs.replace(found, severity="error") for found in faults)
