"""What a tab shows, and its form as the query string of the page's address."""

import re
from typing import Annotated, Any, Literal, get_args
from urllib.parse import parse_qsl, urlencode

import msgspec
from msgspec import Meta

from sprue.core.errors import UsageError
from sprue.core.layers import layer_index, layer_value
from sprue.core.settings import Settings
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.registry import Registry
from sprue.model.links import HEAVIEST_MORPH
from sprue.workbench.mix import Mix

Kind = Literal["model", "type", "object"]
"""What can be opened: a description or a mesh file ("model"), a Lua Model ("type"), or an Object."""

Gait = Literal["stand", "walk", "run"]
Overlay = Literal["skeleton", "names", "bounds", "frame", "cuts", "collision", "particles"]
Degrees = Annotated[float, Meta(ge=-1e6, le=1e6)]
Seconds = Annotated[float, Meta(ge=0, le=1e9)]
Speed = Annotated[float, Meta(gt=0, le=100)]
Seed = Annotated[int, Meta(ge=0, le=2**53)]
Weight = Annotated[float, Meta(ge=-HEAVIEST_MORPH, le=HEAVIEST_MORPH)]

_MAPPINGS = {"layers": "layer.", "morphs": "morph.", "values": "set."} | {
    field: f"{field}." for field in ("blend", "mask", "aim", "reach", "pole")
}
"""The prefix of each field whose entries are parameters of their own, as in `layer.3=2`."""
_LISTS = ("overlays", "blend", "at", "aim", "reach", "pole")
"""The fields whose values have commas between their items."""


class ViewState(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """All that is needed to show the same picture again, except the camera."""

    kind: Kind | None = None
    name: str = ""
    layers: dict[int, int] = {}
    morphs: dict[str, Weight] = {}
    """The weights that sliders hold, by the name of the morph target."""
    anim: str | None = None
    """The pair that plays, as `State:Action`."""
    clip: str | None = None
    part: str | None = None
    """The part of an Entity that plays `anim` or `clip`."""
    time: Seconds | None = None
    """The time at which the animation is paused, or `None` while it plays."""
    speed: Speed = 1.0
    look: Degrees | None = None
    move: Degrees | None = None
    gait: Gait = "stand"
    seed: Seed = 0
    values: dict[str, str] = {}
    """The attributes that are being tried, as typed."""
    overlays: tuple[Overlay, ...] = ()
    source: str | None = None
    """The file of clips whose figure stands beside the model."""
    mix: Mix = Mix()
    """In the address, its fields stand among the others."""

    def but(self, **changes: Any) -> "ViewState":
        """Return a copy with some fields changed."""
        return msgspec.structs.replace(self, **changes)

    def declaration(self, registry: Registry) -> ModelType | ObjectType | None:
        """Return the Lua Model or Object that is open, if there is one and it is still declared."""
        return (registry.models if self.kind == "type" else registry.objects).get(self.name)

    @property
    def query(self) -> str:
        """The state as a query string, such as `model=hero.fo3d&layer.3=2&anim=Unarmed:Walk`."""
        fields = msgspec.to_builtins(self)
        pairs = [(fields.pop("kind"), fields.pop("name", ""))] if self.kind else []
        mix = fields.pop("mix", {})
        for field, value in (fields | mix).items():
            if field in _MAPPINGS:
                pairs += [(f"{_MAPPINGS[field]}{key}", _spelt(item)) for key, item in value.items()]
            elif value != getattr(Mix(), field, None):
                pairs.append((field, _spelt(value)))
        return urlencode(pairs, safe=":/,", errors="surrogateescape")

    @classmethod
    def from_query(cls, query: str, settings: Settings) -> "ViewState":
        """Read a query string, in which layers and their values may go by name, or raise a `SprueError`."""
        fields: dict[str, Any] = {}
        for key, text in parse_qsl(query, keep_blank_values=True, errors="surrogateescape"):
            mapping = next((field for field, prefix in _MAPPINGS.items() if key.startswith(prefix)), None)
            value = text.split(",") if (mapping or key) in _LISTS else text
            if mapping == "layers":
                name = key.removeprefix(_MAPPINGS[mapping])
                layer = int(name) if re.fullmatch(r"-?[0-9]{1,20}", name) else layer_index(settings, name)
                fields.setdefault(mapping, {})[layer] = layer_value(settings, layer, text)
            elif mapping:
                fields.setdefault(mapping, {})[key.removeprefix(_MAPPINGS[mapping])] = value
            elif key in get_args(Kind):
                fields |= {"kind": key, "name": text}
            else:
                fields[key] = value
        mix = {field: fields.pop(field) for field in Mix.__struct_fields__ if field in fields}
        try:
            return msgspec.convert({"mix": mix} | fields, cls, strict=False, str_keys=True)
        except msgspec.ValidationError as error:
            hint = "an address is written as ?model=hero.fo3d&layer.3=2&anim=Unarmed:Walk"
            raise UsageError(f"the page's address cannot be read: {error}", hint) from error


def _spelt(value: object) -> str:
    if isinstance(value, tuple | list):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
