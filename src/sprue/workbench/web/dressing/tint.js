// A colour input for one `Tint`. The model follows while it is dragged, and the whole drag is one undo step.
import { ref } from "vue";
import { send, sendLatest, store } from "../connection.js";
import { Tool } from "../widgets.js";

let drags = 0;

export default {
  components: { Tool },
  /** `target` is `{ part, layer, drawable }`, and `colour` is like "#ff8000", or missing. */
  props: ["target", "colour", "label"],
  setup(props) {
    const picked = ref(null);
    let drag = null;
    async function pick(colour) {
      drag ??= ++drags;
      await sendLatest("modifiers.tint", { ...props.target, colour: (picked.value = colour), drag });
      if (picked.value === colour) picked.value = null;
    }
    const finish = () => (drag = null);
    const clear = () => send("modifiers.tint", { ...props.target, colour: null });
    return { store, picked, pick, finish, clear };
  },
  template: `
    <span class="tint" :class="{ unset: !(picked ?? colour) }">
      <Tool v-if="colour" icon="close" :label="'Remove the tint of ' + label" @click="clear" />
      <input type="color" :aria-label="'Tint of ' + label"
        :title="store.dress.lacking.Tint ?? 'Tint ' + label"
        :value="picked ?? colour ?? '#ffffff'" :disabled="'Tint' in store.dress.lacking"
        @input="pick($event.target.value)" @change="finish" @blur="finish">
    </span>`,
};
