"""Decides which materials share a set of pages, and where their charts lie. No image is resampled yet."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sprue.assets import Note
from sprue.assets.material import Alpha
from sprue.atlasing.charts import Chart, charts_of
from sprue.atlasing.layout import Layout, lay_out
from sprue.atlasing.sources import Source, UnpackableError
from sprue.core import limits
from sprue.core.errors import UsageError
from sprue.core.wording import abridged, counted

_MOST_LISTED = 6


class Manner(NamedTuple):
    """What no texel can say about a material. Those that differ in it cannot be one."""

    alpha: Alpha
    unlit: bool
    extensions: tuple[tuple[str, str], ...]
    is_nearest: bool


class Plan(NamedTuple):
    """The layouts of an atlas."""

    layouts: dict[Manner, Layout]
    refusals: dict[Source, UnpackableError]
    """The sources that keep their own textures."""


def plan_atlas(sources: Sequence[Source], size: int) -> Plan:
    """Lay out the sources of each manner, or raise a `UsageError` that names a size at which they fit."""
    plan, crowded = _attempt(sources, size)
    if not crowded:
        return plan
    larger = 1 << size.bit_length()
    while larger < limits.IMAGE_SIDE.most and _attempt(sources, larger)[1]:
        larger *= 2
    pieces = counted(len({chart.source for chart in crowded}), "material")
    raise UsageError(
        f"an atlas of {size:,} pixels is too small for the pieces of {pieces} and their padding",
        f"make it {larger} or more",
    )


def manner_notes(layouts: dict[Manner, Layout]) -> Iterator[Note]:
    """Yield a note for each layout beyond the first of its alpha mode, since it costs a draw call."""
    firsts: dict[Alpha, Manner] = {}
    for manner in sorted(
        layouts, key=lambda manner: (manner.unlit, bool(manner.extensions), manner.is_nearest)
    ):
        first = firsts.setdefault(manner.alpha, manner)
        if manner.unlit != first.unlit:
            code, cause, hint = "export-atlas-unlit", "they are unlit", "make all the materials lit or unlit"
        elif manner.extensions != first.extensions:
            differing = abridged(sorted(dict({*manner.extensions} ^ {*first.extensions})), _MOST_LISTED)
            code, cause, hint = "export-atlas-extension", f"they differ in {differing}", "make that alike"
        elif manner.is_nearest != first.is_nearest:
            code, cause, hint = "export-atlas-filter", "they are drawn unfiltered", "give all one filter"
        else:
            continue
        names = material_names([chart.source for chart in layouts[manner].charts])
        yield Note(code, f"these get an atlas and a draw call of their own, since {cause}: {names}", hint)


def material_names(sources: Sequence[Source]) -> str:
    """List the first few names of the materials of some sources."""
    return listed_names(
        [mesh.materials[0].name for source in dict.fromkeys(sources) for mesh in source.meshes]
    )


def listed_names(names: Sequence[str]) -> str:
    """List the first few distinct names of some materials or images."""
    return abridged([name or "an unnamed material" for name in dict.fromkeys(names)], _MOST_LISTED)


def _attempt(sources: Sequence[Source], size: int) -> tuple[Plan, Sequence[Chart]]:
    """Return a plan, and the charts of a manner that do not fit, if there are such."""
    plan, charts = Plan({}, {}), dict[Source, list[Chart]]()
    for source in sources:
        try:
            charts[source] = charts_of(source, size)
        except UnpackableError as error:
            plan.refusals[source] = error
    groups: dict[Manner, list[Chart]] = {}
    is_flat = {source: all(chart.texels is not None for chart in own) for source, own in charts.items()}
    for source in sorted(charts, key=is_flat.__getitem__):
        manner = Manner(source.material.alpha, source.material.unlit, source.material.extensions, False)
        unfiltered = manner._replace(is_nearest=True)
        # Cells look the same under either filter.
        is_nearest = manner not in groups and unfiltered in groups if is_flat[source] else source.is_nearest
        groups.setdefault(unfiltered if is_nearest else manner, []).extend(charts[source])
    for manner, own in groups.items():
        if not (layout := lay_out(own, size)):
            return plan, own
        plan.layouts[manner] = layout
    return plan, ()
