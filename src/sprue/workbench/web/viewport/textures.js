// The images that the session has sent, and a three.js texture for each way in which one is sampled.
import { THREE } from "nicegui-scene";
import { store } from "../connection.js";

const WRAPS = {
  repeat: THREE.RepeatWrapping,
  clamp: THREE.ClampToEdgeWrapping,
  mirror: THREE.MirroredRepeatWrapping,
};
const FILTERS = {
  nearest: THREE.NearestFilter,
  linear: THREE.LinearFilter,
  nearest_mipmap_nearest: THREE.NearestMipmapNearestFilter,
  linear_mipmap_nearest: THREE.LinearMipmapNearestFilter,
  nearest_mipmap_linear: THREE.NearestMipmapLinearFilter,
  linear_mipmap_linear: THREE.LinearMipmapLinearFilter,
};
const AS_STORED = { premultiplyAlpha: "none", colorSpaceConversion: "none" };

export class Textures {
  /** Each image by its name: a texture that is never drawn, and the copies of it that are. */
  #images = new Map();

  /** Takes images from the session. The browser decodes files beside the page's thread. */
  async add(images) {
    const lacking = images.filter(({ name }) => !this.#images.has(name));
    const originals = await Promise.all(lacking.map(decode));
    lacking.forEach(({ name }, i) => this.#images.set(name, { original: originals[i], copies: new Map() }));
  }

  /** Returns the texture of a map, or null if its image was no good. Copies share their image's memory. */
  get(map, colorSpace) {
    const { original, copies } = this.#images.get(map.image);
    const key = JSON.stringify([map, colorSpace]);
    if (original && !copies.has(key)) {
      const texture = Object.assign(original.clone(), {
        colorSpace,
        channel: map.uv_set,
        wrapS: WRAPS[map.wrap_u],
        wrapT: WRAPS[map.wrap_v],
        magFilter: FILTERS[map.mag_filter ?? "linear"],
        minFilter: FILTERS[map.min_filter ?? "linear_mipmap_linear"],
        generateMipmaps: true,
        flipY: false,
        matrixAutoUpdate: false,
      });
      texture.matrix.set(...map.matrix, 0, 0, 1);
      copies.set(key, texture);
    }
    return copies.get(key) ?? null;
  }

  /** Frees every image but those with these names. */
  keepOnly(names) {
    for (const [name, { original, copies }] of this.#images) {
      if (names.includes(name)) continue;
      copies.forEach((texture) => texture.dispose());
      original?.image.close?.();
      this.#images.delete(name);
    }
  }
}

async function decode({ key, file, pixels, width, height }) {
  if (pixels) return new THREE.DataTexture(pixels, width, height);
  try {
    return new THREE.Texture(await createImageBitmap(new Blob([file]), AS_STORED));
  } catch {
    store.notice = { text: `This browser cannot decode ${key}`, hint: "save it again as PNG", tone: "error" };
    return null;
  }
}
