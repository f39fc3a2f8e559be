"""A description as it was written, before anything that it names is looked up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from sprue.core.diagnostics import Source
from sprue.core.tree import suffix
from sprue.fo3d.directives import Directive
from sprue.fo3d.words import CodedFinding, Word
from sprue.model import LayerOverride, Link, Pair
from sprue.model.definition import pairs_reaching

SUFFIX = ".fo3d"
NO_LAYER = -1
"""The layer of a link that nothing can select. Such a link is kept so that its faults are reported."""
LEGACY_HINT = 'for an old game\'s files, use `dialect="legacy"`, or convert them with `sprue migrate`'


class Statement(msgspec.Struct, frozen=True, gc=False):
    """A directive with its arguments."""

    directive: Directive
    keyword: Word
    arguments: tuple[Word, ...]
    values: Sequence[Any] = ()
    """The value of each argument: a number, a list or a `Word` (a path is joined). `None` if faulty."""
    link: Source | None = None
    """The `source` of the link that the statement starts or modifies, if there is one."""

    @property
    def words(self) -> tuple[Word, ...]:
        return (self.keyword, *self.arguments)

    @property
    def source(self) -> Source:
        """The place of the whole statement, from its first byte to its last."""
        return msgspec.structs.replace(self.keyword.source, end=self.words[-1].source.end)

    @property
    def written(self) -> str:
        """The statement's words as its file has them, with one space between each two."""
        return " ".join(word.written for word in self.words)


class AnimLine(NamedTuple):
    """An `Anim` statement."""

    pair: Pair
    file: Word | None
    """The clip file, whose text is its resource path. `None` stands for `ModelFile`."""
    clip: Word
    """The clip's name, without a leading `~`."""
    reversed: bool
    source: Source


class EventLine(NamedTuple):
    """An `Event` statement."""

    clip: Word
    name: str
    phase: float


class Speed(NamedTuple):
    """The first valid `AnimSpeed` of a pair."""

    value: float
    source: Source


class Alias(NamedTuple):
    """The first alias of a state or an action."""

    to: int
    source: Source


@dataclass(frozen=True, eq=False)
class Description:
    """A parsed description. Paths other than textures' are joined to their folders, but may name nothing.

    The source of a link or a cut is its keyword. `set_by` also has an attachment's path, as "Attach".
    """

    path: str
    model: Word | None
    default: Link
    links: tuple[Link, ...]
    anims: tuple[AnimLine, ...]
    """The `Anim` that counts for each pair, which is its first."""
    anim_lines: tuple[AnimLine, ...]
    """Every `Anim`, in order."""
    speeds: Mapping[Pair, Speed]
    layer_overrides: tuple[LayerOverride, ...]
    state_aliases: Mapping[int, Alias]
    action_aliases: Mapping[int, Alias]
    rotation_bone: Word | None
    fast_transition_bones: tuple[Word, ...]
    geometry_exceptions: tuple[Word, ...]
    flags: frozenset[str]
    """The names of the `Disable…` directives without arguments that the description has."""
    clips: tuple[Word, ...]
    """The path of each `Clips` line."""
    events: tuple[EventLine, ...]
    statements: tuple[Statement, ...]
    """The statements in reading order, an `Include` before what it includes. They hold every word."""
    files: frozenset[str]
    """The description's own path, and every path that it includes or tries to include."""
    faults: tuple[CodedFinding, ...]
    """The faults that show in the text alone."""
    complete: bool
    """Whether all the text could be read. If not, a missing directive is not reported."""
    size: int
    """The bytes of the text with its includes expanded, which `limits.INCLUDE_BYTES` bounds."""

    def aliased(self, pair: Pair) -> Pair:
        """Return the pair that the aliases of its state and its action lead to. Each applies once."""
        state, action = self.state_aliases.get(pair[0]), self.action_aliases.get(pair[1])
        return state.to if state else pair[0], action.to if action else pair[1]

    def playable_pairs(self) -> Iterator[Pair]:
        """Yield the pairs that reach an `Anim`: those that are declared, and their aliases."""
        states = {origin: alias.to for origin, alias in self.state_aliases.items()}
        actions = {origin: alias.to for origin, alias in self.action_aliases.items()}
        return (pair for line in self.anims for pair in pairs_reaching(line.pair, states, actions))

    def statement(self, source: Source) -> Statement:
        """Return the statement that has a word at this place."""
        return self._by_word[source][0]

    def text(self, source: Source) -> str:
        """Return the word at a place after replacement, or "" if no word is exactly there."""
        return self._by_word[source][1].text if source in self._by_word else ""

    def replacements(self, source: Source) -> tuple[str, ...]:
        """Return the words within a span to which a `%name%` contributes, after replacement."""
        on_line = self._replaced.get((source.file, source.line, source.included_from), ())
        return tuple(w.text for w in on_line if w.source.start < source.end and source.start < w.source.end)

    @cached_property
    def _replaced(self) -> dict[tuple[str, int, Source | None], list[Word]]:
        lines: dict[tuple[str, int, Source | None], list[Word]] = {}
        for word in (word for statement in self.statements for word in statement.words if word.replaced):
            lines.setdefault((word.source.file, word.source.line, word.source.included_from), []).append(word)
        return lines

    @cached_property
    def _by_word(self) -> dict[Source, tuple[Statement, Word]]:
        return {word.source: (statement, word) for statement in self.statements for word in statement.words}


def is_description(path: str) -> bool:
    """Return whether a path has the extension of a description or a template."""
    return suffix(path) == SUFFIX
