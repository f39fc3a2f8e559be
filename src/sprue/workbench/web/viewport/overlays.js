// The overlays, drawn from the points that the session sends with each frame.
import { THREE } from "nicegui-scene";

export const OVERLAYS = [
  { name: "skeleton", title: "Skeleton", icon: "accessibility_new", color: "#7fd4ff" },
  { name: "names", title: "Bone names", icon: "sell", color: "#dfe6f0" },
  { name: "bounds", title: "Bounds", icon: "view_in_ar", color: "#ffe066" },
  { name: "frame", title: "Sprite frame and view rectangle", icon: "crop_free", color: "#ff8fd0" },
  { name: "cuts", title: "Cut shapes", icon: "content_cut", color: "#ff6b5e" },
  { name: "collision", title: "Collision mesh", icon: "shield", color: "#5ef0a0" },
  { name: "particles", title: "Particle anchors", icon: "auto_awesome", color: "#c79bff" },
];
const COLORS = Object.fromEntries(OVERLAYS.map(({ name, color }) => [name, color]));
const CHOSEN = "#f5a94b";
const REACH_PIXELS = 14;

export function points(numbers) {
  return Array.from({ length: numbers.length / 3 }, (_, i) => new THREE.Vector3().fromArray(numbers, 3 * i));
}

export function drawOutlines(pen, outlines) {
  for (const { overlay, paths, corners } of outlines) {
    const all = points(paths);
    const grouped = Array.from({ length: all.length / corners }, (_, i) =>
      all.slice(i * corners, (i + 1) * corners),
    );
    if (corners === 1) all.forEach((point) => pen.marker(point, COLORS[overlay], 7, 4));
    else pen.lines(grouped, COLORS[overlay], grouped.length > 50 ? 0.8 : 1.5);
  }
  for (const { overlay, paths, label } of outlines) {
    if (label) pen.label(new THREE.Vector3().fromArray(paths), label, COLORS[overlay]);
  }
}

/** Draws the bones of the `shown` joints. A joint has a `position`, and the index of its `parent` or -1. */
export function drawSkeleton(pen, joints, shown) {
  const bones = shown
    .filter(({ parent }) => parent >= 0)
    .map((joint) => [joints[joint.parent].position, joint.position]);
  pen.lines(bones, "#14171c90", 3.5);
  pen.lines(bones, COLORS.skeleton, 1.5);
}

export function drawJoints(pen, joints) {
  joints.forEach(({ position }) => pen.marker(position, COLORS.skeleton, 3.2));
}

export function drawNames(pen, joints) {
  byImportance(joints).forEach(({ position, name }) => pen.label(position, name, COLORS.names));
}

export function drawChosen(pen, { position }, name) {
  pen.marker(position, CHOSEN, 6);
  pen.label(position, name, CHOSEN);
}

/** Returns the joint nearest the pointer, if one is in reach. Of joints that coincide, the most important. */
export function jointAt(camera, joints, pointer) {
  let [nearest, least] = [null, REACH_PIXELS];
  for (const joint of byImportance(joints)) {
    const distance = camera.pixel(joint.position)?.distanceTo(pointer) ?? Infinity;
    if (distance < least - 0.01) [nearest, least] = [joint, distance];
  }
  return nearest;
}

/** Sorts a wearer's joints before its attachments', and tips first, since things are attached to tips. */
function byImportance(joints) {
  return joints.toReversed().sort((a, b) => a.rig - b.rig);
}
