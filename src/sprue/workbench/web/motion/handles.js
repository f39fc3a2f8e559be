// The handles of aims, reaches and poles. Each is dragged across the view, or along its arrows.
import { THREE } from "nicegui-scene";
import { shallowRef } from "vue";
import { sendLatest, store } from "../connection.js";
import { Gizmo } from "../viewport/gizmo.js";

const STYLES = {
  aim: { color: "#ffe066", corners: 16 },
  reach: { color: "#5ef0a0", corners: 16 },
  pole: { color: "#c79bff", corners: 4 },
};
const REACH_PIXELS = 12;

const isSame = (one, other) => one?.kind === other?.kind && one?.joint === other?.joint;
const put = ({ kind, joint }, point) => sendLatest("mix.drag", { kind, joint, point: point.toArray() });

function handles() {
  return Object.keys(STYLES).flatMap((kind) =>
    Object.entries(store.view.mix[kind]).map(([joint, xyz]) => ({
      kind,
      joint,
      point: new THREE.Vector3(...xyz),
    })),
  );
}

/** Returns where the pointer meets the plane through a point that faces the camera. */
function across({ camera, pointer }, point) {
  const normal = camera.active.getWorldDirection(new THREE.Vector3());
  const { origin, direction } = camera.raycaster(pointer).ray;
  return origin
    .clone()
    .addScaledVector(direction, point.clone().sub(origin).dot(normal) / direction.dot(normal));
}

/** Returns the members of a viewport tool, and `chosen`: the `kind` and `joint` of the handle with arrows. */
export function handleTool() {
  const chosen = shallowRef(null);
  let gizmo;
  let grabbed;

  function handleAt({ camera, pointer }) {
    const distance = ({ point }) => camera.pixel(point)?.distanceTo(pointer) ?? Infinity;
    const near = handles().filter((handle) => distance(handle) < REACH_PIXELS);
    return near.sort((a, b) => distance(a) - distance(b))[0];
  }
  const current = () => handles().find((handle) => isSame(handle, chosen.value));

  return {
    chosen,
    framed: () => handles().map(({ point }) => point),
    hover: (at) => Boolean(gizmo?.hover(at.pointer) || handleAt(at)),
    grab(at) {
      const dot = handleAt(at);
      if (!dot) gizmo.grab(at.pointer);
      chosen.value = dot ?? current();
      grabbed = { ...chosen.value, start: across(at, chosen.value.point) };
    },
    drag(at) {
      const moved = across(at, grabbed.point).sub(grabbed.start);
      if (gizmo.isDragging) {
        const { axis, amount } = gizmo.drag(at.pointer, at.event.ctrlKey || at.event.metaKey);
        moved.set(0, 0, 0).setComponent(axis, amount);
      }
      put(grabbed, moved.add(grabbed.point));
    },
    release(keep) {
      if (!keep) put(grabbed, grabbed.point);
      gizmo.release();
    },
    draw(pen, { camera, joints }) {
      const point = current()?.point;
      gizmo ??= new Gizmo(camera);
      gizmo.place(
        "move",
        point && { matrix: new THREE.Matrix4().setPosition(point).elements, free: [0, 1, 2] },
      );
      gizmo.draw(pen);
      for (const { kind, joint, point } of handles()) {
        const { color, corners } = STYLES[kind];
        const end = joints.find(({ rig, name }) => rig === 0 && name === joint);
        const from = kind === "pole" ? joints[end?.parent] : end;
        if (from) pen.lines([[from.position, point]], `${color}a0`, 1.2);
        pen.marker(point, color, 7, corners);
        pen.label(point, `${joint} ${kind}`, color);
      }
    },
  };
}
