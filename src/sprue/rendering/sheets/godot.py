"""Sheets as one Godot 4 `SpriteFrames` resource."""

import json
from collections.abc import Sequence

from sprue.rendering.sheets.document import Document


def sprite_frames(sheets: Sequence[Document]) -> bytes:
    """Return the text of a `.tres` file that lies beside the sheets' images.

    Godot has no pivot, so margins bring every frame to one size with the origin in one place, and the
    resource's `offset` metadata is what a centred sprite needs to stand on that origin.
    """
    reaches = [_reach(sheet) for sheet in sheets]
    left, top, right, bottom = (max(side) for side in zip(*reaches, strict=True))
    images, animations = [], []
    textures: list[str] = []
    for number, (sheet, reach) in enumerate(zip(sheets, reaches, strict=True), 1):
        images.append(f'[ext_resource type="Texture2D" path={_quoted(sheet.meta.image)} id="{number}"]')
        for name, keys in sheet.animations.items():
            frames = []
            for frame in (sheet.frames[key] for key in keys):
                place, trim, identity = frame.frame, frame.sprite_source_size, f"frame_{len(textures)}"
                margin = trim.x + left - reach[0], trim.y + top - reach[1]
                textures.append(
                    f'[sub_resource type="AtlasTexture" id="{identity}"]\n'
                    f'atlas = ExtResource("{number}")\n'
                    f"region = Rect2{place.x, place.y, place.w, place.h}\n"
                    f"margin = Rect2{*margin, left + right - place.w, top + bottom - place.h}"
                )
                frames.append(f'{{"duration": 1.0, "texture": SubResource("{identity}")}}')
            fields = (
                f'"frames": [{", ".join(frames)}]',
                f'"loop": {json.dumps(sheet.meta.sprue.loop)}',
                f'"name": &{_quoted(name)}',
                f'"speed": {1000 / sheet.frames[keys[0]].duration:.4f}',
            )
            animations.append("{\n" + ",\n".join(fields) + "\n}")
    head = f'[gd_resource type="SpriteFrames" load_steps={len(images) + len(textures) + 1} format=3]'
    resource = (
        f"[resource]\nanimations = [{', '.join(animations)}]\n"
        f"metadata/offset = Vector2({(right - left) / 2:g}, {(bottom - top) / 2:g})\n"
    )
    return "\n\n".join([head, "\n".join(images), *textures, resource]).encode()


def _reach(sheet: Document) -> tuple[int, int, int, int]:
    """Return how far an untrimmed frame extends from the origin: left, up, right and down."""
    (x, y), size = sheet.meta.sprue.origin, next(iter(sheet.frames.values())).source_size
    return x, y, size.w - x, size.h - y


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
