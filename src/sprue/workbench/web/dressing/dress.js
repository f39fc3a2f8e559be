// The Dress tab: the body and the layers of the open description, over a shelf of parts.
import { onUnmounted, ref, watch } from "vue";
import { send, store } from "../connection.js";
import { useViewportTool } from "../viewport/tools.js";
import { widgets } from "../widgets.js";
import Cards from "./cards.js";
import Hiding from "./hiding.js";
import Layer from "./layer.js";
import Shelf from "./shelf.js";

const NEW_LAYER = { title: "New layer", action: "layering.add_layer" };

let mounted = 0;

/** Has the session send `store.dress` while the tab is mounted, a restarted session too. */
function subscribe() {
  mounted++;
  watch(
    () => store.dress,
    (dress) => dress || send("dress.show", { shown: true }),
    { immediate: true },
  );
  onUnmounted(() => --mounted || send("dress.show", { shown: false }));
}

export default {
  components: { ...widgets, Cards, Hiding, Layer, Shelf },
  setup() {
    const [task, naming, isHiding] = [ref(null), ref(null), ref(false)];
    subscribe();
    useViewportTool({ cancel: () => ([task.value, isHiding.value] = [null, false]) });
    // A task names a link by its number, which any change of a file may shift. `thumbnails` counts those.
    watch([() => store.thumbnails, () => store.dress?.chosen], () => (task.value = null));
    const name = (text) => send(naming.value.action, { ...naming.value.args, name: text });
    const reveal = ({ target }) => target.open && target.scrollIntoView({ block: "nearest" });
    return { store, send, task, naming, isHiding, name, reveal, NEW_LAYER };
  },
  template: `
    <div v-if="store.dress" class="dress">
      <header>
        <h2>Outfit</h2>
        <button class="quiet" :aria-pressed="isHiding" :disabled="!store.dress.outfit.length"
          title="Hide drawables by clicking them, or show them again" @click="isHiding = !isHiding">
          <Icon name="visibility_off" />Hide
        </button>
        <button class="quiet" aria-label="New layer" @click="naming = NEW_LAYER">
          <Icon name="add" />Layer
        </button>
      </header>
      <div class="scroll" @toggle.capture="reveal">
        <Hiding :is-on="isHiding" />
        <section class="fold" :class="{ chosen: store.dress.chosen === null }">
          <header>
            <button class="handle" :aria-expanded="store.dress.chosen === null"
              @click="send('dress.choose', { layer: null })">
              <Icon name="chevron_right" /><span>Body</span>
            </button>
            <small>in every outfit</small>
          </header>
          <div v-if="store.dress.chosen === null" class="unfolded">
            <Cards />
            <p v-if="!store.dress.outfit.length" class="hint">It can be changed once the model loads.</p>
          </div>
        </section>
        <Layer v-for="layer in store.dress.layers" :key="layer.index" :layer="layer"
          @ask="task = $event" @name="naming = $event" />
        <p v-if="!store.dress.layers.length" class="hint padded">
          It wears nothing yet. Click a part below, and it gets a layer of its own.
        </p>
        <p v-if="store.dress.lacking.Tint" class="hint padded">
          Cover, Tint, Morph and EnableMesh are Sprue's own words, which the
          {{ store.browser.dialect }} dialect lacks.
        </p>
      </div>
      <Shelf :task="task" @done="task = null" />
      <Prompt v-if="naming" :title="naming.title" :value="naming.value" :verb="naming.verb ?? 'Create'"
        :commit="name" @close="naming = null" />
    </div>`,
};
