// The Morphs tab. A slider follows its morph target's weight until it is moved, and then holds it.
import { computed, ref } from "vue";
import { send, sendLatest, store } from "../connection.js";
import { typing, widgets } from "../widgets.js";
import { matcher } from "../wording.js";

const FEW_MORPHS = 12;

const release = (names) => send("view.release_morphs", { names });

const Slider = {
  components: widgets,
  props: ["name", "weight", "isMarked", "write"],
  setup(props) {
    /** Where the user has put the slider, until the session has caught up. */
    const dragged = ref(null);
    const value = computed(() => dragged.value ?? props.weight);
    async function hold(weight) {
      const succeeded = await sendLatest("view.morph", {
        name: props.name,
        weight: (dragged.value = weight),
      });
      if (dragged.value === weight) dragged.value = null;
      return succeeded;
    }
    function set(weight) {
      if (props.write) return props.write({ [props.name]: weight });
      return weight === null ? release([props.name]) : hold(weight);
    }
    return { value, hold, set };
  },
  template: `
    <div class="row morph" :class="{ held: isMarked }">
      <span class="name" :title="name">{{ name }}</span>
      <input type="range" :aria-label="name" min="0" max="1" step="0.01" :value="value"
        :style="{ '--share': value }" @input="hold($event.target.valueAsNumber)"
        @change="write && set($event.target.valueAsNumber)">
      <NumberField optional :step="0.05" :label="'Weight of ' + name" :value="Number(value.toFixed(3))"
        :commit="set" />
      <Tool icon="restart_alt" :label="(write ? 'Reset ' : 'Let go of ') + name" :disabled="!isMarked"
        @click="set(null)" />
    </div>`,
};

/** A slider for each morph target of the outfit. With `write`, the weight that one is left at goes there. */
export const Sliders = {
  components: { Slider },
  props: ["marked", "write"],
  setup() {
    const filter = ref("");
    const found = computed(() =>
      [...store.morphs.names.entries()].filter(([, name]) => matcher(filter.value)(name)),
    );
    return { store, filter, found, FEW_MORPHS };
  },
  template: `
    <input v-if="store.morphs.names.length > FEW_MORPHS || filter" v-model="filter" type="search"
      placeholder="Filter" aria-label="Filter morph targets">
    <Slider v-for="[index, name] in found" :key="name" :name="name" :weight="store.weights[index] ?? 0"
      :is-marked="marked.includes(name)" :write="write" />
    <p v-if="filter && !found.length" class="hint">No morph target has that in its name.</p>`,
};

export default {
  components: { ...widgets, Sliders },
  setup() {
    const held = computed(() => Object.keys(store.view.morphs));
    const present = computed(() => held.value.filter((name) => store.morphs.names.includes(name)));
    const layer = ref(null);
    const setLayer = (index) => ((layer.value = index), true);
    const write = () => send("modifiers.keep_morphs", { layer: layer.value });
    return { store, held, present, layer, setLayer, release, write, typing };
  },
  template: `
    <Group title="Morph targets">
      <template #tools>
        <Tool icon="restart_alt" label="Let go of all" :disabled="!held.length" @click="release(held)" />
      </template>
      <div v-for="{ name, hint } in store.morphs.absent" :key="name" class="row morph held absent">
        <span class="name" :title="name">{{ name }}</span>
        <Tool icon="restart_alt" :label="'Let go of ' + name" @click="release([name])" />
        <p class="note warning">Nothing in this outfit has it{{ hint ? ": " + hint : "." }}</p>
      </div>
      <Sliders :marked="held" />
    </Group>
    <Group v-if="store.view.is_description" title="Keep these weights" :disabled="store.morphs.lacking">
      <div class="row">
        <Choice label="Where the weights hold" none="in every outfit" :value="layer"
          :options="store.morphs.values" :commit="setLayer" />
        <button class="primary" :disabled="!present.length && !typing.size" @click="write">Write</button>
      </div>
      <p class="hint">
        {{ store.morphs.lacking || "Write puts the sliders that you have moved into the description." }}
      </p>
    </Group>`,
};
