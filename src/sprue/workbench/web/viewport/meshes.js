// The subject's triangles. They arrive morphed and skinned, with each range's material already decided.
import { THREE } from "nicegui-scene";

const UV_SETS = ["uv", "uv1", "uv2", "uv3"];
/** Each array of a pose, with the attribute that takes it and the numbers to a vertex. */
const POSED = { positions: ["position", 3], normals: ["normal", 3], tangents: ["tangent", 4] };

export class Meshes extends THREE.Group {
  /** Replaces every batch. `materials` is a `Materials` that has loaded their scene. */
  setBatches(batches, materials) {
    const old = [...this.children];
    this.clear();
    batches.forEach((batch) => this.add(meshOf(batch, materials)));
    old.forEach((mesh) => mesh.geometry.dispose());
  }

  /** Sets the posed vertices of every batch, and returns whether any has changed. */
  setPose(poses) {
    let hasChanged = false;
    poses.forEach((pose, index) => {
      const { geometry } = this.children[index];
      for (const [key, values] of Object.entries(pose)) {
        const [name, size] = POSED[key];
        if (!geometry.hasAttribute(name)) {
          const attribute = new THREE.BufferAttribute(new Float32Array(values.length), size);
          geometry.setAttribute(name, attribute.setUsage(THREE.DynamicDrawUsage));
        }
        hasChanged ||= geometry.attributes[name].array.some((value, i) => value !== values[i]);
        geometry.attributes[name].copyArray(values).needsUpdate = true;
      }
      geometry.boundingSphere = null;
    });
    return hasChanged;
  }

  /** Returns the corners of the faces that show: all of them, or those of one rig. */
  corners(rig = null) {
    return this.children.flatMap(({ geometry: { index, attributes, groups }, userData }) =>
      groups
        .filter((_, i) => rig === null || userData.ranges[i].rig === rig)
        .flatMap(({ start, count }) => [...new Set(index.array.subarray(start, start + count))])
        .map((vertex) => new THREE.Vector3().fromBufferAttribute(attributes.position, vertex)),
    );
  }

  /** Returns the `rig`, the `drawable` and the `point` that a ray meets first, or null. */
  hit(raycaster) {
    const [hit] = raycaster.intersectObjects(this.children);
    if (!hit) return null;
    const { rig, drawable } = hit.object.userData.ranges[hit.face.materialIndex];
    return { rig, drawable, point: hit.point };
  }
}

function meshOf({ uv_sets, colors, triangles, ranges }, materials) {
  const geometry = new THREE.BufferGeometry()
    .setIndex(new THREE.BufferAttribute(triangles, 1))
    .setAttribute("color", new THREE.BufferAttribute(colors, 4));
  uv_sets.forEach((uvs, set) => uvs && geometry.setAttribute(UV_SETS[set], new THREE.BufferAttribute(uvs, 2)));
  let start = 0;
  ranges.forEach((range, index) => {
    geometry.addGroup(start, range.triangles * 3, index);
    start += range.triangles * 3;
  });
  const own = ranges.map((range) => materials.get(range.material));
  return Object.assign(new THREE.Mesh(geometry, own), {
    userData: { ranges },
    frustumCulled: false,
    castShadow: true,
    receiveShadow: own.some((material) => material.isMeshStandardMaterial),
  });
}
