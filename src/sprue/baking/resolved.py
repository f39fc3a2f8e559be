"""A description with the files that it names looked up. Rules check it, and it becomes a `Definition`."""

from collections.abc import Collection, Iterator
from functools import cached_property

from sprue.assets import Clip, Skeleton
from sprue.baking.clip_files import ClipFile, clip_file
from sprue.baking.lookup import LISTING, Lookup, is_absolute, particle_paths, texture_paths
from sprue.baking.matching import Mapped, Match, match_clips
from sprue.baking.mesh_store import Loader, MeshCache, MeshStore
from sprue.baking.old_anims import with_loaded_anims
from sprue.baking.source_mesh import BASE_CLIP, SourceMesh
from sprue.core.diagnostics import Source
from sprue.core.settings import Settings
from sprue.core.tree import Tree, join
from sprue.core.wildcards import has_wildcards, matching
from sprue.fo3d import AnimLine, Description, Parser, Word, is_description
from sprue.fo3d.paths import resource_path
from sprue.fo3d.quoting import speller
from sprue.fo3d.subsets import Subset
from sprue.formats import MESH_SUFFIXES
from sprue.model import Link, Override, Pair
from sprue.model.model import unique_names
from sprue.retargeting.transfer import played_names


class BakeContext:
    """The parser, lookups and meshes that the descriptions of one tree share."""

    def __init__(self, tree: Tree, settings: Settings, load: Loader, cache: MeshCache | None = None) -> None:
        self.tree, self.settings = tree, settings
        self.lookup = Lookup(tree, speller(settings.flags))
        self.parser = Parser(tree, settings)
        self.meshes = MeshStore(tree, settings, self.lookup, load, cache)
        self.resolved: dict[str, ResolvedDescription] = {}

    def resolve(self, path: str) -> "ResolvedDescription":
        """Return the resolved form of a description or a bare mesh file, by its true path."""
        if path not in self.resolved:
            description = self.parser.parse(path) if is_description(path) else self.parser.bare(path)
            self.resolved[path] = ResolvedDescription(self, description)
        return self.resolved[path]

    def files_behind(self, files: set[str]) -> frozenset[str]:
        """Return these paths, and all that has been sought so far for the models and meshes among them."""
        files = files.union(*(self.resolved[path].files for path in files & self.resolved.keys()))
        meshes = self.meshes.entries
        return frozenset(files.union(*(meshes[path].files for path in files & meshes.keys())))

    def forget(self, changed: set[str]) -> set[str]:
        """Drop the meshes and descriptions that depend on these files, and return their paths."""
        came_or_went = self.lookup.refresh(changed)
        self.parser.forget(changed)
        dropped: set[str] = set()
        stale = set(changed)
        if came_or_went:  # a new file may be the one that was sought in another letter case
            folded = {path.casefold() for path in changed}
            sought = set().union(
                *(mesh.files for mesh in self.meshes.entries.values()),
                *(model.files for model in self.resolved.values()),
            )
            stale |= {LISTING, *(file for file in sought if file.casefold() in folded)}
        while stale:
            meshes = {path for path, mesh in self.meshes.entries.items() if not stale.isdisjoint(mesh.files)}
            models = {path for path, model in self.resolved.items() if not stale.isdisjoint(model.files)}
            for path in meshes:
                del self.meshes.entries[path]
            for path in models:
                del self.resolved[path]
            stale = meshes | models
            dropped |= stale
        return dropped


