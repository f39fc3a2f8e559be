"""Gathers statements into a `Description`."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sprue.core.diagnostics import Source
from sprue.core.enums import ACTION, STATE, name_of, pair_name
from sprue.core.settings import Settings
from sprue.fo3d.arguments import Arguments, Report
from sprue.fo3d.description import Alias, AnimLine, Description, EventLine, Speed, Statement
from sprue.fo3d.link_builder import LinkBuilder
from sprue.fo3d.numbers import single
from sprue.fo3d.words import CodedFinding, Word
from sprue.model import LayerOverride, Pair

MODEL_FILE = "ModelFile"


class Builder(LinkBuilder):
    """Builds a description, with a method for each directive that does not concern a link."""

    def __init__(self, path: str, settings: Settings, arguments: Arguments, report: Report) -> None:
        super().__init__(path, settings, arguments, report)
        self._path = path
        self._model: Word | None = None
        self._anims: dict[Pair, AnimLine] = {}
        self._anim_lines: list[AnimLine] = []
        self._speeds: dict[Pair, Speed] = {}
        self._layer_overrides: list[LayerOverride] = []
        self._aliases: dict[str, dict[int, Alias]] = {STATE: {}, ACTION: {}}
        self._rotation_bone: Word | None = None
        self._fast_bones: list[Word] = []
        self._exceptions: dict[str, Word] = {}
        self._clips: list[Word] = []
        self._events: list[EventLine] = []
        self._flags: set[str] = set()

    def build(
        self,
        statements: Iterable[Statement],
        files: Iterable[str],
        faults: Iterable[CodedFinding],
        complete: bool,
        size: int,
    ) -> Description:
        """Return the description that has been read so far."""
        return Description(
            self._path,
            self._model,
            *self.finish(),
            tuple(self._anims.values()),
            tuple(self._anim_lines),
            self._speeds,
            tuple(self._layer_overrides),
            self._aliases[STATE],
            self._aliases[ACTION],
            self._rotation_bone,
            tuple(self._fast_bones),
            tuple(self._exceptions.values()),
            frozenset(self._flags),
            tuple(self._clips),
            tuple(self._events),
            tuple(statements),
            frozenset(files),
            tuple(faults),
            complete,
            size,
        )

    def model(self, _: Statement, path: Word) -> None:
        self._model = path

    def flag(self, statement: Statement) -> None:
        self._flags.add(statement.directive.name)

    def rotation_bone(self, _: Statement, node: Word) -> None:
        self._rotation_bone = node

    def fast_transition_bone(self, _: Statement, node: Word) -> None:
        self._fast_bones.append(node)

    def clips(self, _: Statement, path: Word) -> None:
        self._clips.append(path)

    def event(self, _: Statement, clip: Word, name: Word, phase: float) -> None:
        self._events.append(EventLine(clip, name.text, phase))

    def anim(self, statement: Statement, state: int, action: int, file: Word, clip: Word) -> None:
        if self._is_nameless(statement, state, action):
            return
        path = None if self._arguments.is_keyword(file, MODEL_FILE) else self._arguments.clip_path(file)
        backwards = clip.text.startswith("~")
        marked = backwards or (self._settings.flags.old_spellings and clip.text.startswith("-"))
        name = Word(clip.text[marked:], clip.source, clip.written)
        line = AnimLine((state, action), path, name, backwards, statement.keyword.source)
        self._anim_lines.append(line)
        self._declare(self._anims, line.pair, line, statement, "is mapped")

    def anim_speed(self, statement: Statement, state: int, action: int, speed: float) -> None:
        argument = statement.arguments[2]
        if self._is_nameless(statement, state, action):
            return
        if speed > 0 and single(1 / float(np.float32(speed))) is not None:
            entry = Speed(speed, argument.source)
            self._declare(self._speeds, (state, action), entry, statement, "has a speed")
        else:
            hint = (
                "it is too small to divide by" if speed > 0 else "to play backwards, write ~ before the clip"
            )
            self._report("anim-speed-invalid", argument.source, f"AnimSpeed cannot be {argument.text}", hint)

    def anim_layer_value(self, statement: Statement, state: int, action: int, layer: int, value: int) -> None:
        self._layer_overrides.append(LayerOverride((state, action), layer, value, statement.keyword.source))

    def state_alias(self, statement: Statement, origin: int, to: int) -> None:
        self._alias(statement, STATE, origin, to)

    def action_alias(self, statement: Statement, origin: int, to: int) -> None:
        self._alias(statement, ACTION, origin, to)

    def allow_geometry(self, _: Statement, file: Word) -> None:
        path = self._arguments.clip_path(file)
        if (first := self._exceptions.setdefault(path.text, path)) is not path:
            message = f"{path.text} already has an exception, at {_line(first.source)}"
            self._report("geometry-exception-repeated", file.source, message, "delete this one")

    def old_alias(self, statement: Statement, kind: Word, origin: Word, to: Word) -> None:
        number = self._arguments.integer(kind)
        if enum := {1: STATE, 2: ACTION}.get(number or 0):
            values = self._arguments.member(origin, enum), self._arguments.member(to, enum)
            if values[0] is not None and values[1] is not None:
                self._alias(statement, enum, values[0], values[1])
        elif number is not None:
            message = f"AnimEqual {number} has no effect"
            self._report("directive-ignored", kind.source, message, "1 is for states and 2 for actions")

    def old_anim(
        self, statement: Statement, state: int, action: int, file: Word, clip: Word, *_: Word
    ) -> None:
        self.anim(statement, state, action, file, clip)
        self._combat_variant(statement)

    def old_anim_speed(self, statement: Statement, state: int, action: int, speed: float, _: float) -> None:
        self.anim_speed(statement, state, action, speed)
        self._combat_variant(statement)

    def ignored(self, statement: Statement, *_: Word) -> None:
        hint = statement.directive.summary.removeprefix("Ignored: ").removesuffix(".")
        self._report("directive-ignored", statement.source, f"{statement.directive.name} has no effect", hint)

    def nothing(self, _: Statement) -> None:
        """Accept a directive that asks for what happens anyway."""

    def _combat_variant(self, statement: Statement) -> None:
        message = f"the combat variant of {statement.directive.name} is dropped"
        self._report("directive-ignored", statement.source, message, "map it to an action of its own")

    def _alias(self, statement: Statement, enum: str, origin: int, to: int) -> None:
        alias = Alias(to, statement.keyword.source)
        if not self._is_nameless(statement, origin, to):
            self._declare(self._aliases[enum], origin, alias, statement, "has an alias", enum)

    def _is_nameless(self, statement: Statement, first: int, second: int) -> bool:
        """Return whether unknown names made two values 0. Old engines mapped no clip to such a pair."""
        return first == second == 0 and self._arguments.has_undefined(statement.arguments)

    def _declare(
        self, table: dict[Any, Any], key: Any, entry: Any, statement: Statement, verb: str, enum: str = ""
    ) -> None:
        """Add an entry to a table, where the first wins. Report a duplicate that no unknown name caused."""
        first = table.setdefault(key, entry)
        if first is not entry and not self._arguments.has_undefined(statement.arguments):
            name = name_of(self._settings.enums, enum, key) if enum else pair_name(self._settings.enums, key)
            message = f"{name} {verb} already, at {_line(first.source)}"
            self._report("anim-duplicate", statement.source, message, "the first one wins")


def _line(source: Source) -> str:
    return f"{source.file}:{source.line}"
