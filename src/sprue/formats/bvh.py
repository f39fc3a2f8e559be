"""Reads Biovision BVH: a skeleton and one clip of motion capture, with no faces."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sprue.assets import Asset, Channel, ChannelPath, Clip, Skeleton
from sprue.assets.checks import all_finite
from sprue.assets.quaternions import about, product
from sprue.assets.transforms import IDENTITY_TRS, TRANSLATION, continuous
from sprue.core import limits
from sprue.core.arrays import Doubles
from sprue.core.damage import MalformedError
from sprue.core.text import ODD_SPACE, decode
from sprue.core.tree import stem
from sprue.formats.reading import Reading
from sprue.formats.text import parse_numbers, refuse_nul, without_padding

_MOTION = re.compile(r"(?i)\bMOTION\s+Frames\s*:\s*(\S+)\s+Frame\s+Time\s*:\s*(\S+)")
_WORD = re.compile(r"(?i)(ROOT|JOINT|End\s+Site)\b[^\S\r\n]*+([^\r\n{]*+)|[{}]|[^\s{}]+")
_CHANNEL = re.compile(r"(?i)([xyz])(position|rotation|scale)")
_PATHS = {"position": ChannelPath.TRANSLATION, "rotation": ChannelPath.ROTATION, "scale": ChannelPath.SCALE}


class _Column(NamedTuple):
    """What one number of every frame sets."""

    joint: int
    path: ChannelPath
    axis: int


def read_bvh(data: bytes, reading: Reading) -> Asset:
    """Read the asset in a BVH file. Its clip takes the file's name, and an `End Site` becomes `Name_end`."""
    text = ODD_SPACE.sub(" ", without_padding(decode(data, reading.path).text))
    refuse_nul(text, "BVH")
    motion = _MOTION.search(text)
    skeleton, columns = _Hierarchy(text[: motion.start()] if motion else text, reading).read()
    if motion is None:
        raise MalformedError("it has no MOTION with Frames: and Frame Time:", "export it again")
    count, step = parse_numbers(motion.groups())
    frames = _frames(text[motion.end() :], len(columns), count, reading)
    if not len(frames):
        return Asset(skeleton, (), notes=reading.notes)
    if not 0 < step < 1e9 and len(frames) > 1:
        raise MalformedError(f"its Frame Time is {motion[2]}", "write the seconds from one frame to the next")
    times = np.arange(len(frames)) * (step if len(frames) > 1 else 0.0)
    name = stem(reading.path)
    clip = Clip.from_channels(name, float(times[-1]), _channels(skeleton, columns, times, frames))
    return Asset(skeleton, (), {name: clip}, notes=reading.notes)


class _Hierarchy:
    """Parses the text before `MOTION`."""

    def __init__(self, text: str, reading: Reading) -> None:
        self._text, self._reading, self._words, self._at = text, reading, _WORD.finditer(text), 0
        self._names, self._parents, self._trs = [""], [-1], [np.array(IDENTITY_TRS)]
        self._columns: list[_Column] = []
        self._open = [0]

    def read(self) -> tuple[Skeleton, list[_Column]]:
        """Return the skeleton, and the meaning of each number of a frame."""
        if self._text.lstrip()[:9].upper() != "HIERARCHY":
            raise MalformedError("it does not start with HIERARCHY", "is it really a BVH file?")
        self._take(1)
        try:
            for word in self._words:
                self._at = word.start()
                self._statement(word)
            if len(self._open) > 1:
                raise MalformedError(f"the joint {self._names[self._open[-1]]!r} lacks its }}")
        except MalformedError as error:
            line = 1 + len(re.findall(r"\r\n|\r|\n", self._text[: self._at]))
            raise MalformedError(f"line {line}: {error.message}", error.hint) from None
        return Skeleton.from_trs(self._names, self._parents, self._trs), self._columns

    def _statement(self, word: re.Match[str]) -> None:
        keyword, joint = word[0].upper(), self._open[-1]
        if word[1]:
            self._joint(f"{self._names[joint]}_end" if word[1][0] in "Ee" else word[2].strip())
        elif keyword == "}" and joint:
            self._open.pop()
        elif keyword == "OFFSET" and joint:
            self._trs[joint][TRANSLATION] = parse_numbers(self._take(3))
        elif keyword == "CHANNELS" and joint:
            (count,) = self._take(1)
            if not re.fullmatch("[0-9]", count):
                raise MalformedError(f"a joint cannot have {count[:40]!r} channels", "it has from 0 to 9")
            self._columns += (_column(joint, name) for name in self._take(int(count)))
        else:
            raise MalformedError(f"{word[0][:40]!r} is out of place")

    def _joint(self, name: str) -> None:
        self._reading.spend(limits.NODES, 1)
        limits.NESTING.check(len(self._open), self._reading.path)
        if self._take(1) != ["{"]:
            raise MalformedError(f"the joint {name!r} lacks its {{")
        self._names.append(name)
        self._parents.append(self._open[-1])
        self._trs.append(np.array(IDENTITY_TRS))
        self._open.append(len(self._names) - 1)

    def _take(self, count: int) -> list[str]:
        words = [word[0] for _, word in zip(range(count), self._words, strict=False)]
        if len(words) < count:
            raise MalformedError("the hierarchy is cut short", "export it again")
        return words


def _column(joint: int, name: str) -> _Column:
    if not (match := _CHANNEL.fullmatch(name)):
        raise MalformedError(f"{name[:40]!r} is not a channel", "those are such as Xposition and Zrotation")
    return _Column(joint, _PATHS[match[2].lower()], "xyz".index(match[1].lower()))


def _frames(text: str, width: int, declared: float, reading: Reading) -> Doubles:
    """Return the (F, width) numbers of the whole frames, and note if there are not as many as declared."""
    rows = []
    for line in filter(str.strip, text.splitlines()):
        rows.append(parse_numbers(line.split()))
        reading.spend(limits.KEYS, len(rows[-1]) // 3 + 1)
    numbers = np.concatenate([[], *rows])
    if not all_finite(numbers):
        raise MalformedError("a number of its motion is not finite")
    if len(numbers) != declared * width:
        # Only if each line is one frame is it sure that no number is taken for that of another joint.
        if uneven := [number for number, row in enumerate(rows[:-1], 1) if len(row) != width]:
            message = f"frame {uneven[0]} has {len(rows[uneven[0] - 1])} numbers, for {width} channels"
            raise MalformedError(message, "export it again")
        numbers = numbers if not rows or len(rows[-1]) == width else numbers[: -len(rows[-1])]
        whole = len(numbers) // max(width, 1)
        reading.note("mesh-repaired", f"it declares {declared:g} frames, and has {whole} whole ones")
    return numbers.reshape(-1, width) if width else np.zeros((0, 0))


def _channels(
    skeleton: Skeleton, columns: list[_Column], times: Doubles, frames: Doubles
) -> Iterator[Channel]:
    """Yield the channels. A position replaces the `OFFSET`, and the first angle listed is the outermost."""
    parts: dict[tuple[int, ChannelPath], list[tuple[int, Doubles]]] = {}
    for column, numbers in zip(columns, frames.T, strict=True):
        parts.setdefault((column.joint, column.path), []).append((column.axis, numbers))
    for (joint, path), axes in parts.items():
        if path == ChannelPath.ROTATION:
            values = continuous(product(*(about(np.outer(np.radians(a), np.eye(3)[n])) for n, a in axes)))
        else:
            values = np.tile(skeleton.trs[joint, path.columns], (len(times), 1))
            for axis, numbers in axes:
                values[:, axis] = numbers
        yield Channel(joint, path, times, values)
