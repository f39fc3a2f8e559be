"""The fuzz targets. An input that is accepted is also put to use, since that must not fail either."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fuzz import lua_files, nnl_files, oddities, pictures, project, samples
from fuzz.envelopes import glb_of, opened_glb, opened_pack, pack_of
from sprue import SprueError, nnl
from sprue.api.inspect.meshes import summarise_asset
from sprue.api.inspect.visibility import summarise_container, summarise_visibility
from sprue.api.logged import collected_warnings
from sprue.assets import Asset
from sprue.core.config import load_settings, stray_bone_maps
from sprue.core.dialects import DIALECTS
from sprue.core.tree import MemoryTree
from sprue.demo.capture import dance_bvh
from sprue.fo3d import DIRECTIVES
from sprue.formats import parse_asset
from sprue.formats.fbx_writer import write_fbx
from sprue.formats.gltf_writer import write_glb
from sprue.formats.images import check_image, decode_image
from sprue.formats.nnl import read_container
from sprue.pack import pack_asset, unpack_asset
from sprue.rendering.sheets.palette_files import gimp_palette, parse_palette
from sprue.retargeting import BoneMap, retargeted


class Target(NamedTuple):
    """A parser to fuzz: a function that parses and uses an input, and what to build inputs from."""

    use: Callable[[bytes], None]
    seeds: Sequence[bytes]
    """Valid inputs to start from."""
    words: Sequence[str] = ()
    """Words of the format that the seeds lack, for mutations to insert."""
    trials: int = 150
    """How many changed seeds the test suite tries. A reader that starts a process for each gets fewer."""

    def run(self, data: bytes) -> bool:
        """Try one input, and return whether it is accepted."""
        # Huge numbers that are each finite may overflow when they are multiplied. That is still a result.
        with contextlib.suppress(SprueError), np.errstate(all="ignore"):
            self.use(data)
            return True
        return False


def use_mesh(data: bytes, name: str, mtl: bytes = oddities.MTL) -> Asset:
    asset = parse_asset(data, name, MemoryTree({"flag.mtl": mtl}))
    summarise_asset(asset, name)
    for clip in asset.clips.values():
        asset.bounds(clip.name, clip.duration * 0.4)
    try:
        unpack_asset(pack_asset(asset), name)
    except SprueError as error:
        raise AssertionError("what was read cannot be stored") from error
    return asset


def directx() -> Target:
    objects = samples.x_objects(samples.flag())
    plain = [samples.x_text(objects), samples.x_binary(objects)]
    seeds = [*plain, *map(samples.x_compressed, plain), samples.x_binary(objects, 64), oddities.X]
    return Target(lambda data: use_mesh(data, "flag.x"), seeds, ["{", "}", '""', "template", "#", "<0>"])


def use_glb(data: bytes, name: str = "flag.glb") -> None:
    asset = use_mesh(data if data.startswith(b"glTF") else glb_of(data), name)
    write_glb(replace(asset, images={}))


def gltf() -> Target:
    glb = write_glb(samples.flag())
    words = ["STEP", "CUBICSPLINE", "SCALAR", "VEC2", "VEC4", "MAT2", "weights", "data:;base64,A", "a%00.bin"]
    return Target(use_glb, [glb, opened_glb(glb), oddities.gltf(), oddities.morphing_gltf()], words)


def vrm() -> Target:
    words = ["VRM", "VRMC_vrm", "VRMC_springBone", "VRMC_materials_mtoon", "VRM_USE_GLTFSHADER"]
    return Target(lambda data: use_glb(data, "flag.vrm"), oddities.avatars(), words)


def meshopt() -> Target:
    words = ["ATTRIBUTES", "TRIANGLES", "INDICES", "NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"]
    return Target(use_glb, [opened_glb((pictures.SEEDS / "meshopt.glb").read_bytes())], words)


def draco() -> Target:
    seed = opened_glb((pictures.SEEDS / "draco.glb").read_bytes())
    return Target(use_glb, [seed], ["SCALAR", "VEC2", "VEC4"], trials=8)


def fbx() -> Target:
    morphing = replace(use_mesh(glb_of(oddities.morphing_gltf()), "flag.glb"), images={})
    seeds = [write_fbx(samples.flag()), write_fbx(morphing)]
    return Target(lambda data: use_mesh(data, "flag.fbx"), seeds, trials=8)


def obj() -> Target:
    seeds = [samples.obj_text(samples.flag()), oddities.OBJ]
    return Target(lambda data: use_mesh(data, "flag.obj"), seeds, ["\\", "#", "g", "l", "s"])


def mtl() -> Target:
    def use(data: bytes) -> None:
        asset = use_mesh(samples.obj_text(samples.flag()) + oddities.OBJ, "flag.obj", data)
        if any(note.code == "material-unreadable" for note in asset.notes):
            raise SprueError("a faulty library is only noted, which counts here as refusing it")

    words = ["-s", "-o", "-bm", "-mm", "-t", "norm", "map_Ke", "map_Pm", "Ks", "d", "spectral", "\\"]
    return Target(use, [oddities.MTL, oddities.RICH_MTL], words)


def use_image(data: bytes) -> None:
    with contextlib.suppress(SprueError):
        check_image(data, "crest")
    pixels = decode_image(data, "crest")
    assert pixels.dtype == np.uint8 and pixels.shape[2:] == (4,) and pixels.size


def palette() -> Target:
    def use(data: bytes) -> None:
        colours = parse_palette(data, "colours")
        assert parse_palette(gimp_palette("again", colours), "again.gpl") == colours

    seeds = [*pictures.PALETTES, pictures.saved("PNG"), pictures.saved("PNG", "P")]
    return Target(use, seeds, ["#", ";", "//", "Channels:", "GIMP Palette", "JASC-PAL", "#fff", "²"])


def settings() -> Target:
    """Fuzz `sprue.toml`. Form feeds start a script with enums, and then an old game's list of names."""

    def use(data: bytes) -> None:
        files = zip(("sprue.toml", "critters.fos", "DefineNames.lst"), data.split(b"\f"), strict=False)
        tree = MemoryTree({"flag.glb": b"", **dict(files)})
        stray_bone_maps(tree, load_settings(tree))

    seed = b"\f".join([oddities.TOML, b"///@ Enum CritterStateAnim Club = 5\n", oddities.NAME_LIST])
    return Target(use, [seed], ['""', '"["', '"../*"', "[]", "{}", "true", "*", "**", "Anim1Club"])


