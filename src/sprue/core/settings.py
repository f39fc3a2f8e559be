"""Everything that `sprue.toml` can say about a tree, once it has been read."""

from typing import Annotated

import msgspec
from msgspec import Meta, field

from sprue.core.diagnostics import Diagnostic, Finding, Severity
from sprue.core.dialects import DIALECTS, Dialect, DialectName
from sprue.core.enums import BUILT_IN
from sprue.core.rules import RULES

Positive = Annotated[float, Meta(gt=0, le=1e9)]
NotNegative = Annotated[float, Meta(ge=0, le=1e9)]
Bounded = Annotated[float, Meta(ge=-1e9, le=1e9)]


class Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of `sprue.toml`."""


class ModelLimits(Section, frozen=True):
    """The four limits that the engine is compiled with."""

    layers: Annotated[int, Meta(ge=1, le=1024)] = 30
    textures: Annotated[int, Meta(ge=1, le=64)] = 8
    bones: Annotated[int, Meta(ge=1, le=16_384)] = 54
    bones_per_vertex: Annotated[int, Meta(ge=1, le=16)] = 4


class Engine(Section, frozen=True):
    """The engine's own settings, with its defaults. Angles are degrees."""

    attachment_min_extent: NotNegative = 0.01
    attachment_max_extent: Positive = 50.0
    camera_angle: Annotated[float, Meta(ge=-90, le=90)] = 25.6589
    pixels_per_unit: Positive = 40.0
    hexagonal: bool = True
    smooth_time_ms: Annotated[float, Meta(ge=1, le=1e9)] = 150.0
    animation_fps: Positive = 30.0
    head_bone: str = ""
    leg_bones: tuple[str, ...] = ()
    turn_angle: NotNegative = 100.0
    body_turn_factor: Bounded = 0.6
    head_turn_factor: Bounded = 0.4
    walk_base_speed: Positive = 60.0
    run_start_speed: NotNegative = 80.0
    run_base_speed: Positive = 120.0


class LayerNames(Section, frozen=True):
    """What users may say in place of a layer's number and of its values."""

    index: Annotated[int, Meta(ge=0)]
    values: dict[str, int] = field(default_factory=dict)


class Sidecar(Section, frozen=True):
    """An NNL visibility file that accompanies a mesh."""

    file: str
    groups: dict[Annotated[int, Meta(ge=0, le=15)], str | tuple[str, ...]] = field(default_factory=dict)
    """The drawable, or the drawables, of each group."""
    zero_key_both: bool = False


class Convert(Section, frozen=True):
    """Conversion of meshes as they are baked. The engine does none."""

    metres: bool = False
    y_up: bool = False
    trim_clips: bool = False


class Bake(Section, frozen=True):
    """What a bake stores beyond what every model needs."""

    lod: bool = False


class Settings(Section, frozen=True):
    """The settings of one tree, with its enums loaded."""

    dialect: DialectName = "standard"
    enums: dict[str, dict[str, int]] = field(
        default_factory=lambda: {k: dict(v) for k, v in BUILT_IN.items()}
    )
    limits: ModelLimits = ModelLimits()
    engine: Engine = Engine()
    layers: dict[str, LayerNames] = field(default_factory=dict)
    rules: dict[str, Severity] = field(default_factory=dict)
    visibility: dict[str, Sidecar] = field(default_factory=dict)
    """The sidecars, by the resource path of their mesh or description."""
    convert: Convert = Convert()
    retarget: dict[str, dict[str, str]] = field(default_factory=dict)
    """The bone maps, by the resource path of their mesh file. A path may have wildcards."""
    bake: Bake = Bake()

    @property
    def flags(self) -> Dialect:
        """The flags of the tree's dialect."""
        return DIALECTS[self.dialect]

    def severity(self, code: str) -> Severity:
        """Return the severity of a rule in this tree."""
        by_dialect: Severity = getattr(RULES[code], self.dialect)
        return self.rules.get(code, by_dialect)

    def diagnose(self, code: str, finding: Finding) -> Diagnostic:
        """Return a finding as a diagnostic with its code and severity, which may be "off"."""
        return Diagnostic(self.severity(code), code, finding.source, finding.message, finding.hint)
