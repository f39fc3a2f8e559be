// The "Try it" panel, which sets the seed and the watched attributes. It floats over the viewport.
import { send, store } from "../connection.js";
import { widgets } from "../widgets.js";

const SEEDS = 10_000;

export default {
  components: widgets,
  setup() {
    const seed = (seed) => send("view.seed", { seed });
    const roll = () => seed((store.view.seed + 1 + Math.floor(Math.random() * (SEEDS - 1))) % SEEDS);
    const assign = (path, text) => send("view.assign", { path, text });
    return { store, send, seed, roll, assign };
  },
  template: `
    <details class="floating try-it scroll" aria-label="Try it" open>
      <summary title="Nothing here is saved">
        <h2>Try it</h2>
        <Tool icon="restart_alt" label="Spawn it afresh" @click.prevent="send('view.respawn')" />
      </summary>
      <div class="row">
        <span class="name">Seed</span>
        <Field type="number" min="0" label="Seed" :value="store.view.seed"
          :commit="(text) => seed(Number(text))" />
        <Tool icon="casino" label="Roll" @click="roll" />
      </div>
      <div v-for="{ path, text, is_switch } in store.attributes" :key="path" class="row">
        <span class="name" :title="path">{{ path }}</span>
        <Field :label="'Try ' + path" :value="text" :commit="(typed) => assign(path, typed)" />
        <Tool class="switch" :class="{ unseen: !is_switch }" :icon="text === '1' ? 'toggle_on' : 'toggle_off'"
          :label="'Toggle ' + path" :aria-pressed="text === '1'"
          @click="assign(path, text === '1' ? '0' : '1')" />
      </div>
    </details>`,
};
