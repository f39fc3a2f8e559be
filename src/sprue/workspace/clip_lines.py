"""Adds, changes and removes the `Clips` and `Event` lines of a description. Nothing is written to disk."""

from collections.abc import Iterable

from sprue.baking import Baker
from sprue.core.diagnostics import Source
from sprue.core.errors import SprueError
from sprue.core.tree import relative
from sprue.fo3d.description import Statement
from sprue.fo3d.numbers import format_float
from sprue.fo3d.quoting import checked_spelling
from sprue.fo3d.rewriting import Editors, Files
from sprue.fo3d.words import PLACEHOLDER

_PHASE_DECIMALS = 4


class ClipLines:
    """The lines of one description, and of its templates, that bring clips and name their moments."""

    def __init__(self, baker: Baker, path: str) -> None:
        self._tree, self._flags = baker.tree, baker.settings.flags
        self._description = baker.description(path)
        self.libraries = self._statements("Clips")
        self.events = self._statements("Event")

    def add_library(self, pattern: str) -> Files:
        """Add a `Clips` line for a resource path. It comes after all others, so no clip changes its name."""
        if "\\" in pattern:
            raise SprueError(f"a description cannot name {pattern!r}", "rename it without the backslash")
        return self._add(f"Clips {self._spelt(relative(pattern, self._description.path))}", self.libraries)

    def add_event(self, clip: str, name: str, phase: float) -> Files:
        """Add an `Event` line to the description itself, after those of the same clip if it has any."""
        same = [event for event in self.events if event.arguments[0].text.lower() == clip.lower()]
        line = f"Event {self._spelt(clip)} {self._spelt(name)} {_spelt_phase(phase)}"
        return self._add(line, same or self.events or self._statements("Anim", "Clips"))

    def rename_event(self, event: Statement, name: str) -> Files:
        """Give an event another name."""
        return self._replace(event, 1, self._spelt(name))

    def move_event(self, event: Statement, phase: float) -> Files:
        """Give an event another phase."""
        return self._replace(event, 2, _spelt_phase(phase))

    def remove(self, statements: Iterable[Statement]) -> Files:
        """Delete some statements, in whichever files they are. Their comments stay."""
        editors = Editors(self._tree)
        editors.delete(statements)
        return editors.files()

    def _statements(self, *directives: str) -> list[Statement]:
        """List the statements of some directives, without those whose arguments are faulty."""
        every = self._description.statements
        return [each for each in every if each.directive.name in directives and None not in each.values]

    def _add(self, text: str, kin: list[Statement]) -> Files:
        """Add a line after the last of its `kin`, or after the `Include` that brings that one."""
        if self._flags.no_quotes:
            hint = 'set dialect = "standard" in sprue.toml to use it'
            raise SprueError(f"{text.split()[0]} is Sprue's own, and the engine does not know it", hint)
        editors, anchors = Editors(self._tree), kin or self._statements("Model")
        line = self._free_line(_outermost(anchors[-1].source).line + 1 if anchors else 1)
        editors[self._description.path].insert_line(line, text)
        return editors.files()

    def _free_line(self, line: int) -> int:
        """Return the last line, up to a given one, before which a statement splits no other and is read."""
        following = None
        for statement in reversed([s for s in self._description.statements if not s.source.included_from]):
            last = statement.words[-1].source.line
            if statement.directive.name == "StopParsing":
                last = following.source.line if following else line
            if statement.source.line < line <= last:
                line = statement.source.line
            following = statement
        return line

    def _replace(self, event: Statement, argument: int, text: str) -> Files:
        editors = Editors(self._tree)
        editors.replace(event.arguments[argument], text)
        return editors.files()

    def _spelt(self, name: str) -> str:
        if PLACEHOLDER.search(name):
            raise SprueError(f"a description would read a %name% in {name!r}", "leave out the % signs")
        return checked_spelling(name, self._flags)


def _outermost(source: Source) -> Source:
    """Return a place in the description itself: this one, or that of the `Include` that leads to it."""
    return (source, *source.chain)[-1]


def _spelt_phase(phase: float) -> str:
    return format_float(round(phase, _PHASE_DECIMALS))
