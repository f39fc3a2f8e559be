"""The parser's state: the selected layer, value and drawable, and the link that modifiers reach."""

import operator
from typing import Any

import numpy as np

from sprue.core.diagnostics import Source
from sprue.core.settings import Settings
from sprue.fo3d.arguments import ALL, Arguments, Report
from sprue.fo3d.description import NO_LAYER, Statement
from sprue.fo3d.directives import AXES
from sprue.fo3d.numbers import parse_int, saturated
from sprue.fo3d.subsets import EVERY, MESH_NUMBER, Subset, parent_selector
from sprue.fo3d.words import Word
from sprue.model import Cover, Cut, DisabledLayer, DisabledMesh, Link, Morph, Override, Tint

Layers = list[tuple[int | None, Word]]

_TRIPLES = {stem.lower(): [stem + axis for axis in AXES] for stem in ("Move", "Rot", "Scale")}


class _Draft:
    """A link that is still being written."""

    def __init__(self, kind: Any, source: Source, layer: int = 0, value: int = 0, child: str = "") -> None:
        self.kind, self.source, self.layer, self.value, self.child = kind, source, layer, value, child
        self.bone = ""
        self.numbers: dict[str, float] = {}
        self.disabled_layers: list[DisabledLayer] = []
        self.disabled_meshes: list[DisabledMesh] = []
        self.overrides: list[Override] = []
        self.cuts: list[Cut] = []
        self.tints: list[Tint] = []
        self.morphs: list[Morph] = []
        self.covers: list[Cover] = []
        self.enabled_meshes: list[DisabledMesh] = []
        self.set_by: dict[str, list[Source]] = {}

    def note(self, field: str, source: Source) -> None:
        self.set_by.setdefault(field, []).append(source)

    def link(self) -> Link:
        numbers: dict[str, Any] = {}
        if self.numbers:
            get = self.numbers.get
            numbers = {name: (get(x, 0.0), get(y, 0.0), get(z, 0.0)) for name, (x, y, z) in _TRIPLES.items()}
        return Link(
            self.kind,
            self.source,
            self.layer,
            self.value,
            self.child,
            self.bone,
            speed=self.numbers.get("Speed", 0.0),
            disabled_layers=tuple(self.disabled_layers),
            disabled_meshes=tuple(self.disabled_meshes),
            overrides=tuple(self.overrides),
            cuts=tuple(self.cuts),
            tints=tuple(self.tints),
            morphs=tuple(self.morphs),
            covers=tuple(self.covers),
            enabled_meshes=tuple(self.enabled_meshes),
            set_by={field: tuple(sources) for field, sources in self.set_by.items()},
            **numbers,
        )