class ResolvedDescription:
    """A description that opens the files it names on demand. A missing or unreadable one is `None`."""

    def __init__(
        self, context: BakeContext, description: Description, settled: Collection[Source] = ()
    ) -> None:
        self.context, self.description = context, description
        self.path, self.settings = description.path, context.settings
        self.links = (description.default, *description.links)
        self.settled = settled
        """The sources of the `Attach` links that the rules pass over, such as those that a rebake knows."""
        self.unsettled = [link for link in self.links if link.source not in settled]
        self.is_bare = not is_description(self.path)
        self.files = set(description.files)
        """Every path that has been looked for so far on behalf of this description."""
        if self.settings.flags.loaded_anims_only:
            self.description = with_loaded_anims(description, self.settings, self.clip_file)

    def find(self, path: str) -> str | None:
        """Return the true path of a file, whatever the letter case, and record the dependency."""
        found = self.context.lookup.find(path)
        self.files.add(path)
        if found:
            self.files.add(found)
        return found

    def open(self, path: str | None) -> SourceMesh | None:
        """Return a mesh file, whatever the letter case, and record the dependency."""
        found = path and self.find(path)
        entry = self.context.meshes.get(found) if found else None
        return entry if isinstance(entry, SourceMesh) else None

    @cached_property
    def mesh_path(self) -> str | None:
        """The true path of the model file."""
        return self.find(self.description.model.text) if self.description.model else None

    @cached_property
    def mesh(self) -> SourceMesh | None:
        return self.open(self.mesh_path)

    def child(self, link: Link) -> "ResolvedDescription | None":
        """Return the model that an `Attach` link attaches."""
        path = self.find(link.child) if link.kind == "attach" else None
        return self.context.resolve(path) if path else None

    @cached_property
    def children(self) -> list[tuple[Link, "ResolvedDescription"]]:
        """Each `Attach` link whose file exists, with the model that it attaches, unless it is settled."""
        return [(link, child) for link in self.unsettled if (child := self.child(link))]

    def with_attachments(self) -> Iterator["ResolvedDescription"]:
        """Yield the model and all that it may attach, to any depth. Files are opened only as needed."""
        models, seen = [self], {self.path}
        for model in models:
            yield model
            children = {c.path: c for c in filter(None, map(model.child, model.links)) if c.path not in seen}
            models += children.values()
            seen.update(children)

    def owner(self, link: Link) -> "ResolvedDescription | None":
        """Return the model that a link's modifiers change: the child for an `Attach`, else this one."""
        return self if link.kind in ("default", "root") else self.child(link)

    def target(self, link: Link) -> SourceMesh | None:
        """Return the mesh that a link's modifiers change."""
        owner = self.owner(link)
        return owner.mesh if owner else None

    @cached_property
    def overridden(self) -> set[tuple[int | None, str]]:
        """The slot and the drawable ("" for all) of each `Texture` and `Effect` on the model's own mesh."""
        own = (
            (link, item) for link in self.links if link.kind in ("default", "root") for item in link.overrides
        )
        return {(item.slot, name) for link, item in own for name in self.selected_on(link, item.mesh)}

    def selected_on(self, link: Link, selector: str) -> list[str]:
        """Return the drawables of a link's target that a selector stands for, or else the selector."""
        target = self.target(link) if Subset.parse(selector) else None
        return (target and target.selected(selector)) or [selector]

    def material_path(self, link: Link, override: Override) -> str | None:
        """Return the path that a `Texture` or `Effect` asks for; `None` for `Parent` or with no mesh."""
        if override.from_parent:
            return None
        owner, lookup, is_old = self.owner(link), self.context.lookup, self.settings.flags.resource_folders
        if override.slot is None:
            old = lookup.old_effect_paths(owner.mesh_path if owner else None, override.name) if is_old else []
            return next(filter(self.find, old), self.from_root(override.name))
        if not owner or not owner.mesh_path:
            return None
        places = [resource_path(owner.mesh_path, override.name, self.settings.flags)]
        if not self.settings.flags.textures_beside_mesh and is_absolute(override.name):
            places += texture_paths(owner.mesh_path, override.name, strict=False)
        old = [lookup.old_texture_path(override.name)] if is_old else []
        return next(filter(self.find, old + places), places[0])

    def from_root(self, written: str) -> str:
        """Return the resource path of an effect or a particle system, which starts at the root."""
        return written if self.settings.flags.verbatim_root_paths else join("", written)

    def particles(self, link: Link) -> str | None:
        """Return the true path of a link's baked particle system, if the tree has it in either form."""
        baked, *authored = particle_paths(self.from_root(link.child))
        if found := self.find(baked):
            return found
        source = next(filter(None, map(self.find, authored)), None)
        return source and f"{source.rpartition('.')[0]}.{baked.rpartition('.')[2]}"

    def clip_file(self, line: AnimLine) -> SourceMesh | None:
        """Return the mesh file that holds the clip of an `Anim`."""
        return self.open(line.file.text) if line.file else self.mesh

    def paths_of(self, word: Word) -> list[str]:
        """Return the true paths of the mesh files that a `Clips` line names, and record the dependencies."""
        if (found := self.find(word.text)) or not has_wildcards(word.text):
            return [found] if found else []
        self.files.add(LISTING)
        return [*filter(self.find, matching(word.text, self.context.tree.paths(*MESH_SUFFIXES)))]

    @cached_property
    def clip_files(self) -> dict[str, ClipFile]:
        """The files with clips that `Clips` lines name, in order and by path. The model's own is not one."""
        named = [(word, path) for word in self.description.clips for path in self.paths_of(word)]
        self.context.meshes.preload(path for _, path in named)
        found: dict[str, ClipFile] = {}
        for word, path in named:
            file = None if path in found or path == self.mesh_path else self.open(path)
            if self.mesh and file and file.read.clips:
                found[path] = clip_file(word, file, self.mesh)
        return found

    def is_retargeted(self, file: SourceMesh) -> bool:
        """Return whether the clips of a file reach the model through a `Clips` line."""
        return file.path in self.clip_files and self.clip_files[file.path].bones.is_usable

    @cached_property
    def mapped(self) -> dict[Pair, Mapped]:
        """The `Anim` lines whose clips were found, by pair, in file order."""
        found = {}
        for line in self.description.anims:
            if (mesh := self.clip_file(line)) and (clip := self._clip(mesh, line.clip.text)):
                found[line.pair] = Mapped(line, mesh, clip)
        return found

    def _clip(self, file: SourceMesh, name: str) -> Clip | None:
        """Return the clip that an `Anim` means. A retargeted one also goes by the name that it plays by."""
        if not self.is_retargeted(file):
            return file.clip(name)
        played, own = played_names(file.asset, file.path), file.clip(name)
        keys = [key for key in played if name == BASE_CLIP or name.lower() == played[key].lower()]
        return own if own and own.name in played else file.asset.clips[keys[0]] if keys else None

    @cached_property
    def selected(self) -> list[Mapped]:
        """The first mapping of each clip that is not retargeted, in the order that the rig takes them in."""
        first = {m.ref: m for m in reversed(self.mapped.values()) if not self.is_retargeted(m.mesh)}
        return [first[ref] for ref in sorted(first)]

    @cached_property
    def clip_names(self) -> tuple[str, ...]:
        """The names that the model's clips will play by: its `Model.clip_names`."""
        clips = [(self.mesh.path, name) for name in self.mesh.read.clips] if self.mesh else []
        for path, file in self.clip_files.items():
            names = played_names(file.mesh.asset, path).values() if file.bones.is_usable else ()
            clips += [(path, name) for name in names]
        return unique_names(
            dict.fromkeys([*clips, *((each.ref.file, each.ref.name) for each in self.selected)])
        )

    @cached_property
    def rig(self) -> Skeleton:
        """The nodes of the model's mesh, and the joints that its clips add."""
        return self._matched[0]

    @property
    def matches(self) -> list[Match]:
        """How the rig takes in each of the `selected` clips."""
        return self._matched[1]

    @cached_property
    def _matched(self) -> tuple[Skeleton, list[Match]]:
        return match_clips(self.mesh, self.selected)

    @cached_property
    def joints(self) -> frozenset[str]:
        """The names in the model's rig."""
        return frozenset(self.rig.index)

    @cached_property
    def garments(self) -> list[tuple[Link, "ResolvedDescription"]]:
        """The `children` that have no `Link`, and so share the model's skeleton."""
        return [(link, child) for link, child in self.children if not link.bone]

    def sought_for(self, link: Link) -> set[str]:
        """Return the paths that a link leads to: its child, textures, effects and cuts."""
        before, self.files = self.files, set()
        self.child(link)
        materials = (self.material_path(link, override) for override in link.overrides)
        for path in filter(None, (*materials, *(cut.file for cut in link.cuts))):
            self.find(path)
        sought, self.files = self.files, before
        self.files |= sought
        return sought

    def sought_for_wearer(self) -> set[str]:
        """Return the paths that the model needs whatever it attaches: its mesh, clips and root links."""
        description = self.description
        words = (
            description.model,
            *description.geometry_exceptions,
            *(line.file for line in description.anims),
        )
        named = {path for word in words if word for path in (word.text, self.find(word.text)) if path}
        named.update(path for word in description.clips for path in self.paths_of(word))
        return named.union(*(self.sought_for(link) for link in self.links if link.kind != "attach"))

    def rest_of_line(self, source: Source) -> str:
        """Return the text from a word or an item to the end of its line, or "" for a place without a line."""
        return self.context.parser.page(source.file).rest_of_line(source) if source.line else ""

    def argument(self, keyword: Source, index: int) -> Source:
        """Return the place of an argument of the statement that starts at `keyword`."""
        return self.description.statement(keyword).arguments[index].source


def child_source(link: Link) -> Source:
    """Return the place of the path that an attachment names."""
    return link.set_by["Attach"][0]
