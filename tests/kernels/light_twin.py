"""glTF's metallic-roughness model in plain NumPy, as a shader for `raster_twin.draw`."""

import numpy as np

from sprue.assets import Sampler
from sprue.assets.color import to_linear, to_srgb
from sprue.assets.transforms import normalised
from sprue.kernels.raster_light import BRIGHTEST, LEAST_ROUGHNESS
from sprue.rendering.cpu.studio import studio_tables
from sprue.rendering.cpu.surfaces import DRAWN_MAPS
from tests.kernels.raster_twin import area_of, covering, filtered, mipmapped


def dot(a, b):
    return (a * b).sum(-1, keepdims=True)


def from_table(texture, places, detail=0):
    """(n, 3) from one of the studio's tables, between the levels round each `detail`."""
    total = 0
    for number, (start, side, _) in enumerate(texture.mipmaps.levels):
        padded = texture.mipmaps.texels[start:][: (side + 2) ** 2].view(np.uint8).reshape(side + 2, -1, 4)
        found = filtered((padded[1:-1, 1:-1, :3] / 255) ** 2, places, Sampler("clamp", "clamp"))
        total += found * np.maximum(0, 1 - np.abs(detail - number))
    return total


def from_room(texture, directions, detail=0):
    places = directions[:, ::2] / np.sqrt(8 + 8 * directions[:, 1:2]) + 0.5
    return BRIGHTEST * from_table(texture, places, detail)


def radiance(base, metal, roughness, occlusion, normal, view, lamps):
    """(n, 3): what the studio's light makes of some surfaces. Directions are in the room."""
    rooms, matt, response = studio_tables()
    facing, alpha2 = dot(normal, view), roughness**4
    gain, bias, _ = from_table(response, np.hstack([facing, roughness])).T[..., None]

    def mirrored(f0):
        return (f0 * gain + bias) / (1 - (1 - gain - bias) * (f0 + (1 - f0) / 21))

    lobe = normalised((2 * facing * normal - view) * (1 - alpha2) + normal * alpha2)
    reflection = from_room(rooms, lobe, roughness * (len(rooms.mipmaps.levels) - 1))
    light = reflection * (mirrored(0.04) * (1 - metal) + mirrored(base) * metal)
    light = occlusion * (light + from_room(matt, normal) * base * (1 - metal) * (1 - mirrored(0.04)))
    f0, seen = 0.04 * (1 - metal) + base * metal, facing.clip(0, 1)
    for towards, colour in lamps.reshape(-1, 2, 3):
        half, lit = normalised(towards + view), dot(normal, towards).clip(0, 1)
        facets = alpha2 / (np.pi * (dot(normal, half).clip(0, 1) ** 2 * (alpha2 - 1) + 1) ** 2)
        hidden = sum(a * np.sqrt(alpha2 + (1 - alpha2) * b**2) for a, b in ((lit, seen), (seen, lit)))
        grazing = (1 - dot(view, half).clip(0, 1)) ** 5
        specular = (f0 + (1 - f0) * grazing) * facets * 0.5 / np.maximum(hidden, 1e-6)
        specular *= 1 + f0 * (1 / np.maximum(gain + bias, 0.1) - 1)
        diffuse = base * (1 - metal) / np.pi * 0.96 * (1 - grazing)
        light += np.pi * colour * lit * (diffuse + specular)
    return light


def shader(varyings, material, images, camera, lamps):
    """`images` has the (side, side, 4) bytes of each of the material's maps."""
    eye = np.linalg.inv(camera.view)[:3] @ (0, 0, camera.distance, 1)

    def shade(face, weights, area):
        def texels(name, read=mipmapped, decode=np.asarray):
            if name not in images:
                return np.ones((len(weights), 4))
            uvs, sampler = varyings.uvs[DRAWN_MAPS.index(name)][face], material.map(name).sampler
            return read(decode(images[name] / 255), weights @ uvs, abs(area_of(uvs) / area), sampler)

        base = texels("base_color", covering, to_linear) * to_linear(np.array(material.color))
        base *= weights @ varyings.colors[face]
        if material.unlit:
            return to_srgb(base)
        normal = normalised(weights @ varyings.normals[face])
        if "normal" in images:
            tangent = weights @ varyings.tangents[face] if len(varyings.tangents) else _own(varyings, face)
            along = normalised(tangent[:, :3] - normal * dot(normal, tangent[:, :3]))
            x, y, z, _ = (texels("normal") * 2 - 1).T[..., None]
            across = np.cross(normal, along) * np.sign(tangent[:, 3:])
            normal = normalised((along * x + across * y) * material.normal_scale + normal * z)
        _, roughness, metal, _ = texels("metallic_roughness").T[..., None]
        light = radiance(
            base[:, :3],
            metal * material.metallic,
            np.maximum(roughness * material.roughness, LEAST_ROUGHNESS),
            1 + (texels("occlusion")[:, :1] - 1) * material.occlusion_strength,
            -np.sign(area) * normal @ camera.level.T,
            normalised(eye - weights @ varyings.positions[face]) @ camera.level.T,
            lamps,
        )
        light += texels("emissive", decode=to_linear)[:, :3] * material.emissive * material.emissive_strength
        return to_srgb(np.column_stack([light.clip(0, 1), base[:, 3]]))

    return shade


def _own(varyings, face):
    """(1, 4): the way in which U grows on a face, and the sign that makes the bitangent run against V."""
    corners, uvs = varyings.positions[face], varyings.uvs[DRAWN_MAPS.index("normal")][face]
    along_u, along_v = np.linalg.solve(uvs[1:] - uvs[0], corners[1:] - corners[0])
    front = np.cross(corners[1] - corners[0], corners[2] - corners[0])
    return np.array([[*along_u, -np.cross(front, along_u) @ along_v]])
