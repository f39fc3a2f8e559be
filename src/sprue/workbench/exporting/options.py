"""What the export dialog asks for.

Each field has the name and the default of an argument of `sprue.export`, `sprue.sprites` or `sprue.render`.
Those calls check the values, so that the dialog refuses what the commands refuse, in the same words.
"""

from typing import Any, Literal

import msgspec

from sprue.rendering.framing import FACING, PITCH

Number = int | float


class _Options(msgspec.Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    def given(self) -> dict[str, Any]:
        """Return the fields that differ from their defaults, by name."""
        values = ((field, getattr(self, field.name)) for field in msgspec.structs.fields(self))
        return {field.name: value for field, value in values if value != field.default}


class MeshOptions(_Options, frozen=True, tag="mesh"):
    """A GLB or an FBX file for each level of detail. Without `anim` or `clip`, it has every animation."""

    suffix: Literal[".glb", ".fbx"] = ".glb"
    anim: str | None = None
    clip: str | None = None
    atlas: Number | None = None
    lod: tuple[Number, ...] = ()
    max_texture: Number | None = None
    in_place: bool = False
    all_layers: bool = False
    target: str | None = None
    loops: tuple[str, ...] = ()


class SpriteOptions(_Options, frozen=True, tag="sprites"):
    """Sprite sheets. Without `anims` or `clips`, every animation is drawn."""

    anims: tuple[str, ...] = ()
    clips: tuple[str, ...] = ()
    once: tuple[str, ...] = ()
    directions: Number = 8
    first_direction: Number | None = None
    fps: Number = 12
    camera_angle: Number | None = None
    scale: Number | None = None
    shadow: bool = False
    shadow_sheet: bool = False
    split: bool = False
    pixel_art: bool = False
    palette: str | None = None
    """A resource path."""
    outline: str | None = None
    normals: bool = False
    unlit: bool = False
    sockets: tuple[str, ...] = ()
    in_place: bool = False
    max_size: Number = 8192


class LoopOptions(_Options, frozen=True, tag="loop"):
    """A GIF or a WebP loop. Without `anim` or `clip`, it plays the default animation."""

    suffix: Literal[".gif", ".webp"] = ".gif"
    anim: str | None = None
    clip: str | None = None
    size: Number = 512
    facing: Number = FACING
    pitch: Number = PITCH
    fps: Number = 25
    background: str | None = None
    shadow: bool = True


Options = MeshOptions | SpriteOptions | LoopOptions
