"""An asset container: the numbered entries of one game asset, such as its model, textures and animations."""

import contextlib
import struct
from typing import NamedTuple

from sprue.core.damage import MalformedError, damage_in
from sprue.core.errors import SprueError
from sprue.core.wording import counted
from sprue.formats.nnl.archives import archive_kind, is_dig
from sprue.formats.nnl.table import Span, read_table
from sprue.formats.nnl.visibility import AnimationContainer, is_of_type, parse

SKELETAL_ENTRY, VISIBILITY_ENTRY = 2, 9

_MODEL, _TEXTURES, _SKELETAL = b"\x01\x00\x81\x16", b"\x01\x00\x88\x88", b"\x01\x00\x00\x86"
_SOUND, _LAYOUT = b"PPHD", b"\x01\x80\x00\x00"
_SIGNATURES = {
    _MODEL: "model",
    _TEXTURES: "textures",
    _SKELETAL: "skeletal animations",
    _SOUND: "sound header",
    _LAYOUT: "UI layout",
}
_SKELETAL_HEADER = struct.Struct("<4sH6xI12x")
"""The signature, the number of animations, and the offset of their u16 durations."""
_RESTORE = "copy or extract it again"


class Category(NamedTuple):
    """What an asset is, and the role of each of its entries."""

    name: str
    roles: tuple[str, ...]


ASSET_3D = Category(
    "a 3D asset",
    (
        "model",
        "textures",
        "skeletal animations",
        "actions",
        "collision boxes",
        "splines",
        "effect textures",
        "collision",
        "shadow collision",
        "visibility animations",
    ),
)
_OTHER_CATEGORIES = {
    _SOUND: Category("a sound bank", ("sound header", "sound samples")),
    _TEXTURES: Category("a bitmap font", ("textures", "glyph widths", "text")),
    _LAYOUT: Category("a set of UI layouts", ()),
}
"""The assets that have no visibility animations, by the signature of their entry 0."""


class AssetContainer(NamedTuple):
    """The bytes of an asset container whose table is sound. Messages call it `name`."""

    data: bytes
    name: str
    spans: dict[int, Span]
    """The entries that are present, by number."""

    def entry(self, index: int) -> bytes:
        """Return the bytes of an entry. An absent one has none."""
        span = self.spans.get(index, Span())
        return self.data[span.offset : span.end]

    @property
    def category(self) -> Category:
        """What the asset is. It is taken for a 3D asset unless its entries show otherwise."""
        other = _OTHER_CATEGORIES.get(self.entry(0)[:4])
        return other if other and not is_of_type(self.entry(VISIBILITY_ENTRY)) else ASSET_3D

    def roles(self) -> dict[int, str]:
        """Return what each entry holds: by its bytes if they tell, or else by its number."""
        usual = dict(enumerate(self.category.roles))
        return {index: _kind(self.entry(index)) or usual.get(index, "unknown") for index in self.spans}

    def why_no_visibility(self) -> str:
        """Say why the container has no visibility animations, or return "" if it should have them."""
        if self.category is not ASSET_3D:
            return f"it is {self.category.name}"
        if VISIBILITY_ENTRY not in self.spans:
            return f"it has no entry {VISIBILITY_ENTRY}"
        if not (content := self.entry(VISIBILITY_ENTRY)):
            return f"{self._visibility_place} is empty"
        if not is_of_type(content) and (kind := _kind(content) or archive_kind(content)):
            return f"{self._visibility_place} holds another kind of data ({kind})"
        return ""

    def visibility(self) -> AnimationContainer:
        """Return the visibility animations. If they are missing or damaged, raise a `SprueError`."""
        content = self.entry(VISIBILITY_ENTRY)
        if reason := self.why_no_visibility():
            has_room = self.category is ASSET_3D and not content
            hint = "`sprue vis encode --into` adds them" if has_room else ""
            raise SprueError(f"{self.name} has no visibility animations: {reason}", hint)
        try:
            return parse(content, self.name, self.spans[VISIBILITY_ENTRY].offset)
        except MalformedError as error:
            fault = f"{self._visibility_place} is damaged, or holds no visibility animations"
            raise SprueError(f"{self.name}: {fault}: {error.message}", _RESTORE) from None

    def durations(self) -> tuple[int, ...] | None:
        """Return each skeletal animation's duration in ticks, or `None` if there are none to be read."""
        content = self.entry(SKELETAL_ENTRY)
        with contextlib.suppress(struct.error):
            signature, count, offset = _SKELETAL_HEADER.unpack_from(content)
            if signature == _SKELETAL and offset >= _SKELETAL_HEADER.size:
                return struct.unpack_from(f"<{count}H", content, offset)
        return None

    def mismatches(self, container: AnimationContainer) -> list[str]:
        """Say how visibility animations fail to fit the asset's skeletal ones, in number or in time."""
        if (durations := self.durations()) is None:
            return []
        found, animations = [], container.animations
        if len(animations) != len(durations):
            skeletal = f"entry {SKELETAL_ENTRY} has {counted(len(durations), 'skeletal animation')}"
            found.append(
                f"{skeletal} for {counted(len(animations), 'visibility animation')}, not one for each"
            )
        for index, (animation, duration) in enumerate(zip(animations, durations, strict=False)):
            ticks = [key.time_tick for key in (*animation.left_channel, *animation.right_channel)]
            if ticks and max(ticks) >= duration:
                late = f"animation {index} has a key at tick {max(ticks)}"
                found.append(f"{late}, but its skeletal animation ends at tick {duration - 1}")
        return found

    @property
    def _visibility_place(self) -> str:
        return f"entry {VISIBILITY_ENTRY}, at byte {self.spans[VISIBILITY_ENTRY].offset},"


def is_asset(data: bytes) -> bool:
    """Return whether these bytes are a sound asset container, whatever its entries hold."""
    if not isinstance(data, bytes | bytearray | memoryview):
        return False
    try:
        read_table(data)
    except MalformedError:
        return False
    return not is_dig(data)  # the table of a small one can pass for that of an asset container


def read_container(data: bytes, name: str) -> AssetContainer:
    """Return the asset container in a file's bytes, or raise a `SprueError` that calls the file `name`."""
    if not is_asset(data) and (kind := archive_kind(data)):
        raise SprueError(f"{name} is {kind}, not one asset container", "extract the asset from it with NNL")
    with damage_in(f"the asset container {name}", _RESTORE):
        spans = read_table(data)
    return AssetContainer(bytes(data), name, {index: span for index, span in enumerate(spans) if span.offset})


def _kind(content: bytes) -> str:
    """Return what an entry's own bytes show it to be, or ""."""
    return _SIGNATURES.get(content[:4]) or (
        "asset container" if any(content[:4]) and is_asset(content) else ""
    )
