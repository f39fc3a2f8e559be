// The light on the subject. "pbr" materials stand in the studio of `sprue render`, which turns with the camera.
import { THREE } from "nicegui-scene";

const TOWARDS_SUN = new THREE.Vector3(-0.4, 0.9, 0.4).normalize();
const SHADOW_PIXELS = 1024;
/** How far a surface is lifted before its shadow is looked up, so that it does not shadow itself. */
const SHADOW_BIAS_PIXELS = 3;

/** GLSL: the light on a "plain" material, from a sky, a warm sun and a cool lamp at the camera. */
export const PLAIN_LIGHT = `
  vec3 plainLight(vec3 viewNormal) {
    vec3 normal = (vec4(viewNormal, 0.0) * viewMatrix).xyz;
    return 0.54 * mix(${rgb(0xb4b0bc)}, vec3(1.0), 0.5 + 0.5 * normal.y)
      + 0.42 * ${rgb(0xfff4e6)} * max(dot(normal, vec3(${TOWARDS_SUN.toArray()})), 0.0)
      + 0.28 * ${rgb(0xe6eeff)} * max(viewNormal.z, 0.0);
  }
`;

function rgb(hex) {
  return `(vec3(${hex >> 16}, ${(hex >> 8) & 255}, ${hex & 255}) / 255.0)`;
}

export class Lights {
  /** Whether any "pbr" material shows. While none does, the shadow falls as from the sun of `PLAIN_LIGHT`. */
  isInStudio = false;
  #scene;
  /** The first alone throws shadows. */
  #lamps = [new THREE.DirectionalLight()];
  #directions = [];
  #room = null;
  #target = new THREE.Object3D();
  #reach = 1;

  constructor(scene) {
    const [key] = this.#lamps;
    Object.assign(key, { castShadow: true, target: this.#target });
    key.shadow.mapSize.setScalar(SHADOW_PIXELS);
    key.shadow.radius = 2;
    this.#scene = scene.add(key, this.#target);
  }

  /** Takes what `surfaces.studio` returns. */
  setStudio({ lamps, room: { width, height, pixels } }) {
    lamps.forEach(({ colour }, index) => {
      const lamp = (this.#lamps[index] ??= new THREE.DirectionalLight());
      lamp.color.fromArray(colour);
      this.#scene.add(Object.assign(lamp, { intensity: Math.PI, target: this.#target }));
    });
    this.#directions = lamps.map(({ direction }) => new THREE.Vector3(...direction).normalize());
    const halves = Uint16Array.from(pixels, THREE.DataUtils.toHalfFloat);
    this.#room?.dispose();
    this.#room = Object.assign(new THREE.DataTexture(halves, width, height), {
      type: THREE.HalfFloatType,
      mapping: THREE.EquirectangularReflectionMapping,
      magFilter: THREE.LinearFilter,
      minFilter: THREE.LinearFilter,
      needsUpdate: true,
    });
  }

  /** Fits the shadow to a ball around the subject. */
  surround(center, reach) {
    const { shadow } = this.#lamps[0];
    this.#target.position.copy(center);
    this.#reach = reach;
    Object.assign(shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach });
    Object.assign(shadow.camera, { near: 0, far: 4 * reach }).updateProjectionMatrix();
    shadow.normalBias = (SHADOW_BIAS_PIXELS * 2 * reach) / SHADOW_PIXELS;
  }

  /** Turns the studio about the vertical with a camera. */
  follow(camera) {
    const right = new THREE.Vector3().setFromMatrixColumn(camera.matrixWorld, 0);
    const turn = this.#scene.environmentRotation.set(0, Math.atan2(-right.z, right.x), 0);
    this.#scene.environment = this.isInStudio ? this.#room : null;
    this.#lamps.forEach((lamp, index) => {
      const towards = this.isInStudio ? this.#directions[index].clone().applyEuler(turn) : TOWARDS_SUN;
      lamp.position.copy(this.#target.position).addScaledVector(towards, this.#reach);
    });
  }
}
