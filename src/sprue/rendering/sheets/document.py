"""A sheet's JSON, in the shape that Phaser and PixiJS both read. What is Sprue's own is in `meta.sprue`."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import UNSET, UnsetType, field

from sprue.core.damage import MalformedError, damage_in, refuse_newer
from sprue.core.text import decode
from sprue.rendering.sheets.atlas import Atlas, Cel, mean_depth

VERSION = 1

_Pixels = Annotated[int, msgspec.Meta(ge=-(2**20), le=2**20)]


class Size(msgspec.Struct, frozen=True):
    w: _Pixels
    h: _Pixels


class Region(msgspec.Struct, frozen=True):
    x: _Pixels
    y: _Pixels
    w: _Pixels
    h: _Pixels


class Point(msgspec.Struct, frozen=True):
    x: float
    y: float


class Socket(msgspec.Struct, frozen=True):
    """Where a joint shows."""

    x: float
    y: float
    """Pixels from the top left of the untrimmed frame."""
    angle: float
    """Degrees clockwise, from straight up to the joint's +Y."""
    depth: float
    """Pixels behind the model's origin."""


class Travel(msgspec.Struct, frozen=True):
    """How far an animation would have moved the model, in its units: to its left, up and ahead."""

    x: float
    y: float
    z: float
    turn: float
    """Degrees anticlockwise, seen from above."""


class Marks(NamedTuple):
    """What a frame records besides its pixels: the last fields of `Frame`."""

    sockets: dict[str, Socket] | None = None
    events: list[str] | None = None
    travel: Point | None = None


class Frame(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """One picture of one direction."""

    frame: Region
    """Where the frame lies in the sheet."""
    rotated: bool
    trimmed: bool
    sprite_source_size: Region
    """Where the trimmed pixels lie in the untrimmed frame."""
    source_size: Size
    duration: float
    """How long the frame shows, in milliseconds."""
    anchor: Point
    """The model's origin, as a fraction of `source_size`. PixiJS reads this; Phaser also reads `pivot`."""
    pivot: Point
    depth: float | None = None
    """In a part's sheet, the mean depth of its pixels."""
    sockets: dict[str, Socket] | None = None
    events: list[str] | None = None
    travel: Point | None = None
    """In a sheet that is drawn in place, the pixels by which the pivot moves until the next frame."""


class Tag(msgspec.Struct, frozen=True):
    """The frames of one direction, both ends included."""

    name: str
    first: int = field(name="from")
    last: int = field(name="to")
    direction: Literal["forward"]


class About(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    """What a sheet shows. A field that is `UNSET` is not written."""

    version: int = VERSION
    model: str
    layers: dict[int, int]
    animation: str
    loop: bool
    directions: tuple[float, ...]
    """The direction of each tag: degrees clockwise on the ground, from straight away from the viewer."""
    camera_angle: float
    pixels_per_unit: float
    origin: tuple[_Pixels, _Pixels]
    """The pivot, in whole pixels from the top left of an untrimmed frame."""
    part: str | None = None
    parts: tuple[str, ...] = ()
    """The JSON files of all the parts that make the whole, this one included."""
    depth_image: str | None = None
    recipe: str = ""
    """A digest of all that the sheet was made from."""
    images: dict[str, str] = field(default_factory=dict)
    """The digest of each of the sheet's image files."""
    normal_image: str | UnsetType = UNSET
    shadow_sheet: str | UnsetType = UNSET
    """The JSON file of the shadow, if that has a sheet of its own."""
    pages: tuple[str, ...] | UnsetType = UNSET
    """If the frames need several images, the JSON file of each in order, this one included."""
    palette: tuple[str, ...] | UnsetType = UNSET
    """The colours of pixel art, as `#rrggbb`."""
    travel: Travel | UnsetType = UNSET


class Meta(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    app: str = "sprue"
    image: str
    format: str = "RGBA8888"
    size: Size
    scale: str = "1"
    frame_tags: list[Tag]
    sprue: About


class Document(msgspec.Struct, frozen=True):
    """A sheet's whole JSON file."""

    frames: dict[str, Frame]
    animations: dict[str, list[str]]
    meta: Meta

    def encode(self) -> bytes:
        """Return the file as compact UTF-8."""
        return msgspec.json.encode(self) + b"\n"

    @classmethod
    def decode(cls, data: bytes, name: str) -> "Document":
        """Read and check a sheet's JSON. A newer version is refused before anything else is looked at."""
        text = decode(data, name).text
        with damage_in(name, "make the sheet again"):
            refuse_newer(msgspec.json.decode(text, type=_Stamp).meta.sprue.version, VERSION, name)
            document = msgspec.json.decode(text, type=cls)
            runs = document.animations.values()
            if not runs or not all(keys and document.frames.keys() >= set(keys) for keys in runs):
                raise MalformedError("an animation lacks its frames")
            if any(frame.duration <= 0 for frame in document.frames.values()):
                raise MalformedError("a frame has no duration")
        return document


class _Version(msgspec.Struct):
    version: int


class _StampedMeta(msgspec.Struct):
    sprue: _Version


class _Stamp(msgspec.Struct):
    meta: _StampedMeta


class Reel(NamedTuple):
    """All the frames of a sheet, direction after direction."""

    cels: Sequence[Cel]
    """The trimmed frames, each placed relative to the model's origin."""
    marks: Sequence[Marks]
    size: Size
    """The size of an untrimmed frame."""
    seconds: float
    """How long each frame shows."""
    tag: str
    """Direction 2 is named `{tag}_2`."""


def describe(reel: Reel, page: range, atlas: Atlas, image: str, about: About) -> Document:
    """Build the JSON for the frames of a reel that lie on one page. They keep their numbers in the reel."""
    (left, up), size, duration = about.origin, reel.size, round(1000 * reel.seconds, 4)
    frames, pivot = {}, Point(left / size.w, up / size.h)
    for index, (x, y) in zip(page, atlas.places, strict=True):
        cel = reel.cels[index]
        h, w, _ = cel.color.shape
        place, trim = Region(x, y, w, h), Region(cel.x + left, cel.y + up, w, h)
        depth = None if cel.depth is None else mean_depth(cel.depth)
        frames[str(index)] = Frame(
            place, False, True, trim, size, duration, pivot, pivot, depth, *reel.marks[index]
        )
    count = len(reel.cels) // len(about.directions)
    tags = [
        Tag(f"{reel.tag}_{n}", max(n * count, page[0]), min((n + 1) * count - 1, page[-1]), "forward")
        for n in range(page[0] // count, page[-1] // count + 1)
    ]
    animations = {run.name: [str(index) for index in range(run.first, run.last + 1)] for run in tags}
    meta = Meta(image=image, size=Size(atlas.width, atlas.height), frame_tags=tags, sprue=about)
    return Document(frames, animations, meta)
