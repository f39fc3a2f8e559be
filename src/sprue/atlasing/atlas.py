"""Packs the textures of some meshes. Export and live outfits both come here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from sprue.assets import Drawable, Material, Note, Sampler
from sprue.atlasing.factors import needed_maps, shared_material
from sprue.atlasing.layout import Layout
from sprue.atlasing.page_files import with_pages
from sprue.atlasing.pages import paint
from sprue.atlasing.plan import Manner, listed_names, manner_notes, material_names, plan_atlas
from sprue.atlasing.sources import Source, SourceReader, UnpackableError
from sprue.core.arrays import Floats
from sprue.core.names import Names
from sprue.meshops.select import sorted_by_material, split_by_material


class Atlas(NamedTuple):
    """The pages of some meshes, and what becomes of each *span*: the faces of one material of one mesh."""

    materials: tuple[Material, ...]
    """The material of each span, which is double-sided if it was. One that is not packed has its own maps."""
    uvs: Floats
    """(V, 2): the first set of UVs of the spans' vertices, end to end."""
    images: Mapping[str, bytes]
    """The files of the pages, by key."""
    notes: tuple[Note, ...]

    def applied_to(self, meshes: Sequence[Drawable]) -> Iterator[Drawable]:
        """Yield the meshes that it was made for, with its materials and UVs. Their bindings stay."""
        materials, first = iter(self.materials), 0
        for mesh in meshes:
            own, spans = sorted_by_material(mesh)
            uvs, first = self.uvs[first : first + len(own.vertices)], first + len(own.vertices)
            yield replace(
                own,
                vertices=own.vertices.replace(uvs=uvs),
                materials=tuple(next(materials) for _ in spans) or (Material(),),
                triangle_materials=np.unique(own.triangle_materials, return_inverse=True)[1].astype(np.int32),
            )


def pack_meshes(
    meshes: Sequence[Drawable], image: Callable[[str], bytes], size: int, name: str, *, compact: bool
) -> Atlas:
    """Pack what some meshes show of their textures into pages of at most `size` pixels a side.

    Args:
        meshes: The meshes.
        image: Returns the file behind a texture's key.
        size: What `check_size` has returned.
        name: How the names of the new materials, and the keys of the pages, start.
        compact: Whether the files are to be small, rather than exact and quick to write.

    Raises:
        UsageError: The charts do not fit with their padding.
    """
    spans = [span for mesh in meshes for span in split_by_material(mesh)]
    sources, refusals = _read(spans, image)
    plan = plan_atlas(sources, size)
    refusals += [(source.meshes, error) for source, error in plan.refusals.items()]
    materials = {span: span.materials[0] for span in spans}
    uvs = {span: span.vertices.attributes["uvs"] for span in spans}
    names = Names(each.name for own, _ in refusals for span in own for each in span.materials)
    images: dict[str, bytes] = {}
    notes = [*_refusal_notes(refusals), *manner_notes(plan.layouts)]
    for manner, layout in plan.layouts.items():
        own = list(dict.fromkeys(chart.source for chart in layout.charts))
        if len(own) == 1 and _is_better_as_it_is(own[0], layout, size):
            material = msgspec.structs.replace(own[0].meshes[0].materials[0], alpha=manner.alpha)
        else:
            title = names.claim(name if manner.alpha == "opaque" else f"{name}_{manner.alpha}")
            material = msgspec.structs.replace(shared_material([each.material for each in own]), name=title)
            pages = paint(layout, needed_maps([each.material for each in own], material), material)
            material, files = with_pages(material, pages, own, _sampler(manner, layout), compact=compact)
            images |= files
            uvs |= _moved_uvs(layout) if files else {}
            notes += _shrinking_notes(layout, size)
        for span in (span for source in own for span in source.meshes):
            materials[span] = msgspec.structs.replace(material, double_sided=span.materials[0].double_sided)
    joined = np.concatenate([np.zeros((0, 2)), *uvs.values()], dtype=np.float32)
    return Atlas(tuple(materials.values()), joined, images, tuple(notes))


_Refusals = list[tuple[Sequence[Drawable], UnpackableError]]


def _read(spans: Sequence[Drawable], image: Callable[[str], bytes]) -> tuple[list[Source], _Refusals]:
    """Return a source for each set of spans that are painted alike, and the sets that cannot be packed."""
    alike: dict[Material, list[Drawable]] = {}
    for span in spans:
        look = msgspec.structs.replace(span.materials[0], name="", double_sided=False)
        alike.setdefault(look, []).append(span)
    reader, sources, refusals = SourceReader(image), [], _Refusals()
    for material, own in alike.items():
        try:
            sources.append(reader.source(material, own))
        except UnpackableError as error:
            refusals.append((own, error))
    return sources, refusals


def _is_better_as_it_is(source: Source, layout: Layout, size: int) -> bool:
    """Whether a material that has its pages to itself would only grow or blur by being packed."""
    sizes = np.array([texture.size for texture in source.textures.values()]).reshape(-1, 2)
    if not len(sizes) or sizes.max() > size:
        return False
    return bool(layout.scales.min() < 1 or layout.size.prod() >= sizes.prod(1).max())


def _sampler(manner: Manner, layout: Layout) -> Sampler:
    """Return the sampler of some pages, which shrinks them as their sources' did, if those agree."""
    refs = (ref for chart in layout.charts if chart.texels is None for ref in chart.source.refs.values())
    filters = {ref.sampler.min_filter for ref in refs}
    minified = (filters.pop() if len(filters) == 1 else None) or "linear_mipmap_linear"
    return Sampler("clamp", "clamp", "nearest" if manner.is_nearest else "linear", minified)


def _moved_uvs(layout: Layout) -> dict[Drawable, Floats]:
    """Return the (V, 2) places on the pages of each span of a layout."""
    uvs = {
        source: np.zeros(source.points.shape, np.float32)
        for source in {chart.source for chart in layout.charts}
    }
    for number, chart in enumerate(layout.charts):
        uvs[chart.source][chart.corners] = layout.uvs(number, chart.corners)
    return {
        span: own
        for source, joined in uvs.items()
        for span, own in zip(source.meshes, np.split(joined, source.firsts[1:-1]), strict=True)
    }


def _refusal_notes(refusals: _Refusals) -> Iterator[Note]:
    names: dict[tuple[str, ...], list[str]] = {}
    for spans, error in refusals:
        names.setdefault(error.args, []).extend(span.materials[0].name for span in spans)
    for (code, cause, hint), own in names.items():
        yield Note(
            code, f"these keep their own textures and draw calls, since {cause}: {listed_names(own)}", hint
        )


def _shrinking_notes(layout: Layout, size: int) -> Iterator[Note]:
    if shrunk := [
        chart.source for chart, scale in zip(layout.charts, layout.scales, strict=True) if scale < 1
    ]:
        percent = max(int(100 * layout.scales.min()), 1)
        message = f"to fit an atlas of {size:,} pixels, textures are shrunk to {percent}%"
        yield Note(
            "export-atlas-shrunk", f"{message}: {material_names(shrunk)}", "a larger atlas keeps more detail"
        )
