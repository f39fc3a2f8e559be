// Joins the camera, the renderer, the overlays and the pointer. It draws only when something has changed.
import { THREE } from "nicegui-scene";
import { shallowRef, triggerRef, watchEffect } from "vue";
import { listen, prepareWith, store } from "../connection.js";
import { Camera } from "./camera.js";
import { drawChosen, drawOutlines, drawJoints, drawNames, drawSkeleton, jointAt, points } from "./overlays.js";
import { Pen } from "./pen.js";
import { SceneRenderer } from "./renderer.js";
import { tools } from "./tools.js";

const CLICK_PIXELS = 4;

export class View {
  #element;
  #renderer;
  #pen;
  #scene = { subject: null, joints: [] };
  #frame = { outlines: [], joints: [] };
  #joints = [];
  #pointer = null;
  #pressed = null;
  /** The tool whose handle is being dragged. */
  #grabbed = null;
  /** Triggered to draw the overlay, which also draws itself when what its tools read changes. */
  #overlayClock = shallowRef();
  #isFramed = false;
  #isDue = false;
  #isSceneDue = false;

  /** Starts drawing in `element`. `onCell` is called with the length of a grid cell when that changes. */
  constructor(element, sceneCanvas, overlayCanvas, onCell) {
    this.#element = element;
    this.#renderer = new SceneRenderer(sceneCanvas);
    this.camera = new Camera(overlayCanvas, () => this.redraw());
    this.#pen = new Pen(overlayCanvas, this.camera);
    this.onCell = onCell;
    this.#resize();
    watchEffect(() => this.#drawOverlay(this.#overlayClock.value));
    new ResizeObserver(() => this.#resize()).observe(element);
    prepareWith(({ scene }) => scene && this.#renderer.load(scene));
    listen((message) => this.#receive(message));
    addEventListener("sprue-reframe", () => this.frameSubject());
    // In the capturing phase, so that a handle can keep a press from the orbit controls.
    element.addEventListener("pointerdown", (event) => this.#press(event), true);
    element.addEventListener("pointermove", (event) => this.#move(event));
    element.addEventListener("pointerup", (event) => this.#release(event));
    element.addEventListener("pointercancel", () => this.letGo(false));
    element.addEventListener("dragover", (event) => this.#dragOver(event));
    element.addEventListener("drop", (event) => this.#drop(event));
  }

  frameSubject() {
    const corners = this.#renderer.meshes.corners();
    const subject = corners.length ? corners : points([-1, 0, -1, 1, 2, 1]);
    this.#isFramed = corners.length > 0;
    this.onCell(this.#renderer.surround(new THREE.Box3().setFromPoints(subject)));
    this.camera.frame([
      ...subject,
      ...this.#frame.outlines.flatMap(({ paths }) => points(paths)),
      ...tools.flatMap((tool) => tool.framed?.(this.#at()) ?? []),
    ]);
    this.redraw();
  }

  /** Closes in on the part that a tool works on, or else shows the whole subject. */
  frameChosen() {
    const rig = tools.map((tool) => tool.closeUp?.()).find(Number.isInteger);
    const corners = rig === undefined ? [] : this.#renderer.meshes.corners(rig);
    if (corners.length) this.camera.frame(corners, true);
    else this.frameSubject();
  }

  /** Schedules a redraw. Without `scene` only the overlay is drawn again, which costs next to nothing. */
  redraw(scene = true) {
    this.#schedule(scene);
    this.#element.ariaBusy = true;
  }

  /** Turns the camera. Unless the user has moved the camera, the subject fills the view again. */
  turn(azimuth, elevation, isFlat) {
    this.camera.turn(azimuth, elevation, isFlat);
    if (!this.camera.isHandled) this.frameSubject();
    this.redraw();
  }

  /** Ends a drag of a handle, if there is one. */
  letGo(keep) {
    this.#grabbed?.release?.(keep);
    this.#grabbed = this.#pressed = null;
  }

  #schedule(scene) {
    this.#isSceneDue ||= scene;
    if (!this.#isDue) requestAnimationFrame(() => this.#draw());
    this.#isDue = true;
  }

  #resize() {
    const size = [this.#element.clientWidth || 1, this.#element.clientHeight || 1];
    this.#renderer.resize(...size);
    this.camera.resize(...size);
    if (this.#isFramed && !this.camera.isHandled) this.frameSubject();
    this.#isSceneDue = true;
    this.#draw(); // at once, since resizing has wiped the canvas
  }

  #receive({ scene, frame }) {
    if (!frame) return;
    store.remarks = frame.remarks;
    const isNewSubject = scene && (scene.subject !== this.#scene.subject || !this.#isFramed);
    if (scene) this.#renderer.setScene((this.#scene = scene));
    this.#frame = frame;
    this.#joints = points(frame.joints).map((position, i) => ({ ...this.#scene.joints[i], position }));
    const hasMoved = this.#renderer.meshes.setPose(frame.poses);
    if (isNewSubject || (scene && this.#hasOutgrownView())) this.frameSubject();
    const isOnlyPlaying = store.view?.is_playing && !scene; // playing never ends, so it is not "busy"
    if (isOnlyPlaying) this.#schedule(hasMoved);
    else this.redraw(Boolean(scene) || hasMoved);
  }

  /** Returns whether a new outfit or mesh no longer suits a camera that the user has left alone. */
  #hasOutgrownView() {
    const corners = this.camera.isHandled ? [] : this.#renderer.meshes.corners();
    return corners.length > 0 && !this.camera.shows(corners);
  }

  #draw() {
    this.camera.update();
    store.angles = this.camera.angles;
    if (this.#isSceneDue) this.#renderer.draw(this.camera.active);
    this.#isDue = this.#isSceneDue = this.#element.ariaBusy = false;
    triggerRef(this.#overlayClock);
  }

  #drawOverlay() {
    const overlays = store.view?.overlays ?? [];
    const named = this.#joints.filter(({ name }) => name);
    const offered = this.#offered();
    const isPicking = tools.some((tool) => tool.skeleton?.());
    const skeleton = isPicking ? offered : overlays.includes("skeleton") ? named : [];
    const dotted = offered.length ? offered : skeleton;
    const hovered = this.#pointer && jointAt(this.camera, dotted, this.#pointer);
    this.#pen.clear();
    drawOutlines(this.#pen, this.#frame.outlines);
    drawSkeleton(this.#pen, this.#joints, skeleton);
    drawJoints(this.#pen, dotted);
    if (hovered) drawChosen(this.#pen, hovered, hovered.part ? `${hovered.part}.${hovered.name}` : hovered.name);
    tools.forEach((tool) => tool.draw?.(this.#pen, this.#at()));
    if (overlays.includes("names")) drawNames(this.#pen, isPicking ? offered : named);
  }

  #offered() {
    return this.#joints.filter((joint) => joint.name && tools.some((tool) => tool.bones?.(joint)));
  }

  /** Returns what tools are told. A ray is cast only if one of them reads `hit`. */
  #at(event = null) {
    if (event) {
      const { left, top } = this.#element.getBoundingClientRect();
      this.#pointer = new THREE.Vector2(event.clientX - left, event.clientY - top);
    }
    const [camera, pointer, meshes] = [this.camera, this.#pointer, this.#renderer.meshes];
    return {
      camera,
      pointer,
      event,
      frame: this.#frame,
      joints: this.#joints,
      joint: pointer && jointAt(camera, this.#offered(), pointer),
      get hit() {
        return pointer && meshes.hit(camera.raycaster(pointer));
      },
    };
  }

  #press(event) {
    const at = this.#at(event);
    this.#pressed = event.button === 0 ? at.pointer : null;
    this.#grabbed = this.#pressed && tools.find((tool) => tool.hover?.(at));
    if (this.#grabbed) {
      this.#grabbed.grab?.(at);
      event.stopPropagation();
      this.#element.setPointerCapture(event.pointerId);
    }
  }

  #move(event) {
    const at = this.#at(event);
    if (this.#grabbed) this.#grabbed.drag?.(at);
    else this.#element.classList.toggle("grabbing", tools.filter((tool) => tool.hover?.(at)).length > 0);
    this.redraw(false);
  }

  #release(event) {
    const at = this.#at(event);
    const isClick = !this.#grabbed && this.#pressed?.distanceTo(at.pointer) < CLICK_PIXELS;
    if (isClick) tools.some((tool) => tool.click?.(at) === true);
    this.letGo(true);
  }

  #dragOver(event) {
    if (!tools.some((tool) => tool.drop)) return;
    event.preventDefault();
    this.#at(event);
    this.redraw(false);
  }

  #drop(event) {
    event.preventDefault();
    tools.find((tool) => tool.drop)?.drop(this.#at(event));
  }
}
