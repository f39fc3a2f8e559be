"""The table of dialects: every way in which they differ, apart from the severities of the rule table."""

import posixpath
from typing import Literal, NamedTuple

DialectName = Literal["fonline", "standard", "legacy"]
TEMPLATE_PREFIX = "TEMPLATE_"


class Dialect(NamedTuple):
    """The flags of a dialect. Code asks `settings.flags` for a behaviour, and never compares a name."""

    ascii_spacing: bool = False
    """A line ends only at LF or CRLF, only ASCII white space separates words, and names are UTF-8."""
    no_quotes: bool = False
    """No name can be quoted, so hints and the workbench offer no quotes."""
    engine_meshes_only: bool = False
    """Only the mesh formats that the engine bakes are checked when no description names them."""
    engine_numbers: bool = False
    """A number that underflows a double is refused, and digits past 64 bits wrap round."""
    engine_paths: bool = False
    """A path keeps doubled separators, a trailing one, and at the root a leading one."""
    ascii_clip_case: bool = False
    """Clip names ignore the case of ASCII letters only."""
    padded_least_extent: bool = False
    """An attached mesh is held to the least extent with the margin of its box, and not without."""
    parse_error_first: bool = False
    """The error at which the engine would stop reading a description is listed before all others."""
    engine_import: bool = False
    """An FBX or OBJ file has the nodes, keys and meshes that the engine finds. It ignores `InheritType`."""
    verbatim_root_paths: bool = False
    """The path of an effect or a particle system is used as it is written, `./` and `\\` included."""
    textures_beside_mesh: bool = False
    """A mesh file's textures are sought only beside it, by file name. Embedded images are not used."""
    exact_texture_case: bool = False
    """A mesh file's texture counts as missing if its name has the wrong letter case."""
    parent_textures_unchecked: bool = False
    """A fault of a mesh file's texture whose name starts with `Parent` does not stop a bake."""
    first_material_only: bool = False
    """A node shows only its first material, and an OBJ file shows none."""
    children_baked_with_parent: bool = False
    """An error in an attached mesh stops the parent, and not only the outfits that wear it."""
    skips_unused_content: bool = False
    """The skeleton, clips and textures of a mesh file are checked only where a description uses them."""
    exact_hierarchy: bool = False
    """A clip's file must have the same wrapper nodes above its skeleton as the model's mesh has."""
    engine_sampling: bool = False
    """A channel that starts after its clip holds its last key, and boxes are sampled as the engine does."""
    units_are_hexes: bool = False
    """A description's unit counts as a metre and its +Y as up, whatever its mesh file declares."""
    engine_steering: bool = False
    """`look` twists joints about their parents' X, and `leg_bones` take none of the joints below them."""
    multiline_arguments: bool = False
    """A directive's arguments may continue on later lines."""
    bare_enum_members: bool = False
    """An enum member needs no `Type::`, and an unknown name counts as 0."""
    one_bone_cuts: bool = False
    """`Cut` may have five arguments, with one bone in place of two."""
    speed_plus_multiplies: bool = False
    """`Speed+` multiplies."""
    numbered_meshes: bool = False
    """`Mesh`, `Subset`, `DisableSubset` and `Parent` take the numbers of meshes and of their subsets."""
    material_parts: bool = False
    """A `.x` mesh with several materials is split into the drawables `Name`, `Name_2` and so on."""
    paths_from_description: bool = False
    """A path in a template starts at the description that includes it, or failing that at the template."""
    underscore_templates: bool = False
    """A description whose name starts with `_` is a template too."""
    resource_folders: bool = False
    """Textures are sought in `textures/` first, effects in `effects/`, and a path may start at the root."""
    name_list: bool = False
    """`DefineNames.lst` at the root is read, unless `enums` names such a list."""
    old_spellings: bool = False
    """`All` and `ModelFile` may be in any letter case, a number may start with `+`, and a clip with `-`."""
    skips_absent_layers: bool = False
    """`DisableLayer` passes over a layer that is out of range, with a warning."""
    loaded_anims_only: bool = False
    """A clip may be a number. With a list of names, an `Anim` without its clip yields to a later one."""
    negative_layer_is_none: bool = False
    """`Layer -1` selects no layer, so a `Root` after it returns to the default link."""


DIALECTS: dict[DialectName, Dialect] = {
    "fonline": Dialect(
        ascii_spacing=True,
        no_quotes=True,
        engine_meshes_only=True,
        engine_numbers=True,
        engine_paths=True,
        ascii_clip_case=True,
        padded_least_extent=True,
        parse_error_first=True,
        engine_import=True,
        verbatim_root_paths=True,
        textures_beside_mesh=True,
        exact_texture_case=True,
        parent_textures_unchecked=True,
        first_material_only=True,
        children_baked_with_parent=True,
        skips_unused_content=True,
        exact_hierarchy=True,
        engine_sampling=True,
        units_are_hexes=True,
        engine_steering=True,
    ),
    "standard": Dialect(),
    "legacy": Dialect(
        units_are_hexes=True,
        engine_steering=True,
        multiline_arguments=True,
        bare_enum_members=True,
        one_bone_cuts=True,
        speed_plus_multiplies=True,
        numbered_meshes=True,
        material_parts=True,
        paths_from_description=True,
        underscore_templates=True,
        resource_folders=True,
        name_list=True,
        old_spellings=True,
        skips_absent_layers=True,
        loaded_anims_only=True,
        negative_layer_is_none=True,
    ),
}


def is_template(path: str, dialect: DialectName = "standard") -> bool:
    """Return whether a path names a description that is only there to be included."""
    prefixes = (TEMPLATE_PREFIX, "_") if DIALECTS[dialect].underscore_templates else TEMPLATE_PREFIX
    return posixpath.basename(path).startswith(prefixes) and path.lower().endswith(".fo3d")
