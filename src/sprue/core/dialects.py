"""The table of dialects: every way in which they differ, apart from the severities of the rule table."""

import posixpath
from typing import Literal, NamedTuple

DialectName = Literal["fonline", "standard", "legacy"]
TEMPLATE_PREFIX = "TEMPLATE_"


class Dialect(NamedTuple):
    """The flags of a dialect. Code asks `settings.flags` for a behaviour, and never compares a name."""

    ascii_spacing: bool = False
    """A line ends only at LF or CRLF, and only ASCII white space separates words."""
    engine_meshes_only: bool = False
    """Only the mesh formats that the engine bakes are checked when no description names them."""
    verbatim_root_paths: bool = False
    """The path of an effect or a particle system is used as it is written, `./` and `\\` included."""
    textures_beside_mesh: bool = False
    """A mesh file's textures are sought only beside it, by file name. Embedded images are not used."""
    exact_texture_case: bool = False
    """A mesh file's texture counts as missing if its name has the wrong letter case."""
    first_material_only: bool = False
    """A node shows only its first material, and an OBJ file shows none."""
    children_baked_with_parent: bool = False
    """An error in an attached mesh stops the parent, and not only the outfits that wear it."""
    skips_unused_content: bool = False
    """The skeleton, clips and textures of a mesh file are checked only where a description uses them."""
    exact_hierarchy: bool = False
    """A clip's file must have the same wrapper nodes above its skeleton as the model's mesh has."""
    engine_sampling: bool = False
    """A channel that starts after its clip holds its last key, and boxes always interpolate between keys."""
    units_are_hexes: bool = False
    """A description's unit counts as a metre and its +Y as up, whatever its mesh file declares."""
    multiline_arguments: bool = False
    """A directive's arguments may continue on later lines."""
    bare_enum_members: bool = False
    """An enum member needs no `Type::`, and an unknown name counts as 0."""
    one_bone_cuts: bool = False
    """`Cut` may have five arguments, with one bone in place of two."""
    speed_plus_multiplies: bool = False
    """`Speed+` multiplies."""
    numbered_meshes: bool = False
    """`Mesh` takes the number of a mesh, and `Subset` and `DisableSubset` the numbers of its materials."""
    material_parts: bool = False
    """A `.x` mesh with several materials is split into the drawables `Name`, `Name_2` and so on."""
    paths_from_description: bool = False
    """A path in a template starts at the description that includes it, or failing that at the template."""
    underscore_templates: bool = False
    """A description whose name starts with `_` is a template too."""


DIALECTS: dict[DialectName, Dialect] = {
    "fonline": Dialect(
        ascii_spacing=True,
        engine_meshes_only=True,
        verbatim_root_paths=True,
        textures_beside_mesh=True,
        exact_texture_case=True,
        first_material_only=True,
        children_baked_with_parent=True,
        skips_unused_content=True,
        exact_hierarchy=True,
        engine_sampling=True,
        units_are_hexes=True,
    ),
    "standard": Dialect(),
    "legacy": Dialect(
        units_are_hexes=True,
        multiline_arguments=True,
        bare_enum_members=True,
        one_bone_cuts=True,
        speed_plus_multiplies=True,
        numbered_meshes=True,
        material_parts=True,
        paths_from_description=True,
        underscore_templates=True,
    ),
}


def is_template(path: str, dialect: DialectName = "standard") -> bool:
    """Return whether a path names a description that is only there to be included."""
    prefixes = (TEMPLATE_PREFIX, "_") if DIALECTS[dialect].underscore_templates else TEMPLATE_PREFIX
    return posixpath.basename(path).startswith(prefixes) and path.lower().endswith(".fo3d")
