// Draws the source and the model side by side: their names, their skeletons, and the joints of a chosen row.
import { THREE } from "nicegui-scene";
import { drawChosen, points } from "../viewport/overlays.js";

const COLORS = { source: "#c79bff", model: "#7fd4ff" };
const INK = "#14171c90";
const TIE = "#f5a94b";
const LETTER_PIXELS = 5;
const LABEL_DROP_PIXELS = 40;

/** Returns "source" or "model" for a joint of either figure, and null for one of an attachment. */
export function sideOf(joint) {
  return joint.is_source ? "source" : joint.rig === 0 ? "model" : null;
}

/** Draws some of the joints, and the bones between them. */
export function drawBones(pen, joints, shown, side, width) {
  const above = ({ parent }) => (shown.includes(joints[parent]) ? joints[parent] : null);
  const bones = shown.filter(above).map((joint) => [above(joint).position, joint.position]);
  pen.lines(bones, INK, width + 2);
  pen.lines(bones, COLORS[side], width);
  shown.forEach(({ position }) => pen.marker(position, COLORS[side], 3.2));
}

/** Writes the name of each figure under its feet. */
export function drawLabels(pen, camera, footings, names) {
  points(footings).forEach((point, index) => {
    const side = index ? "model" : "source";
    const pixels = new THREE.Vector3(-LETTER_PIXELS * (names[side].length / 2) - 13, -LABEL_DROP_PIXELS, 0);
    const offset = pixels.multiplyScalar(camera.pixelSize(point)).applyQuaternion(camera.active.quaternion);
    pen.label(point.add(offset), names[side], COLORS[side]);
  });
}

/** Marks the joints of a row of the bone map on both figures, and ties the first of each together. */
export function drawRow(pen, joints, row) {
  const sides = ["source", "model"].map((side) =>
    joints.filter((joint) => sideOf(joint) === side && row[side].includes(joint.name)),
  );
  if (sides.every(({ length }) => length)) pen.lines([sides.map(([first]) => first.position)], TIE, 1);
  sides.flat().forEach((joint) => drawChosen(pen, joint, joint.name));
}
