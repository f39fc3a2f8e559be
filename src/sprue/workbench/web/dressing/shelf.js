// The project's parts as thumbnails. A click wears one, and so does a drop on the body or on a bone.
import { computed, ref, watch } from "vue";
import { send, store } from "../connection.js";
import { useViewportTool } from "../viewport/tools.js";
import { widgets } from "../widgets.js";
import { count, fileName, matcher } from "../wording.js";
import Grid from "./grid.js";
import { Thumbnail, troubleWith } from "./thumbnails.js";

const stem = (path) => fileName(path).replace(/\.[^.]*$/, "");

/** Returns the name of the bone that lies nearest to a point. */
function nearestBone(bones, point) {
  const far = ({ position }) => position.distanceTo(point);
  return bones.toSorted((a, b) => far(a) - far(b))[0]?.name;
}

export default {
  components: { ...widgets, Grid, Thumbnail },
  /** A `task` is `{ action, args, prompt }`: what the next part is for, if not for a new value. */
  props: ["task"],
  emits: ["done"],
  setup(props, { emit }) {
    const [search, box, layer, dragged, isFolded] = [ref(""), ref(), ref(null), ref(null), ref(false)];
    const parts = computed(() => {
      const unwearable = new Set(store.dress.unwearable);
      const files = [...store.browser.meshes, ...store.browser.descriptions];
      return files.map(({ name }) => name).filter((name) => !unwearable.has(name));
    });
    const found = computed(() => parts.value.filter(matcher(search.value)));
    // Kits come in several formats, so the extension shows where nothing else tells two parts apart.
    const namesakes = computed(() => Map.groupBy(parts.value, stem));
    const caption = (path) =>
      (namesakes.value.get(stem(path))?.length > 1 ? fileName(path) : stem(path)).replaceAll("_", " ");
    const attached = computed(() => new Set(store.dress.attached));
    const worn = computed(() => new Set(store.dress.outfit.map(({ path }) => path)));
    const layers = computed(() =>
      store.dress.layers.map(({ index, name }) => ({ value: index, label: name })),
    );
    watch(layers, (all) => all.some(({ value }) => value === layer.value) || (layer.value = null));
    watch(
      () => props.task,
      (task) => task && ((isFolded.value = false), box.value?.select()),
    );

    async function use(path, place = {}) {
      const { action, args } = props.task ?? { action: "attaching.wear", args: { layer: layer.value } };
      if (await send(action, { path, ...args, ...place })) emit("done");
    }

    /** Wears a part, or takes it off if it is worn and nothing else has been asked for. */
    function toggle(path) {
      const part = store.dress.outfit.find((part) => part.path === path);
      if (part && !props.task && layer.value === null) send("view.wear", { layers: { [part.layer]: 0 } });
      else use(path);
    }

    function lift({ dataTransfer, currentTarget }, path) {
      dataTransfer.setData("text/plain", (dragged.value = path));
      dataTransfer.setDragImage(currentTarget.querySelector(".thumbnail"), -14, -14); // clear of the bone
    }

    const isBone = ({ rig, name }) => rig === 0 && store.dress.bones.includes(name);
    useViewportTool({
      bones: (joint) => Boolean(dragged.value) && isBone(joint),
      skeleton: () => Boolean(dragged.value),
      hint: () => dragged.value && "Drop it on the body to wear it, or on a bone to hang it there.",
      drop({ joint, hit, joints }) {
        const nearest = hit ? nearestBone(joints.filter(isBone), hit.point) : "";
        if (dragged.value) use(dragged.value, { bone: joint?.name, nearest });
        dragged.value = null;
      },
    });
    const about = (path) =>
      troubleWith(path) ||
      `Click to ${worn.value.has(path) ? "take it off" : "wear it"}, or drag it onto a bone.`;
    const setLayer = (index) => ((layer.value = index), true);
    const state = { search, box, layer, dragged, isFolded, parts, found, attached, worn, layers };
    return { ...state, use, toggle, lift, caption, about, setLayer, count };
  },
  template: `
    <section class="shelf" :class="{ asking: task, folded: isFolded }" aria-label="Parts">
      <header>
        <h2>Parts</h2><small>{{ count(found.length) }}</small>
        <input v-show="!isFolded" ref="box" v-model="search" type="search" placeholder="Search"
          aria-label="Search parts" @keydown.enter="found.length && search && use(found[0])"
          @keydown.esc="$emit('done')">
        <Tool :icon="isFolded ? 'expand_less' : 'expand_more'" :label="isFolded ? 'Show parts' : 'Fold parts'"
          @click="isFolded = !isFolded" />
      </header>
      <template v-if="!isFolded">
        <p v-if="task" class="task" role="status">
          <span>{{ task.prompt }}</span><Tool icon="close" label="Cancel" keys="Esc" @click="$emit('done')" />
        </p>
        <label v-else class="task">
          <span class="hint">Click or drag a part to wear it on</span>
          <Choice label="Layer for new parts" :class="{ guessing: layer === null }" none="its likely layer"
            :value="layer" :options="layers" :commit="setLayer" />
        </label>
        <p v-if="!found.length" class="hint padded">
          {{ parts.length ? "No part has that in its path." : "Copy mesh files into this folder." }}
        </p>
        <Grid :items="found" :topic="search" v-slot="{ item }">
          <button class="tile" :class="{ attached: attached.has(item) }" :aria-current="worn.has(item)"
            :aria-label="item" :title="item + '\\n' + about(item)" draggable="true"
            @click="toggle(item)" @dragstart="lift($event, item)" @dragend="dragged = null">
            <Thumbnail :path="item" /><span class="tile-name">{{ caption(item) }}</span>
          </button>
        </Grid>
      </template>
    </section>`,
};
