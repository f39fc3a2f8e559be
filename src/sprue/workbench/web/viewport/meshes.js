// The subject's triangles. They arrive posed, with each material's alpha mode and culling already decided.
import { THREE } from "nicegui-scene";

const WHITE = 0;

export class Meshes extends THREE.Group {
  /** Each texture by its number, with the materials that use it. */
  #textures = new Map();

  constructor() {
    super();
    this.#addTexture({ number: WHITE, width: 1, height: 1, pixels: new Uint8Array(4).fill(255) });
  }

  /** Replaces every batch. `kept` has the numbers of the textures that the session expects to stay. */
  setScene({ batches, textures, kept }) {
    const old = [...this.children];
    for (const number of this.#textures.keys()) {
      if (number !== WHITE && !kept.includes(number)) this.#dropTexture(number);
    }
    textures.forEach((texture) => this.#addTexture(texture));
    this.clear();
    batches.forEach((batch) => this.add(this.#mesh(batch)));
    old.forEach((mesh) => mesh.geometry.dispose());
  }

  /** Sets the posed vertices of every batch, and returns whether any has moved. */
  setPose(poses) {
    let hasMoved = false;
    poses.forEach(({ positions, normals }, index) => {
      const { geometry } = this.children[index];
      hasMoved ||= geometry.attributes.position.array.some((value, i) => value !== positions[i]);
      geometry.attributes.position.copyArray(positions).needsUpdate = true;
      geometry.attributes.normal.copyArray(normals).needsUpdate = true;
      geometry.boundingSphere = null;
    });
    return hasMoved;
  }

  /** Returns the corners of the faces that show: all of them, or those of one rig. */
  corners(rig = null) {
    return this.children.flatMap(({ geometry: { index, attributes, groups }, userData }) =>
      groups
        .filter((_, i) => rig === null || userData.rigs[i] === rig)
        .flatMap(({ start, count }) => [...new Set(index.array.subarray(start, start + count))])
        .map((vertex) => new THREE.Vector3().fromBufferAttribute(attributes.position, vertex)),
    );
  }

  /** Returns the number of the rig that a ray meets first, or null. */
  rigAt(raycaster) {
    const [hit] = raycaster.intersectObjects(this.children);
    return hit ? hit.object.userData.rigs[hit.face.materialIndex] : null;
  }

  #mesh({ uvs, colors, triangles, ranges }) {
    const vectors = () => new THREE.BufferAttribute(new Float32Array((uvs.length / 2) * 3), 3);
    const geometry = new THREE.BufferGeometry()
      .setIndex(new THREE.BufferAttribute(triangles, 1))
      .setAttribute("position", vectors().setUsage(THREE.DynamicDrawUsage))
      .setAttribute("normal", vectors().setUsage(THREE.DynamicDrawUsage))
      .setAttribute("uv", new THREE.BufferAttribute(uvs, 2))
      .setAttribute("color", new THREE.BufferAttribute(colors, 4));
    let start = 0;
    ranges.forEach((range, index) => {
      geometry.addGroup(start, range.triangles * 3, index);
      start += range.triangles * 3;
    });
    const materials = ranges.map((range) => this.#material(range));
    const userData = { rigs: ranges.map((range) => range.rig) };
    return Object.assign(new THREE.Mesh(geometry, materials), {
      userData,
      frustumCulled: false,
      castShadow: true,
    });
  }

  #material({ texture, alpha, cutoff, cull }) {
    const { map, materials } = this.#textures.get(texture);
    const key = [alpha, cutoff, cull].join();
    if (!materials.has(key)) {
      const side = cull ? THREE.FrontSide : THREE.DoubleSide;
      const alphaTest = alpha === "mask" ? cutoff : 0;
      const material = new THREE.MeshLambertMaterial({ map, side, alphaTest, vertexColors: true });
      // Coverage blends without sorting. The blend factors keep the canvas itself opaque.
      material.alphaToCoverage = alpha === "blend";
      material.blending = alpha === "blend" ? THREE.CustomBlending : THREE.NormalBlending;
      material.blendSrc = material.blendDstAlpha = THREE.OneFactor;
      material.blendDst = material.blendSrcAlpha = THREE.ZeroFactor;
      materials.set(key, material);
    }
    return materials.get(key);
  }

  #addTexture({ number, width, height, pixels }) {
    const map = new THREE.DataTexture(pixels, width, height);
    map.wrapS = map.wrapT = THREE.RepeatWrapping;
    map.magFilter = THREE.LinearFilter;
    map.minFilter = THREE.LinearMipmapLinearFilter;
    map.generateMipmaps = map.needsUpdate = true;
    this.#dropTexture(number);
    this.#textures.set(number, { map, materials: new Map() });
  }

  #dropTexture(number) {
    const texture = this.#textures.get(number);
    texture?.map.dispose();
    texture?.materials.forEach((material) => material.dispose());
    this.#textures.delete(number);
  }
}
