"""Rules about the files that a description names."""

import posixpath
from collections.abc import Iterator

from sprue.baking.lookup import OLD_EFFECTS, PARTICLE_SOURCES
from sprue.baking.resolved import ResolvedDescription, child_source
from sprue.baking.rules.registry import link_rule, rule
from sprue.core.diagnostics import Finding, Source
from sprue.core.dialects import is_template
from sprue.core.errors import SprueError
from sprue.core.tree import is_outside, suffix
from sprue.fo3d import LEGACY_HINT, is_description
from sprue.fo3d.parser import wrong_case
from sprue.fo3d.paths import path_hint
from sprue.model import Link

ENGINE_TEXTURES = (".png", ".tga", ".dds")

Reference = tuple[str, Source]
"""A path as it is written, joined to its folder, and where."""

_BAKED_PARTICLES = {source: baked for baked, source in PARTICLE_SOURCES.items()}
_FROM_ROOT = "its path starts at the root"


@rule("model-missing")
def has_model(model: ResolvedDescription) -> Iterator[Finding]:
    """A description needs a `Model` line."""
    description = model.description
    if description.model is None and description.complete:
        hint = "add one, or start the file's name with TEMPLATE_ if it is only there to be included"
        if is_template(model.path, "legacy") and not model.settings.flags.underscore_templates:
            hint = f"a template's name starts with TEMPLATE_; {LEGACY_HINT}"
        if not any(statement.keyword.text.lower() == "model" for statement in description.statements):
            yield Finding(Source(model.path), f"{model.path} has no Model line", hint)


@rule("model-file-missing")
def model_file_exists(model: ResolvedDescription) -> Iterator[Finding]:
    """The last `Model` must name a file."""
    if word := model.description.model:
        yield from missing_files(model, [(word.text, word.source)], "model file")


@rule("attachment-missing")
def attachments_exist(model: ResolvedDescription) -> Iterator[Finding]:
    """`Attach` must name a file."""
    return missing_files(model, _attachments(model), "attachment")


@rule("anim-file-missing")
def clip_files_exist(model: ResolvedDescription) -> Iterator[Finding]:
    """The first `Anim` of each pair must name a file."""
    return missing_files(model, _clip_files(model), "animation file", start=model.path)


