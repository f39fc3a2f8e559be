// A dial for a direction as the engine counts it: 0 is up the screen, and degrees run clockwise.
import { sendLatest } from "../connection.js";
import { widgets } from "../widgets.js";

const SNAP_DEGREES = 15;

export default {
  components: widgets,
  props: ["label", "action", "degrees"],
  setup(props) {
    const turn = (degrees) => sendLatest(props.action, { degrees });
    function point(event) {
      if (!event.buttons) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      const { left, top, width, height } = event.currentTarget.getBoundingClientRect();
      const radians = Math.atan2(event.clientX - left - width / 2, top + height / 2 - event.clientY);
      turn(Math.round((radians * 180) / Math.PI / SNAP_DEGREES) * SNAP_DEGREES);
    }
    return { turn, point };
  },
  template: `
    <div class="dial">
      <svg viewBox="-30 -30 60 60" aria-hidden="true" @pointerdown="point" @pointermove="point">
        <circle r="28" />
        <line v-for="i in 12" y1="-27" y2="-23" :transform="'rotate(' + i * 30 + ')'" />
        <path d="M0 -21 L7 7 L0 3 L-7 7 Z" :transform="'rotate(' + degrees + ')'" />
      </svg>
      <label>{{ label }}
        <NumberField :step="15" :label="label + ' direction'" :value="degrees" :commit="turn" />
      </label>
    </div>`,
};
