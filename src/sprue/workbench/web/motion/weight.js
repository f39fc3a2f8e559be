// A weight from 0 to 1, as a slider and a number.
import { ref } from "vue";
import { widgets } from "../widgets.js";

export default {
  components: widgets,
  props: ["value", "label", "commit"],
  setup(props) {
    /** Where the user has put the slider, until the session has caught up. */
    const dragged = ref(null);
    async function slide(weight) {
      await props.commit((dragged.value = weight));
      if (dragged.value === weight) dragged.value = null;
    }
    return { dragged, slide };
  },
  template: `
    <input type="range" :aria-label="label" :title="label" min="0" max="1" step="0.01"
      :value="dragged ?? value" :style="{ '--share': dragged ?? value }"
      @input="slide($event.target.valueAsNumber)">
    <NumberField class="weight" :label="label + ' as a number'" :value="dragged ?? value" :step="0.05"
      :commit="commit" />`,
};
