"""What a tab shows, and its form in the page's address."""

from typing import Annotated, Any, Literal, get_args
from urllib.parse import parse_qsl, urlencode

import msgspec
from msgspec import Meta

from sprue.core.errors import UsageError

Kind = Literal["model", "type", "object"]
"""A description or a mesh file, a Lua Model, or an Object."""

Gait = Literal["stand", "walk", "run"]
Overlay = Literal["skeleton", "names", "bounds", "frame", "cuts", "collision", "particles"]
Degrees = Annotated[float, Meta(ge=-1e6, le=1e6)]
Seconds = Annotated[float, Meta(ge=0, le=1e9)]
Speed = Annotated[float, Meta(gt=0, le=100)]
Seed = Annotated[int, Meta(ge=0, le=2**53)]

_MAPPINGS = {"layers": "layer.", "values": "set."}
"""Each entry is a parameter of its own, as in `layer.3=2`."""


class ViewState(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """All that it takes to show the same picture again, but for the camera."""

    kind: Kind | None = None
    name: str = ""
    layers: dict[int, int] = {}
    anim: str | None = None
    """`State:Action`."""
    clip: str | None = None
    part: str | None = None
    """The part of an Entity that plays it."""
    time: Seconds | None = None
    """Where it is paused; `None` while it plays."""
    speed: Speed = 1.0
    look: Degrees | None = None
    move: Degrees | None = None
    gait: Gait = "stand"
    seed: Seed = 0
    values: dict[str, str] = {}
    """The attributes that are being tried, as typed."""
    overlays: tuple[Overlay, ...] = ()

    def but(self, **changes: Any) -> "ViewState":
        """A changed copy."""
        return msgspec.structs.replace(self, **changes)

    @property
    def query(self) -> str:
        """Such as `model=hero.fo3d&layer.3=2&anim=Unarmed:Walk`."""
        fields = msgspec.to_builtins(self)
        pairs = [(fields.pop("kind"), fields.pop("name", ""))] if self.kind else []
        for field, value in fields.items():
            if field in _MAPPINGS:
                pairs += [(f"{_MAPPINGS[field]}{key}", item) for key, item in value.items()]
            else:
                pairs.append((field, ",".join(value) if field == "overlays" else value))
        return urlencode(pairs, safe=":/,")

    @classmethod
    def from_query(cls, query: str) -> "ViewState":
        """The reverse of `query`."""
        fields: dict[str, Any] = {}
        for key, text in parse_qsl(query, keep_blank_values=True):
            mapping = next((field for field, prefix in _MAPPINGS.items() if key.startswith(prefix)), None)
            if mapping:
                fields.setdefault(mapping, {})[key.removeprefix(_MAPPINGS[mapping])] = text
            elif key in get_args(Kind):
                fields |= {"kind": key, "name": text}
            else:
                fields[key] = text.split(",") if key == "overlays" else text
        try:
            return msgspec.convert(fields, cls, strict=False, str_keys=True)
        except msgspec.ValidationError as error:
            hint = "a look is written as ?model=hero.fo3d&layer.3=2&anim=Unarmed:Walk"
            raise UsageError(f"the page's address is not a look: {error}", hint) from error