@link_rule("texture-missing")
def textures_exist(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`Texture` must name a file beside the mesh that it is put on."""
    textures, owner = materials_of(model, link, effects=False), model.owner(link)
    where = "in textures/ at the root, and " * model.settings.flags.resource_folders
    mesh = owner.mesh_path if owner else None
    return missing_files(model, textures, "texture", f"it is sought {where}beside the mesh", start=mesh)


@link_rule("effect-missing")
def effects_exist(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`Effect` must name a file, by its path from the root."""
    hint = _FROM_ROOT + ", or in effects/" * model.settings.flags.resource_folders
    return missing_files(model, materials_of(model, link, effects=True), "effect", hint, start="")


@link_rule("cut-file-missing")
def cut_files_exist(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`Cut` must name a file."""
    return missing_files(model, _cut_files(model, link), "cut file")


@rule("particles-missing")
def particles_exist(model: ResolvedDescription) -> Iterator[Finding]:
    """`AttachParticles` must name a file. In a source tree, the authoring file stands for the baked one."""
    for link in _particles(model):
        if suffix(link.child) not in _BAKED_PARTICLES and not model.particles(link):
            reference = model.from_root(link.child), child_source(link)
            yield from missing_files(model, [reference], "particle file", _FROM_ROOT, start="")


@rule("particles-authoring-file")
def particles_are_baked(model: ResolvedDescription) -> Iterator[Finding]:
    """`AttachParticles` must name the baked form, since the engine loads only `.spk` and `.efk`."""
    for link in _particles(model):
        if baked := _BAKED_PARTICLES.get(suffix(link.child)):
            hint = f"name its baked form, {posixpath.splitext(link.child)[0]}{baked}"
            yield Finding(child_source(link), f"{link.child} is an authoring file", hint)


@rule("path-case")
def paths_match_case(model: ResolvedDescription) -> Iterator[Finding]:
    """Paths of models, attachments, clip files and particles must have their files' letter case."""
    words = model.description.model, *model.description.geometry_exceptions
    own = [(word.text, word.source) for word in words if word]
    yield from _miscased(model, [*own, *_attachments(model), *_clip_files(model)])
    for link in _particles(model):
        if (found := model.particles(link)) and found != model.from_root(link.child):
            yield wrong_case(child_source(link), link.child, found)


@link_rule("path-case")
def modifier_paths_match_case(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """Paths of textures, effects and cuts must have their files' letter case."""
    materials = [*materials_of(model, link, effects=False), *materials_of(model, link, effects=True)]
    return _miscased(model, [*materials, *_cut_files(model, link)])


@rule("resource-unreachable")
def paths_can_be_looked_up(model: ResolvedDescription) -> Iterator[Finding]:
    """A path must not start with a dot, and particles must not be a description, which is baked later."""
    word, particles = model.description.model, [(k.child, child_source(k)) for k in _particles(model)]
    own = [(word.text, word.source)] if word else []
    if model.mesh and not model.is_bare:
        own += [(key, model.mesh.source) for _, key in model.mesh.color_maps.values() if key]
    yield from _unreachable(model, [*own, *_attachments(model), *_clip_files(model), *particles])
    yield from _unbaked(model, particles, "a particle system")


@link_rule("resource-unreachable")
def modifier_paths_can_be_looked_up(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """A modifier's path must not start with a dot, and an effect must not be a description."""
    effects = materials_of(model, link, effects=True)
    textures = materials_of(model, link, effects=False)
    yield from _unreachable(model, [*textures, *effects, *_cut_files(model, link)])
    yield from _unbaked(model, effects, "an effect")


@link_rule("texture-format")
def textures_suit_engine(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`Texture` must name a PNG, TGA or DDS file, the formats that the engine's contract lists."""
    for path, source in materials_of(model, link, effects=False):
        if suffix(path) not in ENGINE_TEXTURES and model.find(path):
            yield foreign_texture(source, path)


@link_rule("resource-kind")
def effects_are_effects(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`Effect` must name a `.fofx` file, though the engine's bake asks only that it exists."""
    old = OLD_EFFECTS if model.settings.flags.resource_folders else ()
    for path, source in materials_of(model, link, effects=True):
        if suffix(path) not in (".fofx", *old) and model.find(path):
            yield Finding(source, f"{path} is not a .fofx effect")


@rule("resource-kind")
def particles_are_particles(model: ResolvedDescription) -> Iterator[Finding]:
    """`AttachParticles` must name a particle system, though the engine's bake asks only that it exists."""
    for link in _particles(model):
        if suffix(link.child) not in (*PARTICLE_SOURCES, *_BAKED_PARTICLES) and model.particles(link):
            yield Finding(child_source(link), f"{link.child} is not a .spk or .efk particle system")


def foreign_texture(source: Source, path: str) -> Finding:
    """Return the finding for an image that the engine does not bake."""
    return Finding(source, f"the engine does not read {path}", "save it as PNG or TGA")


def unreadable(path: str, error: SprueError) -> Finding:
    """Return the finding for a file that a reader refused."""
    return Finding(Source(path), error.message, error.hint)


def missing_files(
    model: ResolvedDescription,
    references: list[Reference],
    what: str,
    rule: str = "",
    start: str | None = None,
) -> Iterator[Finding]:
    """Yield a finding for each path that names no file.

    The paths start at the folder of the file `start`, or by default at that of the file with their line.
    """
    for path, source in references:
        if not model.find(path):
            written, file = model.description.text(source), source.file if start is None else start
            hint = path_hint(file, written, model.rest_of_line(source), model.find, model.settings.flags)
            message = f"the {what} {path} {model.context.tree.absence(path)}"
            yield Finding(source, message, hint or model.context.lookup.quoted_hint(path) or rule)


def _unreachable(model: ResolvedDescription, references: list[Reference]) -> Iterator[Finding]:
    for path, source in references:
        if path.startswith(".") and not is_outside(path) and model.find(path):
            message = f"the engine does not look for {path}, since its path starts with a dot"
            yield Finding(source, message, f"rename {path.partition('/')[0]}")


def _unbaked(model: ResolvedDescription, references: list[Reference], what: str) -> Iterator[Finding]:
    for path, source in references:
        if is_description(path) and model.find(path):
            yield Finding(source, f"{path} is a description, which the engine does not find as {what}")


def _miscased(model: ResolvedDescription, references: list[Reference]) -> Iterator[Finding]:
    for path, source in references:
        if (found := model.find(path)) and found != path:
            yield wrong_case(source, path, found)


def _attachments(model: ResolvedDescription) -> list[Reference]:
    return [(link.child, child_source(link)) for link in model.links if link.kind == "attach"]


def _clip_files(model: ResolvedDescription) -> list[Reference]:
    return [(line.file.text, line.file.source) for line in model.description.anims if line.file]


def _cut_files(model: ResolvedDescription, link: Link) -> list[Reference]:
    return [(cut.file, model.argument(cut.source, 0)) for cut in link.cuts]


def materials_of(model: ResolvedDescription, link: Link, *, effects: bool) -> list[Reference]:
    """Return what a link's `Effect` lines name, or else what its `Texture` lines do."""
    chosen = (override for override in link.overrides if (override.slot is None) == effects)
    return [(path, override.source) for override in chosen if (path := model.material_path(link, override))]


def _particles(model: ResolvedDescription) -> Iterator[Link]:
    return (link for link in model.links if link.kind == "particles")
