"""Assets made of cards, and what glTF's specification says that their surfaces look like."""

import io

import numpy as np
from PIL import Image

from sprue.assets import Asset, Material, Placement, Sampler, TextureRef
from tests.cards import image
from tests.runtime.kit import drawable, skeleton

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
RIG = skeleton(Cards=("", (0, 0, 0)))
CORNERS_AND_INSIDE = np.vstack([np.eye(3), np.random.default_rng(0).dirichlet([0.3] * 3, 200)])
"""Barycentric weights, most of them near an edge."""


def box(left, top, right, bottom):
    """The UVs of a card."""
    return SQUARE * (right - left, bottom - top) + (left, top)


def paint(name="paint", sampler=None, placement=None, alpha="opaque", **fields):
    """A material. A field whose value is a string or a `TextureRef` is a map."""
    maps = {key: value for key, value in fields.items() if isinstance(value, str | TextureRef)}
    material = Material(name, alpha=alpha, **{key: fields[key] for key in fields.keys() - maps.keys()})
    for key, ref in maps.items():
        own = TextureRef(ref, placement or Placement(), sampler or Sampler()) if isinstance(ref, str) else ref
        material = material.with_map(key, own)
    return material


def cards(*items, images=None, **attributes):
    """Squares in a row. Each item is a material, or a material and (4, 2) UVs. Arrays are saved as PNG."""
    items = [(item, SQUARE) if isinstance(item, Material) else item for item in items]
    materials = tuple(dict.fromkeys(material for material, _ in items))
    mesh = drawable(
        RIG,
        "Cards",
        [(x + 1.1 * n, 1 - y, 0) for n in range(len(items)) for x, y in SQUARE],
        [np.add(face, 4 * n) for n in range(len(items)) for face in ((0, 2, 1), (0, 3, 2))],
        uvs=np.concatenate([uvs for _, uvs in items]),
        materials=materials,
        triangle_materials=np.repeat([materials.index(material) for material, _ in items], 2),
        **attributes,
    )
    files = {key: own if isinstance(own, bytes) else image(own) for key, own in (images or {}).items()}
    return Asset(RIG, (mesh,), images=files)


def noise(side, seed=0, alpha=False, height=None):
    pixels = np.random.default_rng(seed).integers(0, 256, (height or side, side, 4), np.uint8)
    pixels[..., 3] |= 0 if alpha else 255
    return pixels


def waves(side, seed=0, low=40, high=215):
    """A smooth image that tiles."""
    x, y = np.meshgrid(*[(np.arange(side) + 0.5) / side * 2 * np.pi] * 2)
    planes = [np.sin(x + seed + n) * np.cos(y + 2 * n) for n in range(3)]
    return (
        np.dstack([*((low + high + (high - low) * plane) / 2 for plane in planes), x * 0 + 255])
        .round()
        .astype("u1")
    )


def decoded(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"))


def sizes(asset):
    return [decoded(data).shape[1::-1] for data in asset.images.values()]


def draws(asset):
    return len({material for mesh in asset.drawables for material in mesh.shown_materials})


def linear(values):
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def srgb(values):
    return np.where(values <= 0.0031308, values * 12.92, 1.055 * np.abs(values) ** (1 / 2.4) - 0.055)


def mipmap(texels, level):
    """The means of blocks of 2^level texels."""
    height, width, step = *texels.shape[:2], 2**level
    return texels.reshape(height // step, step, width // step, step, 4).mean((1, 3))


def sample(texels, sampler, uvs):
    """Read (height, width, 4) numbers at (n, 2) UVs, as OpenGL does."""

    def read(x, y):
        places = []
        for index, count, wrap in zip((x, y), texels.shape[1::-1], sampler[:2], strict=True):
            tile, within = np.divmod(index, count)
            mirrored = np.where(tile % 2, count - 1 - within, within)
            places.append({"repeat": within, "mirror": mirrored, "clamp": index.clip(0, count - 1)}[wrap])
        return texels[places[1].astype(int), places[0].astype(int)]

    points = uvs * texels.shape[1::-1]
    if sampler.mag_filter == "nearest":
        return read(*np.floor(points).T)
    (x, y), (across, down) = np.floor(points - 0.5).T, ((points - 0.5) % 1).T[..., None]
    upper, lower = (read(x, row) * (1 - across) + read(x + 1, row) * across for row in (y, y + 1))
    return upper * (1 - down) + lower * down


def surface(asset, weights=CORNERS_AND_INSIDE, level=0):
    """What shading gets at some points of each face, out of 255, by name. Colours are sRGB."""
    pixels, found = {key: decoded(data) / 255 for key, data in asset.images.items()}, {}
    for mesh in asset.drawables:
        for index in mesh.used_materials:
            faces = mesh.triangles[mesh.triangle_materials == index]
            for name, values in _surface(mesh, mesh.materials[index], faces, pixels, weights, level).items():
                found.setdefault(name, []).append(255 * values)
    return {name: np.concatenate(values) for name, values in found.items()}


def differences(before, after, **options):
    """The greatest difference in each property of two assets' surfaces, out of 255."""
    one, other = surface(before, **options), surface(after, **options)
    return {name: float(np.abs(one[name] - other[name]).max()) for name in one}


def _surface(mesh, material, faces, pixels, weights, level):
    def read(name, default=(1, 1, 1, 1), is_color=False):
        if not (ref := material.map(name)):
            return np.tile(np.array(default, float), (len(faces) * len(weights), 1))
        uv_set, offset, angle, scale = ref.placement
        uvs = (weights @ mesh.vertices.values(f"uvs{uv_set or ''}")[faces].astype(float)).reshape(
            -1, 2
        ) * scale
        uvs = uvs @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) + offset
        texels = pixels[ref.key]
        texels = np.dstack([linear(texels[..., :3]), texels[..., 3]]) if is_color else texels
        return sample(mipmap(texels, level), ref.sampler, uvs)

    base, metal = read("base_color", is_color=True), read("metallic_roughness")
    alpha = base[:, 3] * material.color[3] * read("opacity")[:, 0]
    normal = (read("normal", (0.5, 0.5, 1, 1))[:, :3] * 2 - 1) * (
        material.normal_scale,
        material.normal_scale,
        1,
    )
    light = read("emissive", is_color=True)[:, :3] * material.emissive * material.emissive_strength
    return {
        "color": srgb(base[:, :3] * linear(np.array(material.color[:3]))),
        "alpha": {"opaque": 1 + 0 * alpha, "blend": alpha, "mask": 1.0 * (alpha >= material.alpha_cutoff)}[
            material.alpha
        ],
        "metallic": metal[:, 2] * material.metallic * read("metallic")[:, 0],
        "roughness": metal[:, 1] * material.roughness * read("roughness")[:, 0],
        "occlusion": 1 + material.occlusion_strength * (read("occlusion")[:, 0] - 1),
        "normal": normal / np.linalg.norm(normal, axis=1, keepdims=True) / 2,
        "emissive": srgb(light / 4),
    }
