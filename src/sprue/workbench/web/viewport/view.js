// Joins the camera, the renderer, the overlays and the pointer. It draws only when something has changed.
import { THREE } from "nicegui-scene";
import { listen, prepareWith, send, sendLatest, store } from "../connection.js";
import { Camera } from "./camera.js";
import { Gizmo } from "./gizmo.js";
import { drawChosen, drawOutlines, drawJoints, drawNames, drawSkeleton, jointAt, points } from "./overlays.js";
import { Pen } from "./pen.js";
import { SceneRenderer } from "./renderer.js";

const CLICK_PIXELS = 4;

const spotOf = ({ part, name }) => `${part}.${name}`;

export class View {
  #element;
  #renderer;
  #pen;
  #gizmo;
  #scene = { subject: null, joints: [] };
  #frame = { outlines: [], joints: [], gizmo: null };
  #joints = [];
  #pointer = null;
  #pressed = null;
  #isFramed = false;
  #isDue = false;
  #isSceneDue = false;

  /** Starts drawing in `element`. `onCell` is called with the length of a grid cell when that changes. */
  constructor(element, sceneCanvas, overlayCanvas, onCell) {
    this.#element = element;
    this.#renderer = new SceneRenderer(sceneCanvas);
    this.camera = new Camera(overlayCanvas, () => this.redraw());
    this.#pen = new Pen(overlayCanvas, this.camera);
    this.#gizmo = new Gizmo(this.camera);
    this.onCell = onCell;
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(element);
    prepareWith(({ scene }) => scene && this.#renderer.load(scene));
    listen((message) => this.#receive(message));
    // In the capturing phase, so that the gizmo can keep a press from the orbit controls.
    element.addEventListener("pointerdown", (event) => this.#press(event), true);
    element.addEventListener("pointermove", (event) => this.#move(event));
    element.addEventListener("pointerup", (event) => this.#release(event));
    element.addEventListener("pointercancel", () => this.drop(false));
  }

  frameSubject() {
    const corners = this.#renderer.meshes.corners();
    const subject = corners.length ? corners : points([-1, 0, -1, 1, 2, 1]);
    this.#isFramed = corners.length > 0;
    this.onCell(this.#renderer.surround(new THREE.Box3().setFromPoints(subject)));
    this.camera.frame([...subject, ...this.#frame.outlines.flatMap(({ paths }) => points(paths))]);
    this.redraw();
  }

  /** Closes in on the attachment that is being fitted, or else shows the whole subject. */
  frameChosen() {
    const chosen = store.tab === "fit" && store.fit.chosen;
    const corners = chosen ? this.#renderer.meshes.corners(chosen.part) : [];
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

  /** Ends a drag of the gizmo, if there is one. */
  drop(keep) {
    if (this.#gizmo.isDragging) send("fit.drop", { keep });
    this.#gizmo.release();
    this.#pressed = null;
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
    if (isNewSubject) this.frameSubject();
    const isOnlyPlaying = store.view?.is_playing && !scene; // playing never ends, so it is not "busy"
    if (isOnlyPlaying) this.#schedule(hasMoved);
    else this.redraw(Boolean(scene) || hasMoved);
  }

  #draw() {
    this.camera.update();
    store.angles = this.camera.angles;
    if (this.#isSceneDue) this.#renderer.draw(this.camera.active);
    this.#isDue = this.#isSceneDue = this.#element.ariaBusy = false;

    const overlays = store.view?.overlays ?? [];
    const named = this.#joints.filter(({ name }) => name);
    const offered = this.#offered();
    const skeleton = store.onBone ? offered : overlays.includes("skeleton") ? named : [];
    const hovered = this.#pointer && jointAt(this.camera, offered.length ? offered : skeleton, this.#pointer);
    const chosen = offered.find((joint) => spotOf(joint) === store.spot);
    this.#pen.clear();
    drawOutlines(this.#pen, this.#frame.outlines);
    drawSkeleton(this.#pen, this.#joints, skeleton);
    drawJoints(this.#pen, offered.length ? offered : skeleton);
    [chosen, hovered].forEach(
      (joint) => joint && drawChosen(this.#pen, joint, joint.part ? spotOf(joint) : joint.name),
    );
    if (overlays.includes("names")) drawNames(this.#pen, store.onBone ? offered : named);
    this.#gizmo.place(
      store.tool,
      store.tab === "fit" && !store.onBone ? this.#frame.gizmo?.[store.tool] : null,
    );
    this.#gizmo.draw(this.#pen);
  }

  /** Returns the joints that can be picked: the wearer's when fitting, and any part's when building. */
  #offered() {
    const isBuilding = store.tab === "build" && store.view.kind === "object";
    const fits = (joint) =>
      store.onBone ? joint.rig === store.fit.chosen?.parent : isBuilding && joint.part !== null;
    return this.#joints.filter((joint) => joint.name && fits(joint));
  }

  #locate({ clientX, clientY }) {
    const { left, top } = this.#element.getBoundingClientRect();
    return new THREE.Vector2(clientX - left, clientY - top);
  }

  #press(event) {
    this.#pressed = event.button === 0 ? this.#locate(event) : null;
    if (this.#pressed && this.#gizmo.grab(this.#pressed)) {
      event.stopPropagation();
      this.#element.setPointerCapture(event.pointerId);
    }
  }

  #move(event) {
    this.#pointer = this.#locate(event);
    if (this.#gizmo.isDragging)
      sendLatest("fit.drag", this.#gizmo.drag(this.#pointer, event.ctrlKey || event.metaKey));
    else this.#element.classList.toggle("grabbing", this.#gizmo.hover(this.#pointer));
    this.redraw(false);
  }

  #release(event) {
    const pointer = this.#locate(event);
    if (!this.#gizmo.isDragging && this.#pressed?.distanceTo(pointer) < CLICK_PIXELS) this.#click(pointer);
    this.drop(true);
  }

  #click(pointer) {
    const joint = jointAt(this.camera, this.#offered(), pointer);
    if (joint && store.onBone) {
      store.onBone(joint);
    } else if (joint) {
      store.spot = spotOf(joint);
    } else if (store.tab === "fit" && !store.onBone) {
      const part = this.#renderer.meshes.rigAt(this.camera.raycaster(pointer));
      if (store.fit.attachments.some((attachment) => attachment.part === part)) send("fit.choose", { part });
    }
  }
}
