"""Sheets as one Godot 4 `SpriteFrames` resource."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sprue.rendering.sheets.document import About, Document, Frame

_NEAREST = 1
"""`CanvasItem.TEXTURE_FILTER_NEAREST`."""


class _Animation(NamedTuple):
    about: About
    frames: list[Frame]
    textures: list[str]


def sprite_frames(sheets: Sequence[Document]) -> bytes:
    """Return the text of a `.tres` file that lies beside the sheets' images. Pages must be in order.

    Godot has no pivot, so margins bring every frame to one size with the origin in one place, and the
    resource's `offset` metadata is what a centred sprite needs to stand on that origin.
    """
    reaches = [_reach(sheet) for sheet in sheets]
    left, top, right, bottom = (max(side) for side in zip(*reaches, strict=True))
    images, canvases, textures = list[str](), list[str](), list[str]()
    animations: dict[str, _Animation] = {}
    for number, (sheet, reach) in enumerate(zip(sheets, reaches, strict=True), 1):
        atlas = _atlas(sheet, number, images, canvases)
        for name, keys in sheet.animations.items():
            animation = animations.setdefault(name, _Animation(sheet.meta.sprue, [], []))
            for frame in map(sheet.frames.__getitem__, keys):
                place, trim, identity = frame.frame, frame.sprite_source_size, f"frame_{len(textures)}"
                textures.append(
                    f'[sub_resource type="AtlasTexture" id="{identity}"]\natlas = {atlas}\n'
                    f"region = Rect2({place.x}, {place.y}, {place.w}, {place.h})\n"
                    f"margin = Rect2({trim.x + left - reach[0]}, {trim.y + top - reach[1]}, "
                    f"{left + right - place.w}, {top + bottom - place.h})"
                )
                animation.frames.append(frame)
                animation.textures.append(f'{{"duration": 1.0, "texture": SubResource("{identity}")}}')
    steps = len(images) + len(canvases) + len(textures) + 1
    head = f'[gd_resource type="SpriteFrames" load_steps={steps} format=3]'
    resource = (
        f"[resource]\nanimations = [{', '.join(_listed(*item) for item in animations.items())}]\n"
        f"metadata/offset = Vector2({(right - left) / 2:g}, {(bottom - top) / 2:g})\n"
        + "".join(_metadata(field, spelt, animations) for field, spelt in _MARKS.items())
    )
    return "\n\n".join([head, "\n".join(images), *canvases, *textures, resource]).encode()


def _atlas(sheet: Document, number: int, images: list[str], canvases: list[str]) -> str:
    """Declare a sheet's images, and return its texture: a `CanvasTexture`, for normals or for pixel art."""
    about, image = sheet.meta.sprue, f'ExtResource("{number}")'
    images.append(f'[ext_resource type="Texture2D" path={_quoted(sheet.meta.image)} id="{number}"]')
    lines = [f"texture_filter = {_NEAREST}"] if about.palette else []
    if about.normal_image:
        images.append(
            f'[ext_resource type="Texture2D" path={_quoted(about.normal_image)} id="{number}_normal"]'
        )
        lines.insert(0, f'normal_texture = ExtResource("{number}_normal")')
    if not lines:
        return image
    head = f'[sub_resource type="CanvasTexture" id="sheet_{number}"]\ndiffuse_texture = {image}'
    canvases.append("\n".join([head, *lines]))
    return f'SubResource("sheet_{number}")'


def _listed(name: str, animation: _Animation) -> str:
    fields = (
        f'"frames": [{", ".join(animation.textures)}]',
        f'"loop": {json.dumps(animation.about.loop)}',
        f'"name": &{_quoted(name)}',
        f'"speed": {1000 / animation.frames[0].duration:.4f}',
    )
    return "{\n" + ",\n".join(fields) + "\n}"


def _metadata(field: str, spelt: Callable[[Frame, About], str], animations: dict[str, _Animation]) -> str:
    """Return a dictionary with an array for each animation whose frames have a field, or "" if none has."""
    rows = [
        f"{_quoted(name)}: [{', '.join(spelt(frame, about) for frame in frames)}]"
        for name, (about, frames, _) in animations.items()
        if getattr(frames[0], field) is not None
    ]
    return f"metadata/{field} = {{\n" + ",\n".join(rows) + "\n}\n" if rows else ""


def _sockets(frame: Frame, about: About) -> str:
    """Spell a frame's sockets with positions from the origin, which are those of a sprite's children."""
    sockets = (
        f'{_quoted(name)}: {{"angle": {at.angle}, "depth": {at.depth}, '
        f'"position": Vector2({at.x - about.origin[0]:.2f}, {at.y - about.origin[1]:.2f})}}'
        for name, at in (frame.sockets or {}).items()
    )
    return f"{{{', '.join(sockets)}}}"


_MARKS: dict[str, Callable[[Frame, About], str]] = {
    "events": lambda frame, _: f"[{', '.join(map(_quoted, frame.events or ()))}]",
    "sockets": _sockets,
    "travel": lambda frame, _: (
        f"Vector2({frame.travel.x}, {frame.travel.y})" if frame.travel else "Vector2(0, 0)"
    ),
}


def _reach(sheet: Document) -> tuple[int, int, int, int]:
    """Return how far an untrimmed frame extends from the origin: left, up, right and down."""
    (x, y), size = sheet.meta.sprue.origin, next(iter(sheet.frames.values())).source_size
    return x, y, size.w - x, size.h - y


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
