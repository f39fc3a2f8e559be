// The orbiting camera. Presets are flat (orthographic), as the game's camera is; the free view is not.
import { OrbitControls, THREE } from "nicegui-scene";

const FIELD_OF_VIEW = 30;
const HALF_HEIGHT = Math.tan(THREE.MathUtils.degToRad(FIELD_OF_VIEW / 2));
const MARGIN = 1.3;
/** How many of its radii the camera stands from a detail, so that what holds the detail shows too. */
const DETAIL_RADII = 5;
/** The share of the view's width or height below which a subject is framed again. */
const LEAST_SHARE = 0.35;
const SAME_SIDE_RADIANS = 0.01;

export const FREE = [-30, 18];

export class Camera {
  #perspective = new THREE.PerspectiveCamera(FIELD_OF_VIEW);
  #flat = new THREE.OrthographicCamera();
  #radius = 1;
  /** The camera's rotation when it was made flat. Orbiting away from that brings the perspective back. */
  #flatSide = null;
  /** Whether the user has moved the camera since it last framed anything. */
  isHandled = false;

  /** The controls always move the perspective camera, and the flat one copies what that sees at the target. */
  constructor(element, onChange) {
    this.controls = new OrbitControls(this.#perspective, element);
    this.controls.mouseButtons.MIDDLE = THREE.MOUSE.PAN;
    this.controls.zoomToCursor = true;
    this.controls.addEventListener("change", onChange);
    let isHeld = false; // a click holds the controls too, but moves nothing
    this.controls.addEventListener("start", () => (isHeld = true));
    this.controls.addEventListener("end", () => (isHeld = false));
    this.controls.addEventListener("change", () => (this.isHandled ||= isHeld));
    this.turn(...FREE);
  }

  /** Moves the camera to `azimuth` degrees around from the model's front, and `elevation` above the ground. */
  turn(azimuth, elevation, isFlat = false) {
    const { degToRad } = THREE.MathUtils;
    const distance = this.controls.getDistance() || 5;
    this.#perspective.position
      .setFromSphericalCoords(distance, degToRad(90 - elevation), degToRad(azimuth))
      .add(this.controls.target);
    this.controls.update();
    this.#flatSide = isFlat ? this.#perspective.quaternion.clone() : null;
  }

  get isFlat() {
    return this.#flatSide !== null;
  }

  get angles() {
    const { radToDeg } = THREE.MathUtils;
    return {
      azimuth: radToDeg(this.controls.getAzimuthalAngle()),
      elevation: 90 - radToDeg(this.controls.getPolarAngle()),
    };
  }

  /** Fills the view with some points, from the present side. They may be a detail of what was framed last. */
  frame(points, isDetail = false) {
    const { center, radius } = new THREE.Box3().setFromPoints(points).getBoundingSphere(new THREE.Sphere());
    const toEye = this.#perspective.quaternion.clone().invert();
    if (!isDetail) this.#radius = radius || 1;
    this.isHandled = isDetail;
    let distance = (isDetail ? DETAIL_RADII : 2) * (radius || 1);
    for (const point of points) {
      const { x, y, z } = point.clone().sub(center).applyQuaternion(toEye);
      const reach = Math.max(Math.abs(x) / this.#perspective.aspect, Math.abs(y));
      distance = Math.max(distance, (MARGIN * reach) / HALF_HEIGHT + (this.isFlat ? 0 : z));
    }
    this.#perspective.position.sub(this.controls.target).setLength(distance).add(center);
    this.controls.target.copy(center);
    this.controls.minDistance = this.#radius / 50;
    this.controls.maxDistance = this.#radius * 100;
    this.controls.update();
  }

  /** Returns whether some points are all in view, and not lost in it. */
  shows(points) {
    this.update();
    const { min, max } = new THREE.Box3().setFromPoints(points.map((point) => point.clone().project(this.active)));
    const isInside = Math.max(-min.x, -min.y, max.x, max.y) <= 1;
    return isInside && Math.max(max.x - min.x, max.y - min.y) / 2 > LEAST_SHARE;
  }

  resize(width, height) {
    this.width = width;
    this.height = height;
    this.#perspective.aspect = width / height;
  }

  /** Brings `active` up to date. Call it before drawing. */
  update() {
    if (this.#flatSide?.angleTo(this.#perspective.quaternion) > SAME_SIDE_RADIANS) this.#flatSide = null;
    const distance = this.controls.getDistance();
    const far = distance + this.#radius * 40;
    const top = distance * HALF_HEIGHT;
    const right = top * this.#perspective.aspect;
    Object.assign(this.#perspective, { near: distance / 50, far });
    Object.assign(this.#flat, { left: -right, right, top, bottom: -top, near: -far, far });
    this.#flat.position.copy(this.#perspective.position);
    this.#flat.quaternion.copy(this.#perspective.quaternion);
    this.active = this.isFlat ? this.#flat : this.#perspective;
    this.active.updateProjectionMatrix();
    this.active.updateMatrixWorld();
  }

  /** Returns the pixel of a point, or null if the point lies behind the camera. */
  pixel(point) {
    const { x, y, z } = point.clone().project(this.active);
    return Math.abs(z) > 1
      ? null
      : new THREE.Vector2(((1 + x) * this.width) / 2, ((1 - y) * this.height) / 2);
  }

  /** Returns the length of a pixel at a point, in the scene's units. */
  pixelSize(point) {
    const seen = this.isFlat ? this.controls.target : point;
    return (2 * HALF_HEIGHT * -seen.clone().applyMatrix4(this.active.matrixWorldInverse).z) / this.height;
  }

  raycaster({ x, y }) {
    const raycaster = new THREE.Raycaster();
    raycaster.setFromCamera(
      new THREE.Vector2((2 * x) / this.width - 1, 1 - (2 * y) / this.height),
      this.active,
    );
    return raycaster;
  }
}