def bvh() -> Target:
    """Fuzz motion capture, and retarget whatever skeleton comes of it, in both directions."""
    lines = dance_bvh().splitlines(keepends=True)
    motion = lines.index(b"MOTION\n")
    seed = b"".join([*lines[: motion + 1], b"Frames: 2\n", *lines[motion + 2 : motion + 5]])
    dancer = use_mesh(seed, "dance.bvh")

    def use(data: bytes) -> None:
        asset = use_mesh(data, "dance.bvh")
        for bones in (BoneMap(asset, dancer), BoneMap(dancer, asset)):
            if bones.is_usable and bones.source_rig.asset.clips:
                retargeted(bones, "dance.bvh")

    return Target(use, [seed], ["ROOT", "Xscale", "LeftHandIndex1", "Bip01", "twist", "1e30"])


def visibility() -> Target:
    """Fuzz visibility files, and asset containers, into which other animations are written too."""
    keys = [nnl.KeyFrame(0, 0b10), nnl.KeyFrame(4, 0), nnl.KeyFrame(9, 0b1100)]
    animations = [nnl.Animation(keys, keys[1:]), nnl.Animation([], keys[:1])]
    sample = nnl.AnimationContainer(0b110, 0b1100, animations)
    bare = nnl.encode(sample)

    def use_asset(data: bytes) -> None:
        assert not nnl.is_of_type(data)
        before = read_container(data, "")
        summarise_container(before, "")
        with collected_warnings():
            written = nnl.encode_into(sample, data)
        assert nnl.is_asset(written), "what was written is not recognised"
        after = read_container(written, "")
        kept = {index: before.entry(index) for index in before.spans}
        assert {index: after.entry(index) for index in after.spans} == kept | {9: bare}

    def use(data: bytes) -> None:
        if nnl.is_asset(data):
            use_asset(data)
        elif not nnl.is_of_type(data):
            nnl.decode(data)
            raise AssertionError("it is read, but not recognised")
        container = nnl.decode(data)
        summarise_visibility(container, "")
        assert nnl.decode(nnl.encode(container)) == container
        tracks = nnl.to_tracks(container)
        assert nnl.to_tracks(nnl.from_tracks(tracks)) == tracks

    entries = {0: nnl_files.MODEL, 1: b"", 2: nnl_files.skeletal(10, 10), 9: nnl_files.SHORT}
    assets = [nnl_files.asset(entries), nnl_files.asset(entries | {9: bare, 11: b"last"})]
    return Target(use, [bare, *assets])


