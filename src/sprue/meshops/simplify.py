"""Simplifies meshes by collapsing edges, cheapest first. One list of collapses gives every level of detail.

A *point* is all the vertices that stay together in every pose. A *wedge* is those of a point that differ only
in their normals, so a point on a seam of UVs, colours or materials has several.

A collapse moves a point onto a neighbour, whose skin weights and morph targets it takes. Each of its wedges
joins the neighbour's wedge on the same side of the seam, or else comes along with its own UVs. So no face
ever spans a seam, and no weight is ever blended.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from sprue.assets import Drawable
from sprue.assets.material import UV_SETS
from sprue.core.arrays import Array, Doubles, Floats, Ints
from sprue.core.errors import SprueError
from sprue.meshops.edge_collapse import Surface, collapse_edges, has_area
from sprue.meshops.merge import concatenate, weld
from sprue.meshops.refit import fitting_moves
from sprue.meshops.select import compacted

_BEND, _SLIDE, _SHADE, _MORPH = 0.03, 0.2, 0.02, 0.5
"""What attributes count as, in distance. A whole weight and a whole colour are parts of the mesh's diagonal,
and a texture's slide and a morph target's move are parts of their own length."""
_PAINT = (*UV_SETS, "colors")


class Collapses(NamedTuple):
    """The S collapses of some meshes, whose V vertices and W wedges lie end to end.

    Points are numbered below W too.
    """

    wedges: Ints
    """(V,): the wedge of each vertex."""
    points: Ints
    """(W,): the point of each wedge, before any collapse."""
    targets: Ints
    """(2, W): what each wedge joins, and what each point moves onto."""
    steps: Ints
    """(2, W): which collapse does that, or S for none."""
    errors: Floats
    """(S + 1,): about how far the resting surface has moved after so many collapses. It never falls."""
    costs: Floats
    """(S + 1,): what orders the collapses: an error times a root of the area moved. It never falls."""
    counts: Ints
    """(S + 1,): how many triangles are left after so many collapses."""

    @classmethod
    def checked(cls, arrays: Mapping[str, Array], vertices: int, name: str) -> Self:
        """Take arrays that may come from a pack. Raises `SprueError` if they do not fit the meshes."""
        if arrays.keys() == {*cls._fields}:
            made, count = cls(**arrays), arrays["points"].size
            shapes = [(vertices,), (count,), (2, count), (2, count), *[(max(made.errors.size, 1),)] * 3]
            if [(each.shape, each.dtype.kind) for each in made] == [*zip(shapes, "iiiiffi", strict=True)]:
                indices = np.concatenate([made.wedges, made.points, *made.targets])
                if ((indices >= 0) & (indices < count)).all():
                    return made
        raise SprueError(f"the stored levels of detail of {name} do not fit its mesh", "bake again")

    def after(self, step: int) -> Array:
        """Return (2, W): where each wedge and each point has ended up after so many collapses."""
        moved = np.where(self.steps < step, self.targets, np.arange(len(self.points)))
        for _ in range(len(self.points).bit_length()):
            moved = np.take_along_axis(moved, moved, 1)
        return moved


def collapses_of(meshes: Sequence[Drawable], rest: Doubles) -> Collapses:
    """Work out the collapses of some meshes of one rig, whose joints rest at (J, 4, 4) matrices."""
    joined, owners = concatenate(meshes), _owners(meshes)
    positions = _resting(joined, rest)
    size = float(np.linalg.norm(np.ptp(positions, axis=0)))
    motion = np.column_stack([_BEND * size * _bends(joined), *_morph_moves(joined, rest)])
    leaders, points = weld(positions, motion)
    firsts, wedges = weld(points, owners, *(joined.vertices.values(name) for name in _PAINT))
    paint = np.column_stack(_paint_values(joined, positions, size))
    surface = Surface(
        positions[leaders], _varying(motion[leaders]), _varying(paint[firsts]), points[firsts], owners[firsts]
    )
    return Collapses(wedges, points[firsts], *collapse_edges(surface, wedges[joined.triangles]))


def simplified(meshes: Sequence[Drawable], rest: Doubles, collapses: Collapses, step: int) -> list[Drawable]:
    """Return some meshes of one material each after so many collapses. Some may have no face left."""
    if not step:
        return list(meshes)
    joined, owners, (wedges, points) = concatenate(meshes), _owners(meshes), collapses.after(step)
    own_points = collapses.points[collapses.wedges]
    faces = joined.triangles[has_area(points[own_points[joined.triangles]])]
    looks = _nearest(joined.normals, faces.ravel(), collapses.wedges, wedges[collapses.wedges[faces.ravel()]])
    looks, corners = compacted(looks)
    ends = points[own_points[looks]]
    kinds = own_points * len(meshes) + owners
    bodies = _nearest(joined.normals, looks, kinds, ends * len(meshes) + owners[looks])

    resting, places = _resting(joined, rest), np.zeros((len(points), 3))
    places[own_points] = resting
    homes = points[own_points[joined.triangles]]
    moves = fitting_moves(resting[joined.triangles], homes, places, homes[has_area(homes)])[ends]
    palette = (rest[joined.joints] @ joined.offsets)[:, :3, :3]
    skins = np.einsum("vk,vkij->vij", joined.weights[bodies], palette[joined.influences[bodies]])
    positions = joined.positions[bodies] + np.einsum("vij,vj->vi", np.linalg.pinv(skins), moves)

    done, corners, first = [], corners.reshape(-1, 3), 0
    for number, mesh in enumerate(meshes):
        rows, triangles = compacted(corners[owners[faces[:, 0]] == number])
        surfaces = {name: values[looks[rows] - first] for name, values in mesh.vertices.attributes.items()}
        vertices = mesh.vertices.take(bodies[rows] - first).replace(
            **surfaces | {"positions": positions[rows]}
        )
        materials = mesh.triangle_materials[: len(triangles)]
        done.append(replace(mesh, vertices=vertices, triangles=triangles, triangle_materials=materials))
        first += len(mesh.vertices)
    return done


def _nearest(normals: Floats, olds: Array, kinds: Array, wanted: Array) -> Array:
    """Return, for each of some old vertices, the vertex of a wanted kind that has the nearest normal."""
    found, changed = olds.copy(), np.flatnonzero(kinds[olds] != wanted)
    order = np.argsort(kinds, kind="stable")
    starts, ends = (kinds[order].searchsorted(wanted[changed], side) for side in ("left", "right"))
    sizes = np.maximum(ends - starts, 1)
    firsts, seekers = np.cumsum(sizes) - sizes, np.repeat(changed, sizes)
    choices = order.take(np.repeat(starts - firsts, sizes) + np.arange(len(seekers)), mode="clip")
    likeness = np.einsum("ni,ni->n", normals[choices], normals[olds[seekers]])
    found[changed] = np.where(ends > starts, choices[np.lexsort((-likeness, seekers))[firsts]], olds[changed])
    return found


def _owners(meshes: Sequence[Drawable]) -> Array:
    return np.repeat(np.arange(len(meshes)), [len(mesh.vertices) for mesh in meshes])


def _resting(mesh: Drawable, rest: Doubles, weights: Sequence[float] = ()) -> Doubles:
    """Return the (V, 3) positions about their middle, with the morph targets at some weights or else at 0."""
    names = [target.name for target in mesh.morphs]
    centre = (rest[mesh.joints[0]] @ mesh.offsets[0])[:3] @ np.append(mesh.positions.mean(0), 1)
    return np.asarray(mesh.posed(rest, dict(zip(names, weights or [0.0] * len(names), strict=True))) - centre)


def _varying(values: Array) -> Doubles:
    """Return the columns that are not constant, less their means."""
    return np.asarray((values - values.mean(0))[:, np.ptp(values, axis=0) > 0], float)


def _bends(mesh: Drawable) -> Doubles:
    """Return (V, 4): the skin weights, projected so that distances between them stay about the same."""
    directions = np.random.default_rng(0).normal(size=(mesh.joints.max() + 1, 4))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return np.asarray((directions[mesh.joints][mesh.influences] * mesh.weights[..., None]).sum(1))


def _morph_moves(mesh: Drawable, rest: Doubles) -> list[Doubles]:
    """Return two (V, 3) moves by all morph targets at once, with weights that keep them from cancelling."""
    rng, shape = np.random.default_rng(0), (2 * bool(mesh.morphs), len(mesh.morphs))
    weights = _MORPH * rng.choice([-1, 1], shape) * rng.uniform(0.5, 1, shape)
    return [_resting(mesh, rest, own) - _resting(mesh, rest) for own in weights.tolist()]


def _paint_values(mesh: Drawable, positions: Doubles, size: float) -> list[Array]:
    """Return the colours and the UVs, each scaled to the distance that a change of it counts as."""
    values = [_SHADE * size * mesh.vertices.values("colors")]
    if any(material.maps for material in mesh.shown_materials):
        uvs = mesh.uvs.astype(float)
        sides, mapped = (np.diff(each[mesh.triangles], axis=1) for each in (positions, uvs))
        area = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).sum()
        values.append(_SLIDE * min(np.sqrt(area / (np.abs(np.linalg.det(mapped)).sum() + 1e-30)), size) * uvs)
    return values