class LinkBuilder:
    """Builds links, with a method for each directive that selects, starts or modifies one."""

    def __init__(self, path: str, settings: Settings, arguments: Arguments, report: Report) -> None:
        self._settings, self._arguments, self._report = settings, arguments, report
        self._default = _Draft("default", Source(path))
        self._drafts: list[_Draft] = []
        self._current = self._default
        self._dummy = _Draft("dummy", Source(path))
        """Takes the modifiers that follow `Layer` or `Value` directly, which are lost."""
        self._layer: int | None = None
        self._value: int | None = 0
        self._mesh: Word | None = None
        self._mesh_used = True
        self._unselected = Subset(0) if settings.flags.numbered_meshes else None
        self._numbered = self._unselected
        """The mesh and the subset by number. `None` after a `Mesh` with a name, as in later engines."""

    @property
    def current(self) -> Source | None:
        """The source of the link that modifiers reach; `None` for the dummy link."""
        return None if self._current is self._dummy else self._current.source

    def finish(self) -> tuple[Link, tuple[Link, ...]]:
        """Return the default link and the other links."""
        self._select_mesh(None)
        return self._default.link(), tuple(draft.link() for draft in self._drafts)

    def layer(self, _: Statement, layer: int | None) -> None:
        if layer is None:  # it is faulty, so its links belong to no layer
            self._layer = NO_LAYER
        else:
            self._layer = None if layer == NO_LAYER else layer
        self._enter(self._dummy)

    def value(self, _: Statement, value: int | None) -> None:
        self._value = value
        self._enter(self._dummy)

    def root(self, statement: Statement) -> None:
        if self._layer is None:
            self._enter(self._default)
        else:
            self._start("root", statement, "")

    def attach(self, statement: Statement, path: Word) -> None:
        self._start("attach", statement, path.text)
        self._current.note("Attach", path.source)

    def particles(self, statement: Statement, path: Word) -> None:
        self._start("particles", statement, path.text)
        self._current.note("Attach", path.source)

    def bone(self, statement: Statement, node: Word) -> None:
        if self._current.kind in ("default", "root"):
            where = "the default link" if self._current is self._default else "a Root link"
            message = f"Link {node.text} has no effect on {where}"
            self._report("link-ignored", statement.source, message, "write it after an Attach")
        if self._current is not self._default:
            self._current.bone = node.text
            self._current.note("Link", node.source)

    def number(self, statement: Statement, operand: float) -> None:
        name, source, link = statement.directive.name, statement.arguments[0].source, self._current
        multiplies = name[-1] == "*" or (name == "Speed+" and self._settings.flags.speed_plus_multiplies)
        combine = operator.mul if multiplies else operator.add
        for field in statement.directive.fields:
            before = link.numbers.get(field) if name[-1] in "+*" else None
            link.numbers[field] = saturated(combine(_exact(before), _exact(operand))) if before else operand
            link.note(field, source)

    def disable_layers(self, _: Statement, layers: Layers) -> None:
        self._current.disabled_layers += [DisabledLayer(layer or 0, item.source) for layer, item in layers]

    def disable_meshes(self, _: Statement, meshes: list[Word]) -> None:
        self._current.disabled_meshes += [DisabledMesh(self._or_all(item), item.source) for item in meshes]

    def enable_meshes(self, _: Statement, meshes: list[Word]) -> None:
        self._current.enabled_meshes += [DisabledMesh(self._or_all(item), item.source) for item in meshes]

    def cover(self, statement: Statement, layers: Layers) -> None:
        if self._current.kind in ("default", "root"):
            hint = "write it after the Attach of the garment"
            self._report("cover-ignored", statement.source, "Cover has no effect here", hint)
        elif not layers:
            self._report("cover-ignored", statement.source, "this Cover has no layers", "the body is 0")
        else:
            covers = (
                Cover(number, item.source) for layer, item in layers for number in self._spelt_out(layer)
            )
            self._current.covers += covers

    def mesh(self, _: Statement, drawable: Word) -> None:
        is_name = parse_int(drawable.text) is None
        countable = self._unselected and (is_name or MESH_NUMBER.fullmatch(drawable.text))
        if countable and (number := self._arguments.known_integer(drawable)) is not None:
            subset = self._numbered.subset if self._numbered else EVERY
            self._select_subset(Subset(max(number, EVERY), subset, drawable.text), drawable)
        else:
            self._select_mesh(drawable if self._or_all(drawable) else None)

    def subset(self, statement: Statement, word: Word) -> None:
        """Select a subset by number. Later engines ignored `Subset`, so it is lost on a named `Mesh`."""
        number = self._arguments.known_integer(word)
        if self._numbered and number is not None:
            self._select_subset(self._numbered._replace(subset=max(number, EVERY)), word)
        else:
            message = f"Subset {word.text} selects nothing"
            self._report("subset-obsolete", statement.source, message, "select a drawable by name with Mesh")

    def disable_subsets(self, statement: Statement, subsets: list[Word]) -> None:
        numbers = [n for item in subsets if (n := self._arguments.known_integer(item)) is not None]
        if self._numbered and len(numbers) == len(subsets):
            mesh, source = self._numbered.mesh, statement.arguments[0].source
            self._current.disabled_meshes += [DisabledMesh(Subset(mesh, n).selector, source) for n in numbers]
        else:
            hint = "it takes numbers, and no named Mesh before it; DisableMesh hides parts by name"
            self._report("directive-ignored", statement.source, "this DisableSubset has no effect", hint)

    def texture(self, _: Statement, slot: int | None, name: Word) -> None:
        mesh = self._mesh
        inherits = parent_selector(name.text, numbered=self._settings.flags.numbered_meshes) is not None
        override = Override(
            mesh.text if mesh else "", slot, name.text, name.source, inherits, mesh.source if mesh else None
        )
        self._current.overrides.append(override)
        self._mesh_used = True

    def effect(self, statement: Statement, name: Word) -> None:
        self.texture(statement, None, name)

    def tint(self, statement: Statement, red: float, green: float, blue: float) -> None:
        mesh, source = self._mesh, statement.keyword.source
        tint = Tint(mesh.text if mesh else "", (red, green, blue), source, mesh.source if mesh else None)
        self._current.tints.append(tint)
        self._mesh_used = True

    def morph(self, _: Statement, name: Word, weight: float) -> None:
        self._current.morphs.append(Morph(name.text, weight, name.source))

    def cut(
        self, statement: Statement, file: Word, layers: Layers, shapes: list[Word], *unskin: Word
    ) -> None:
        numbers = [number for layer, _ in layers for number in self._spelt_out(layer)]
        *bones, shape = ("" if word.text == "-" else word.text for word in unskin)
        cut = Cut(
            file.text,
            tuple(dict.fromkeys(numbers)),
            tuple(map(self._or_all, shapes)),
            statement.keyword.source,
            bones[0],
            bones[-1],  # an old five-argument cut has one bone for both
            shape.removeprefix("~"),
            shape.startswith("~"),
        )
        self._current.cuts.append(cut)

    def _start(self, kind: str, statement: Statement, child: str) -> None:
        name, source = statement.directive.name, statement.keyword.source
        if self._layer is None:
            hint = "select a layer and a value first, as in: Layer 1 Value 1"
            self._report("link-without-layer", source, f"{name} comes before any Layer", hint)
        elif self._value == 0:
            hint = "0 means that the layer is off; write Value 1 or another number before it"
            self._report("link-value-zero", source, f"{name} needs a value other than 0", hint)
        layer = self._layer if self._layer is not None and self._value else NO_LAYER
        self._drafts.append(_Draft(kind, source, layer, self._value or 0, child))
        self._enter(self._drafts[-1])

    def _enter(self, draft: _Draft) -> None:
        self._select_mesh(None)
        self._current, self._numbered = draft, self._unselected

    def _spelt_out(self, layer: int | None) -> list[int]:
        """Return an item of a list of layers. `All`, which is `None`, is every layer but the selected one."""
        every = range(self._settings.limits.layers)
        return [other for other in every if other != self._layer] if layer is None else [layer]

    def _or_all(self, word: Word) -> str:
        return "" if self._arguments.is_keyword(word, ALL) else word.text

    def _select_subset(self, subset: Subset, word: Word) -> None:
        """Select by number. Without a `Mesh`, a subset is one of mesh 0, but `Subset -1` is everything."""
        if subset.subset != EVERY:
            selector = Subset(subset.mesh, subset.subset).selector
        else:
            selector = subset.selector if subset.name and subset.mesh != EVERY else ""
        self._select_mesh(Word(selector, word.source, word.written))
        self._numbered, self._mesh_used = subset, True  # it may be there only for a Subset or a DisableSubset

    def _select_mesh(self, drawable: Word | None) -> None:
        if self._mesh and not self._mesh_used and self.current:
            message = f"no Texture, Effect or Tint follows Mesh {self._mesh.text}"
            hint = "Mesh selects a drawable for those only, until the next Layer, Value, Root or Attach"
            self._report("mesh-selector-unused", self._mesh.source, message, hint)
        self._mesh, self._mesh_used, self._numbered = drawable, False, None


def _exact(value: float) -> float:
    """Round to a 32-bit float, so that sums cancel exactly where the engine's do."""
    return float(np.float32(value))
