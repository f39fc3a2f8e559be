"""What `sprue.render` returns."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

from sprue.core import arguments
from sprue.core.arrays import Pixels
from sprue.core.errors import UsageError
from sprue.core.files import write_file
from sprue.core.wording import counted
from sprue.rendering.encoding import ENCODERS


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """A still picture, or the frames of a loop. A notebook shows it."""

    frames: tuple[Pixels, ...]
    """Each is (height, width, 4) uint8 RGBA. Alpha is not premultiplied."""
    seconds: float
    """How long the loop takes; 0 for a still."""
    triangle_count: int
    """How many triangles show in the first frame."""
    warnings: tuple[str, ...] = ()
    textures: frozenset[Path] = frozenset()
    """The files that its textures came from, which `save` will not replace."""

    def __repr__(self) -> str:
        return f"<Picture {self}>"

    def __str__(self) -> str:
        height, width, _ = self.pixels.shape
        loop = f", {len(self.frames)} frames in {self.seconds:.3g} s" if len(self.frames) > 1 else ""
        return f"{width} × {height}, {counted(self.triangle_count, 'triangle')}{loop}"

    @property
    def pixels(self) -> Pixels:
        """(height, width, 4) uint8 RGBA: the first frame."""
        return self.frames[0]

    def encode(self, suffix: str = ".png") -> bytes:
        """Return the bytes of a ".png", ".gif" or ".webp" file. A PNG of a loop raises a `SprueError`."""
        if arguments.one_of(suffix, "suffix", ENCODERS) == ".png" and len(self.frames) > 1:
            raise UsageError(f"a PNG cannot hold {len(self.frames)} frames", "choose .gif or .webp")
        return ENCODERS[suffix](self.frames, self.seconds)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture in the format that `path` ends in: .png, .gif or .webp.

        Raises a `SprueError`, and writes nothing, for any other ending or for one of the subject's textures.
        """
        file = arguments.output_file(path, "path", ENCODERS)
        for texture in self.textures:  # crate.png is a likely name for the picture of crate.obj too
            with contextlib.suppress(OSError, ValueError):  # one of the two is no file
                if file.samefile(texture):
                    raise UsageError(
                        f"`path` cannot be {file}, a texture of the subject", "choose another name"
                    )
        write_file(file, self.encode(file.suffix.lower()))

    def _repr_png_(self) -> bytes:
        return ENCODERS[".png"](self.frames, self.seconds)
