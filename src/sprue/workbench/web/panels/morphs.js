// The Morphs tab. A slider follows its morph target's weight until it is moved, and then holds it.
import { computed, ref } from "vue";
import { send, sendLatest, store } from "../connection.js";
import { widgets } from "../widgets.js";

const FEW_MORPHS = 12;

const release = (names) => send("view.release_morphs", { names });

const Slider = {
  components: widgets,
  props: ["name", "weight", "isHeld"],
  setup(props) {
    /** Where the user has put the slider, until the session has caught up. */
    const dragged = ref(null);
    const value = computed(() => dragged.value ?? props.weight);
    async function hold(weight) {
      await sendLatest("view.morph", { name: props.name, weight: (dragged.value = weight) });
      if (dragged.value === weight) dragged.value = null;
    }
    const type = (text) => (text === "" ? release([props.name]) : hold(Number(text)));
    return { value, hold, type, release };
  },
  template: `
    <div class="row morph" :class="{ held: isHeld }">
      <span class="name" :title="name">{{ name }}</span>
      <input type="range" :aria-label="name" min="0" max="1" step="0.01" :value="value"
        :style="{ '--share': value }" @input="hold($event.target.valueAsNumber)">
      <Field type="number" step="any" :label="'Weight of ' + name" :value="Number(value.toFixed(3))"
        :commit="type" />
      <Tool icon="restart_alt" :label="'Let go of ' + name" :disabled="!isHeld" @click="release([name])" />
    </div>`,
};

export default {
  components: { ...widgets, Slider },
  setup() {
    const filter = ref("");
    const held = computed(() => Object.keys(store.view.morphs));
    const found = computed(() =>
      [...store.morphs.names.entries()].filter(([, name]) =>
        name.toLowerCase().includes(filter.value.toLowerCase()),
      ),
    );
    return { store, filter, held, found, release, FEW_MORPHS };
  },
  template: `
    <Group title="Morph targets">
      <template #tools>
        <Tool icon="restart_alt" label="Let go of all" :disabled="!held.length" @click="release(held)" />
      </template>
      <input v-if="store.morphs.names.length > FEW_MORPHS || filter" v-model="filter" type="search"
        placeholder="Filter" aria-label="Filter morph targets">
      <div v-for="{ name, hint } in store.morphs.absent" :key="name" class="row morph held absent">
        <span class="name" :title="name">{{ name }}</span>
        <Tool icon="restart_alt" :label="'Let go of ' + name" @click="release([name])" />
        <p class="note warning">Nothing in this outfit has it{{ hint ? ": " + hint : "." }}</p>
      </div>
      <Slider v-for="[index, name] in found" :key="name" :name="name" :weight="store.weights[index] ?? 0"
        :is-held="held.includes(name)" />
      <p v-if="filter && !found.length" class="hint">No morph target has that in its name.</p>
    </Group>`,
};
