"""The preview as the viewport takes it: a scene when its make-up changes, and a frame for each pose."""

from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from sprue.core.arrays import Ints, Pixels
from sprue.core.errors import SprueError
from sprue.library import Library
from sprue.runtime.batch import Batch
from sprue.workbench.preview import Member, Preview

_WHITE = 0
_LONGEST_SIDE = 4096
"""What every WebGL driver can take."""
_SPARE_TEXTURES = 24
"""So many that are not in use stay in the page, for the outfit that comes back."""


class Textures:
    """Numbers the textures that the page holds, so that each crosses once."""

    def __init__(self) -> None:
        self.failures: dict[str, SprueError] = {}
        """Those in use that cannot be read. Each shows as it last did, or white."""
        self._held: dict[str, tuple[int, Pixels]] = {}
        self._numbers = count(_WHITE + 1)

    def number(self, key: str | None) -> int:
        return self._held[key][0] if key in self._held else _WHITE

    def update(self, library: Library, keys: list[str]) -> list[dict[str, Any]]:
        """Returns those that the page lacks."""
        new, self.failures = [], {}
        for key in keys:
            try:
                pixels = library.texture(key)
            except SprueError as error:
                self.failures[key] = error
                continue
            held = self._held.pop(key, None)
            if held is None or held[1] is not pixels:
                held = next(self._numbers), pixels
                new.append({"number": held[0], **_image(pixels)})
            self._held[key] = held
        for key in [key for key in self._held if key not in keys][:-_SPARE_TEXTURES]:
            del self._held[key]
        return new

    @property
    def kept(self) -> list[int]:
        return [number for number, _ in self._held.values()]


class _Drawn(NamedTuple):
    first_member: int
    batch: Batch
    triangles: Ints


class SceneEncoder:
    """Remembers what the page has, and sends only what it lacks."""

    def __init__(self) -> None:
        self.textures = Textures()
        self._make_up: object = None

    def encode(self, preview: Preview | None) -> dict[str, Any]:
        """The `frame` of a message, and its `scene` if that is new."""
        drawn = list(_drawn(preview)) if preview else []
        members = list(preview.members()) if preview else []
        make_up = (
            [member.attachment for member in members],
            [(batch.geometry, triangles.tobytes()) for _, batch, triangles in drawn],
        )
        message = {"frame": _frame(preview, drawn, members)}
        if make_up != self._make_up:
            message["scene"] = self._scene(preview, drawn, members)
            self._make_up = make_up
        return message

    def _scene(self, preview: Preview | None, drawn: list[_Drawn], members: list[Member]) -> dict[str, Any]:
        keys = dict.fromkeys(span.material.texture for _, batch, _ in drawn for span in batch.ranges)
        return {
            "subject": preview and "/".join(map(str, preview.subject)),
            "textures": self.textures.update(preview.library, list(filter(None, keys))) if preview else [],
            "kept": self.textures.kept,
            "batches": [self._batch(*entry) for entry in drawn],
            "joints": list(_joints(members)),
        }

    def _batch(self, first_member: int, batch: Batch, triangles: Ints) -> dict[str, Any]:
        ranges = [
            {
                "part": first_member + span.part,
                "triangles": span.faces.stop - span.faces.start,
                "texture": self.textures.number(span.material.texture),
                "alpha": span.material.alpha,
                "cutoff": span.material.alpha_cutoff,
                "cull": batch.cull,
            }
            for span in batch.ranges
        ]
        return {"uvs": batch.uvs, "colors": batch.colors, "triangles": triangles, "ranges": ranges}


def _drawn(preview: Preview) -> Iterator[_Drawn]:
    first = 0
    for instance in preview.top.walk():
        yield from (_Drawn(first, batch, batch.triangles) for batch in instance.batches)
        first += len(instance.parts)


def _frame(preview: Preview | None, drawn: list[_Drawn], members: list[Member]) -> dict[str, Any]:
    time, duration, clip = (
        (preview.time, preview.lead.duration, preview.lead.clip) if preview else (0, 0, None)
    )
    return {
        "clock": {"time": time, "duration": duration, "clip": clip},
        "poses": [{"positions": batch.positions, "normals": batch.normals} for _, batch, _ in drawn],
        "joints": np.concatenate(
            [np.zeros((0, 3)), *(member.attachment.matrices[:, :3, 3] for member in members)]
        ),
    }


def _joints(members: list[Member]) -> Iterator[dict[str, Any]]:
    """A joint that a part shares with its wearer goes without a name, so that it is drawn once."""
    first = 0
    for number, (attachment, part, wearer, holder) in enumerate(members):
        shares = wearer is not None and part.link and not part.link.bone
        shared = members[wearer].attachment.model.rig.index if wearer is not None and shares else {}
        for name, parent in zip(attachment.joint_names, attachment.model.rig.parents.tolist(), strict=True):
            yield {
                "name": "" if name in shared else name,
                "parent": first + parent if parent > 0 else -1,
                "part": number,
                "holder": holder,
            }
        first += len(attachment.joint_names)


def _image(pixels: Pixels) -> dict[str, Any]:
    if (factor := -(-max(pixels.shape) // _LONGEST_SIDE)) > 1:
        pixels = np.asarray(Image.fromarray(pixels).reduce(factor))
    return {"width": pixels.shape[1], "height": pixels.shape[0], "pixels": pixels}
