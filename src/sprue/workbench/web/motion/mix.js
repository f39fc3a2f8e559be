// The Mix tab, which tries a blend space, a masked track, aims and reaches, and shows the Python for them.
import { ref } from "vue";
import { listen, send, store } from "../connection.js";
import { widgets } from "../widgets.js";
import Blend from "./blend.js";
import Goals from "./goals.js";
import Track from "./track.js";

/** What the session's latest frame says of the mix. It is kept while the tab is shut, for when it opens. */
const live = ref(null);
listen(({ frame }) => frame && (live.value = frame.mix));

/** Returns whether anything of the Mix tab is in use. */
export function isMixed() {
  const { blend, track, aim, reach } = store.view.mix;
  return Boolean(track) || [blend, aim, reach].some((entries) => Object.keys(entries).length);
}

export default {
  components: { ...widgets, Blend, Goals, Track },
  setup() {
    /** What a click on a joint is for: "mask", "aim", "reach", or null. */
    const picking = ref(null);
    async function copy() {
      await navigator.clipboard.writeText(live.value.python);
      store.notice = { text: "Copied the Python", hint: "", tone: "fine" };
    }
    return { store, send, live, picking, copy };
  },
  template: `
    <template v-if="store.mix">
      <Blend :shares="live?.shares ?? {}" />
      <Track v-model:picking="picking" />
      <Goals v-model:picking="picking" />
      <Group title="In Python">
        <template #tools>
          <Tool icon="content_copy" label="Copy the Python" :disabled="!live" @click="copy" />
        </template>
        <pre v-if="live" class="excerpt python" aria-label="Python"><code
          v-for="line in live.python.split('\\n')">{{ line }}</code></pre>
        <p class="hint">A mix is tried, and not saved. A game makes it with the calls that appear here.</p>
      </Group>
    </template>
    <p v-else class="hint padded">A mix can be tried once the model loads.</p>`,
};