def description() -> Target:
    """Fuzz descriptions. The first byte chooses the dialect, and a form feed starts the template."""

    def use(data: bytes) -> None:
        text, _, template = data[1:].partition(b"\f")
        baker = project.baker([*DIALECTS][sum(data[:1]) % len(DIALECTS)], text, template)
        baker.diagnostics(project.MODEL)
        project.play(baker)

    text = project.DESCRIPTION + b"\f" + project.TEMPLATE
    seeds = [bytes([3 + [*DIALECTS].index(dialect)]) + text for dialect in ("standard", "legacy")]
    seeds += [
        bytes([3 + [*DIALECTS].index("fonline")]) + b"Model flag.obj\nLayer 1 Value 1 Attach flag.obj\n"
    ]
    words = [project.MODEL, "All", "Parent", "Base", "-", "%a%", "flag.obj", '"', '"a-b #"', "*.glb", "**/"]
    return Target(use, seeds, [*DIRECTIVES, *words])


def pack() -> Target:
    """Fuzz a baked tree. An input replaces a pack or the manifest, and is given a correct checksum."""
    bundle = project.bundle()
    manifest = bundle.open().manifest
    model, mesh = manifest.models[project.MODEL], manifest.meshes["flag.glb"]
    (cover,) = {name for name in manifest.derived.values() if b'"tucks"' in bundle.stored[name]}

    def use(data: bytes) -> None:
        if b'"sprue-bake"' in data:
            project.play(project.baked(data, bundle.stored))
        else:
            changed = {
                model if b'"definition"' in data else cover if b'"tucks"' in data else mesh: pack_of(data)
            }
            project.play(project.baked(bundle.manifest, bundle.stored | changed))

    return Target(
        use, [*(opened_pack(bundle.stored[name]) for name in (model, mesh, cover)), bundle.manifest]
    )


def save() -> Target:
    library = project.ships()

    def use(data: bytes) -> None:
        entity = library.restore(data)
        entity.update(0.1)
        entity.instance.bounds()
        saved = entity.save()
        try:
            library.restore(saved)
        except SprueError as error:
            raise AssertionError("what was saved cannot be restored") from error

    freighter = library.spawn("freighter", seed=7)
    freighter["alert"] = 1
    freighter.attach("pod", at="hull.Bay3", name="extra")
    gun = freighter.parts["gun"].instance
    gun.root_motion = True
    gun.blend({"Deploy": 0, "Stow": 1}, at=0.3)
    gun.play_clip("Stow", track=1, mask={"Lift": 0.5}, additive=True, once=True)
    gun.aim("Pitch", (3, 2, 1), chain=["Yaw"], limit=60)
    gun.reach("Barrel", (0, 0.1, 0.1), pole=(0, 1, 0), relative_to="Base")
    freighter.update(0.1)
    seeds = [entity.save().encode() for entity in (freighter, library.spawn("shuttle"))]
    return Target(use, seeds, ["freighter", "shuttle", "heavy_turret", "hull.Bay1", "extra.Bay1"])


TARGETS: dict[str, Callable[[], Target]] = {
    "fo3d": description,
    "x": directx,
    "gltf": gltf,
    "vrm": vrm,
    "meshopt": meshopt,
    "draco": draco,
    "fbx": fbx,
    "obj": obj,
    "mtl": mtl,
    "bvh": bvh,
    "nnl": visibility,
    "dds": lambda: Target(use_image, pictures.dds_files()),
    "ktx2": lambda: Target(use_image, pictures.ktx2_files()),
    "palette": palette,
    "toml": settings,
    "pack": pack,
    "save": save,
    "lua": lambda: Target(lua_files.use, lua_files.SEEDS, lua_files.WORDS, trials=40),
}
