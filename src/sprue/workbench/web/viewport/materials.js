// A three.js material for each that `surfaces.py` describes. They are kept for as long as their images are.
import { THREE } from "nicegui-scene";
import { PLAIN_LIGHT } from "./lights.js";
import { Textures } from "./textures.js";

/** After uploading a texture of more pixels than this, the page attends to the user before it goes on. */
const MANY_PIXELS = 1024 * 1024;

export class Materials {
  #textures = new Textures();
  /** Each material by the JSON of its description, with the names of its images. */
  #made = new Map();

  /** Makes a scene's materials, and calls `upload` with each of their textures. */
  async load({ textures, batches }, upload) {
    await this.#textures.add(textures);
    for (const { material: described } of batches.flatMap((batch) => batch.ranges)) {
      const key = JSON.stringify(described);
      if (this.#made.has(key)) continue;
      const material = this.#make(described);
      this.#made.set(key, { material, images: Object.values(described.maps).map((map) => map.image) });
      for (const texture of Object.values(material).filter((value) => value?.isTexture)) {
        upload(texture);
        if (texture.image.width * texture.image.height > MANY_PIXELS) await new Promise((go) => setTimeout(go));
      }
    }
  }

  /** Returns the material of a range of a scene that has been loaded. */
  get(described) {
    return this.#made.get(JSON.stringify(described)).material;
  }

  /** Frees every image but those with these names, and the materials that needed the others. */
  keepOnly(names) {
    for (const [key, { material, images }] of this.#made) {
      if (images.every((name) => names.includes(name))) continue;
      material.dispose();
      this.#made.delete(key);
    }
    this.#textures.keepOnly(names);
  }

  #make(described) {
    const { shading, alpha, cutoff, cull, maps } = described;
    const map = (name, space = THREE.NoColorSpace) => (maps[name] ? this.#textures.get(maps[name], space) : null);
    return Object.assign(SHADINGS[shading](map, described), {
      vertexColors: true,
      side: cull ? THREE.FrontSide : THREE.DoubleSide,
      alphaTest: alpha === "mask" ? cutoff : 0,
      // Coverage blends without sorting. The blend factors keep the canvas itself opaque.
      alphaToCoverage: alpha === "blend",
      blending: alpha === "blend" ? THREE.CustomBlending : THREE.NormalBlending,
      blendSrc: THREE.OneFactor,
      blendDst: THREE.ZeroFactor,
      blendSrcAlpha: THREE.ZeroFactor,
      blendDstAlpha: THREE.OneFactor,
    });
  }
}

/** For each of `DrawMaterial.shading`, what makes its material. `map` returns a map's texture, or null. */
const SHADINGS = {
  unlit: (map) => new THREE.MeshBasicMaterial({ map: map("base_color") }),

  plain: (map) =>
    Object.assign(new THREE.MeshLambertMaterial({ map: map("base_color") }), {
      onBeforeCompile(shader) {
        shader.fragmentShader = PLAIN_LIGHT + shown(shader, "diffuseColor.rgb * plainLight(normal)");
      },
    }),

  pbr: (map, { metallic, roughness, emissive, normal_scale, occlusion_strength }) =>
    Object.assign(new THREE.MeshStandardMaterial(), {
      map: map("base_color", THREE.SRGBColorSpace),
      metalness: metallic,
      metalnessMap: map("metallic_roughness"),
      roughness,
      roughnessMap: map("metallic_roughness"),
      normalMap: map("normal"),
      normalScale: new THREE.Vector2(normal_scale, normal_scale),
      aoMap: map("occlusion"),
      aoMapIntensity: occlusion_strength,
      emissive: new THREE.Color(...emissive),
      emissiveMap: map("emissive", THREE.SRGBColorSpace),
      onBeforeCompile(shader) {
        shader.fragmentShader = shown(shader, "sRGBTransferOETF(vec4(outgoingLight, 1.0)).rgb");
      },
    }),
};

/** Returns a built-in fragment shader, changed to write the colour that a GLSL expression gives. */
function shown({ fragmentShader }, colour) {
  return fragmentShader.replace("#include <opaque_fragment>", `outgoingLight = ${colour};\n$&`);
}
