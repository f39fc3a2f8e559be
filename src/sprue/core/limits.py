"""How much input Sprue takes. Every limit lies well above real content, and bounds time or memory."""

from typing import NamedTuple

from sprue.core.errors import LimitError

MIB = 1 << 20


class Limit(NamedTuple):
    """The largest amount of something that is accepted."""

    what: str
    most: int

    def check(self, amount: float, where: str) -> None:
        """Refuse an `amount` past the limit. `where` names the file or value."""
        if amount > self.most:
            raise LimitError(
                f"{where}: {amount:,.0f} is past the limit of {self.most:,} {self.what}",
                "if it is not damaged, split it or make it smaller",
            )


FILE_BYTES = Limit("bytes in a file", 256 * MIB)
PACK_BYTES = Limit("bytes in a pack", 1024 * MIB)
TEXT_BYTES = Limit("bytes in a Lua, MTL, JSON or TOML file", 16 * MIB)
DECOMPRESSED_BYTES = Limit("bytes after decompression", 256 * MIB)
FBX_ARRAY_BYTES = Limit("bytes of the arrays in a binary FBX file, after decompression", 512 * MIB)
NODES = Limit("nodes in a mesh file", 16_384)
VERTICES = Limit("vertices in a mesh file, instances included", 4_000_000)
TRIANGLES = Limit("triangles in a mesh file, instances included", 4_000_000)
POLYGON_CORNERS = Limit("corners of a concave polygon", 4_096)
MESH_PARTS = Limit("meshes or primitives in a mesh file, instances included", 32_768)
WEIGHTS = Limit("skin weights in a mesh file, instances included", 16_000_000)
MORPH_TARGETS = Limit("morph targets in a mesh file, those of each primitive and instance counted", 131_072)
MORPH_SPAN = Limit("vertices × morph targets in a mesh file, instances included", 256_000_000)
MORPH_DELTAS = Limit("vertices that the morph targets of a mesh file move, instances included", 16_000_000)
MORPH_CURVES = Limit("animated morph weights in all the clips of a mesh file", 262_144)
MATERIAL_MAPS = Limit("maps of one material", 64)
CLIPS = Limit("clips in a mesh file", 16_384)
DATA_OBJECTS = Limit("data objects in an .x file, instances included", 1_000_000)
X_TEXT_BYTES = Limit("bytes in a text .x file", 64 * MIB)
X_TOKENS = Limit("separate tokens in a binary .x file", 4_000_000)
X_BLOCKS = Limit("blocks in a compressed .x file", 65_536)
GLTF_VALUES = Limit("values in the JSON of a glTF file", 8_000_000)
OBJ_LINES = Limit("lines in an OBJ file", 16_000_000)
OBJ_LIBRARIES = Limit("material libraries of an OBJ file", 1_024)
OBJ_STATEMENT = Limit("characters in one statement of an OBJ or MTL file", MIB)
KEYS = Limit("animation keys in a mesh file", 16_000_000)
RETARGETED_POSES = Limit("frames × joints in the clips of a file that is retargeted", 16_000_000)
NESTING = Limit("levels of nested nodes or data", 256)
INCLUDE_DEPTH = Limit("levels of nested includes", 64)
INCLUDES = Limit("includes in a description, nested ones counted", 10_000)
INCLUDE_BYTES = Limit("bytes of a description with its includes expanded", 4 * MIB)
WORDS = Limit("words of a description with its includes expanded", 250_000)
FAULTS = Limit("faults in one description", 5_000)
ATTACHMENT_DEPTH = Limit("levels of nested attachments", 64)
ATTACHMENTS = Limit("attachments worn at once", 4_096)
TRACKS = Limit("tracks of an instance or a member of a crowd", 256)
THREADS = Limit("threads of a crowd or a fleet", 256)
BLEND_CLIPS = Limit("clips in a blend space", 64)
CROWD_JOINTS = Limit("joints (members × joints) in a crowd", 64_000_000)
FRAME_PALETTES = Limit("skinning matrices in one frame of a crowd", 128_000_000)
IMAGE_SIDE = Limit("pixels along the side of an image", 16_384)
PICTURE_SIDE = Limit("pixels along the side of a rendered picture", 4_096)
ANIMATION_PIXELS = Limit("pixels in all the frames of a rendered animation", 200_000_000)
FRAME_SIDE = Limit("pixels along the side of a sprite's frame", 2_048)
SHEET_FRAMES = Limit("frames in a sprite sheet", 65_536)
SHEET_PIXELS = Limit("pixels in all the trimmed frames of a sprite sheet", 2**30)
SPRITE_COLOURS = Limit("colours in the palette of a sprite job", 256)
SHEETS = Limit("outfits × animations in a sprite job", 1_000_000)
EXPORTED_BONES = Limit("bones in an export", 65_535)  # glTF numbers them in 16 bits
EXPORTED_SECONDS = Limit("seconds of an exported clip", 100_000_000)  # FBX counts ticks in 64 bits
LAYER_CASES = Limit("cases in one layer rule of an export", 16_384)
LOOPED_KEYS = Limit("keys that an attachment's loops add to an exported clip", 16_000_000)
MEASURED_POSES = Limit("poses sampled for the box of one clip; more are thinned out", 500_000)
VISIBILITY_GROUPS = Limit("visibility groups in a model", 64)
VISIBILITY_KEYS = Limit("keys in a visibility file", 500_000)
LUA_TOKENS = Limit("words and symbols in a Lua file", 2_000_000)
LUA_COPIES = Limit("entries that Models hand to their children and to Objects, in a tree", 5_000_000)
MOUNTS = Limit("mounts of a Model", 1_024)
LUA_PRINTS = Limit("lines that a script prints in one call", 100)
LUA_INSTRUCTIONS = Limit("Lua instructions in one call", 20_000_000)
LUA_DEPTH = Limit("levels of scripts that start each other", 16)
LUA_SECONDS = Limit("seconds of Lua in one call", 4)
LUA_CALL_BYTES = Limit("bytes of Lua memory taken in one call", 64 * MIB)
LUA_BYTES = Limit("bytes of Lua memory", 256 * MIB)
WATCH_DEPTH = Limit("levels of watches that trigger each other", 16)
WATCH_CHANGES = Limit("calls of watches that follow from one change", 10_000)
