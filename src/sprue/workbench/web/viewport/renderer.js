// Draws the subject with three.js, under lights, on a grid and a floor that takes its shadow.
import { THREE } from "nicegui-scene";
import { Lights } from "./lights.js";
import { Materials } from "./materials.js";
import { Meshes } from "./meshes.js";

// Colours are drawn as they are stored. Only a "pbr" material works in linear light, and it encodes its own.
THREE.ColorManagement.enabled = false;

const BACKDROP = new THREE.Color(0x262b34);
const GRID = new THREE.Color(0x4a5262);
const GRID_CELLS = 12;

export class SceneRenderer {
  meshes = new Meshes();
  #scene = new THREE.Scene();
  #lights = new Lights(this.#scene);
  #materials = new Materials();
  #floor = new THREE.Group();
  #renderer;

  constructor(canvas) {
    this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.#renderer.outputColorSpace = THREE.LinearSRGBColorSpace;
    this.#renderer.setClearColor(BACKDROP);
    this.#renderer.shadowMap.enabled = true;
    this.#floor.add(grid(), shadowCatcher());
    this.#scene.add(this.#floor, this.meshes);
  }

  /** Decodes and uploads what a scene needs, a piece at a time, while the last scene can still be drawn. */
  async load(scene) {
    if (scene.studio) this.#lights.setStudio(scene.studio);
    await this.#materials.load(scene, (texture) => this.#renderer.initTexture(texture));
  }

  /** Shows a scene that has been loaded. Its meshes need a pose before they are drawn. */
  setScene({ batches, kept }) {
    this.meshes.setBatches(batches, this.#materials);
    this.#materials.keepOnly(kept);
    this.#lights.isInStudio = this.meshes.children.some((mesh) => mesh.receiveShadow);
  }

  /** Fits the floor and the shadow to a subject's box. Returns the length of a grid cell. */
  surround(box) {
    const { center, radius } = box.getBoundingSphere(new THREE.Sphere());
    const reach = 1.5 * (radius || 1);
    const cell = [1, 2, 5, 10]
      .map((n) => n * 10 ** Math.floor(Math.log10(reach / 8)))
      .find((n) => n >= reach / 8);
    this.#floor.scale.setScalar(cell);
    this.#floor.position.y = box.min.y < -radius / 10 ? box.min.y : 0; // a ship's origin is in its middle
    this.#lights.surround(center, reach);
    return cell;
  }

  resize(width, height) {
    this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.#renderer.setSize(width, height, false);
  }

  draw(camera) {
    this.#lights.follow(camera);
    this.#renderer.render(this.#scene, camera);
  }
}

/** Returns a grid of unit cells, which fades into the backdrop. */
function grid() {
  const points = [];
  for (let line = -GRID_CELLS; line <= GRID_CELLS; line++) {
    for (let step = -GRID_CELLS; step < GRID_CELLS; step++) {
      points.push([line, 0, step], [line, 0, step + 1], [step, 0, line], [step + 1, 0, line]);
    }
  }
  const color = ([x, , z]) => GRID.clone().lerp(BACKDROP, Math.min(1, Math.hypot(x, z) / GRID_CELLS) ** 0.7);
  const geometry = new THREE.BufferGeometry()
    .setAttribute("position", new THREE.Float32BufferAttribute(points.flat(), 3))
    .setAttribute(
      "color",
      new THREE.Float32BufferAttribute(
        points.flatMap((p) => color(p).toArray()),
        3,
      ),
    );
  const material = new THREE.LineBasicMaterial({ vertexColors: true, depthWrite: false });
  return Object.assign(new THREE.LineSegments(geometry, material), { renderOrder: -1 });
}

function shadowCatcher() {
  const plane = new THREE.PlaneGeometry(2 * GRID_CELLS, 2 * GRID_CELLS).rotateX(-Math.PI / 2);
  const material = new THREE.ShadowMaterial({ opacity: 0.32, depthWrite: false });
  return Object.assign(new THREE.Mesh(plane, material), { receiveShadow: true });
}
