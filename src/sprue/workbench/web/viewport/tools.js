// Lets a panel work in the viewport for as long as it is mounted.
import { onUnmounted, shallowReactive } from "vue";

/** The mounted panels' tools. The viewport asks the latest first. */
export const tools = shallowReactive([]);

/**
 * Adds a tool, all of whose members are optional. The overlay is drawn again when anything reactive that they
 * read changes.
 *
 * Most are given `at`: `{ camera, frame, joints, pointer, joint, hit, event }`. `frame` is the session's latest.
 * `joints` have `{ name, parent, rig, part, position }`, and `joint` is the offered one under the pointer.
 * `hit` is `{ rig, drawable, point }` for the face under the pointer, or null.
 *
 * - `bones(joint)`: whether a named joint can be picked now. Such joints are drawn as dots.
 * - `skeleton()`: whether their bones are drawn too.
 * - `hint()`: a sentence for the banner. While there is one, the pointer is a crosshair.
 * - `draw(pen, at)`: draws on the overlay.
 * - `click(at)`: a click that was no drag. It returns true to keep the click from other tools.
 * - `hover(at)`: whether a handle is under the pointer. A press on one calls `grab(at)`, each move `drag(at)`,
 *   and the end `release(keep)`, where Esc gives false.
 * - `drop(at)`: something was dragged from the page and dropped. `at.event.dataTransfer` has its data.
 * - `cancel()`: Esc was pressed.
 * - `closeUp()`: the number of a rig for F to close in on.
 * - `framed(at)`: more points that the camera should frame with the subject.
 */
export function useViewportTool(tool) {
  tools.unshift(tool);
  onUnmounted(() => tools.splice(tools.indexOf(tool), 1));
}

/** Asks the viewport to frame the subject again, with what the tools' `framed` return. */
export const reframe = () => dispatchEvent(new Event("sprue-reframe"));
