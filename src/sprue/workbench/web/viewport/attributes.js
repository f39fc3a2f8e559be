// The "Try it" panel, which sets the seed and the watched attributes. It floats over the viewport.
import { refuse, send, store } from "../connection.js";
import { widgets } from "../widgets.js";

const SEEDS = 10_000;
/** In a narrower window the open panel would cover the model. */
const WIDE = 900;

export default {
  components: widgets,
  setup() {
    function seed(seed) {
      if (Number.isSafeInteger(seed) && seed >= 0) return send("view.seed", { seed });
      return refuse(`A seed is a whole number from 0 up, not ${seed}`);
    }
    const roll = () => seed((store.view.seed + 1 + Math.floor(Math.random() * (SEEDS - 1))) % SEEDS);
    const assign = (path, text) => send("view.assign", { path, text });
    return { store, send, seed, roll, assign, hasRoom: innerWidth >= WIDE };
  },
  template: `
    <details class="floating try-it scroll" aria-label="Try it" :open="hasRoom">
      <summary title="Nothing here is saved">
        <h2>Try it</h2>
        <Tool icon="restart_alt" label="Spawn it afresh" @click.prevent="send('view.respawn')" />
      </summary>
      <div class="row">
        <span class="name">Seed</span>
        <NumberField label="Seed" :value="store.view.seed" :commit="seed" />
        <Tool class="repeats" icon="casino" label="Roll" @click="roll" />
      </div>
      <div v-for="{ path, text, is_switch } in store.attributes" :key="path" class="row">
        <span class="name" :title="path">{{ path }}</span>
        <Field :label="'Try ' + path" :value="text" :commit="(typed) => assign(path, typed)" />
        <Tool v-if="is_switch" class="switch repeats" :icon="text === '1' ? 'toggle_on' : 'toggle_off'"
          :label="'Toggle ' + path" :aria-pressed="text === '1'"
          @click="assign(path, text === '1' ? '0' : '1')" />
      </div>
    </details>`,
};
