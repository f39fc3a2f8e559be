// Handles that move, rotate and scale. A drag only measures an amount along one axis of a basis that the
// session gave; the session turns that into Move, Rot and Scale, and poses the part.
import { THREE } from "nicegui-scene";

const COLORS = ["#ff5d6c", "#7ddc5b", "#57a5ff"];
const HOT = "#fff3b0";
const SIZE_PIXELS = 84;
const REACH_PIXELS = 9;
const RING_STEPS = 64;
const SNAP = { move: 0.05, rotate: 15, scale: 0.1 };

export class Gizmo {
  #camera;
  #handles = [];
  #drag = null;
  #hot = null;

  constructor(camera) {
    this.#camera = camera;
  }

  get isDragging() {
    return this.#drag !== null;
  }

  /** Builds the handles of a tool from a column-major `matrix` and its `free` axes. Null removes them. */
  place(tool, basis) {
    this.#handles = [];
    if (!basis) return;
    const matrix = new THREE.Matrix4().fromArray(basis.matrix);
    const origin = new THREE.Vector3().setFromMatrixPosition(matrix);
    const axes = [0, 1, 2].map((axis) => new THREE.Vector3().setFromMatrixColumn(matrix, axis));
    const size = SIZE_PIXELS * this.#camera.pixelSize(origin);
    const arms = axes.map((axis) => axis.clone().setLength(size));
    for (const axis of basis.free) {
      const [along, u, v] = [0, 1, 2].map((step) => arms[(axis + step) % 3]);
      const path =
        tool === "rotate"
          ? ring(origin, u, v)
          : [0.18, 1].map((t) => origin.clone().addScaledVector(along, t));
      this.#handles.push({ tool, axis, path, origin, unit: axes[axis].length() / size });
    }
    if (tool === "scale" && basis.free.length === 3)
      this.#handles.push({ tool, axis: null, path: [origin], origin });
  }

  draw(pen) {
    for (const { tool, axis, path, origin } of this.#handles) {
      const color = axis === this.#hot?.axis ? HOT : (COLORS[axis] ?? "#ffffff");
      pen.lines([path], "#14171ca0", 5);
      pen.lines([path], color, 2.5);
      const beyond = path.at(-1).clone().multiplyScalar(2).sub(origin);
      if (tool !== "rotate") pen.marker(path.at(-1), color, 9, tool === "move" ? 3 : 4, beyond);
    }
  }

  /** Lights the handle under the pointer, and returns whether there is one. */
  hover(pointer) {
    const grips = this.#handles.flatMap((handle) => this.#grips(handle, pointer));
    this.#hot = grips
      .filter((grip) => grip.distance < REACH_PIXELS)
      .sort((a, b) => a.distance - b.distance)[0];
    return Boolean(this.#hot);
  }

  grab(pointer) {
    this.#drag = this.hover(pointer) ? { ...this.#hot, start: pointer, last: pointer, swept: 0 } : null;
    return this.isDragging;
  }

  /** Returns the whole drag so far, in units, degrees or as a factor. A null axis is all three. */
  drag(pointer, snap) {
    const { tool, axis } = this.#drag;
    const amount = tool === "rotate" ? this.#turned(pointer) : this.#pulled(pointer);
    const snapped = snap ? Math.round(amount / SNAP[tool]) * SNAP[tool] : amount;
    return { tool, axis, amount: tool === "scale" ? Math.max(snapped, 0.01) : snapped };
  }

  release() {
    this.#drag = null;
  }

  #pulled(pointer) {
    const { tool, axis, start, path, origin, unit } = this.#drag;
    const moved = pointer.clone().sub(start);
    if (axis === null) return 2 ** ((moved.x - moved.y) / SIZE_PIXELS);
    const arm = this.#camera.pixel(path.at(-1)).sub(this.#camera.pixel(origin));
    const arms = moved.dot(arm) / Math.max(arm.lengthSq(), REACH_PIXELS ** 2);
    return tool === "move" ? arms / unit : 1 + arms;
  }

  /** Returns the degrees turned: around a ring that faces the camera, or along one seen from its edge. */
  #turned(pointer) {
    const { start, last, path, origin, tangent } = this.#drag;
    const centre = this.#camera.pixel(origin);
    const spoke = (pixel) => pixel.clone().sub(centre);
    const facing = spoke(this.#camera.pixel(path[0])).cross(spoke(this.#camera.pixel(path[RING_STEPS / 4])));
    if (Math.abs(facing) < 0.35 * SIZE_PIXELS ** 2) {
      return THREE.MathUtils.radToDeg(pointer.clone().sub(start).dot(tangent) / SIZE_PIXELS);
    }
    const step = Math.atan2(spoke(last).cross(spoke(pointer)), spoke(last).dot(spoke(pointer)));
    Object.assign(this.#drag, { last: pointer, swept: this.#drag.swept + step });
    return THREE.MathUtils.radToDeg(this.#drag.swept * Math.sign(facing));
  }

  /** Returns each segment of a handle with its distance from the pointer and its direction on the screen. */
  #grips(handle, pointer) {
    const pixels = handle.path.map((point) => this.#camera.pixel(point));
    if (!pixels.every(Boolean)) return [];
    const nearness = (point) =>
      point.distanceTo(this.#camera.active.position) < handle.origin.distanceTo(this.#camera.active.position);
    return pixels.map((from, i) => {
      const run = (pixels[i + 1] ?? from).clone().sub(from);
      const share = THREE.MathUtils.clamp(pointer.clone().sub(from).dot(run) / (run.lengthSq() || 1), 0, 1);
      const distance = from.clone().addScaledVector(run, share).distanceTo(pointer);
      // Where the two sides of a ring overlap, the near one wins.
      return { ...handle, distance: distance - (nearness(handle.path[i]) ? 1 : 0), tangent: run.normalize() };
    });
  }
}

function ring(origin, u, v) {
  return Array.from({ length: RING_STEPS + 1 }, (_, step) => {
    const angle = (2 * Math.PI * step) / RING_STEPS;
    return origin.clone().addScaledVector(u, Math.cos(angle)).addScaledVector(v, Math.sin(angle));
  });
}
