// The `Clips` lines with their clips, and the dialog that adds one.
import { computed, ref, watchPostEffect } from "vue";
import { send, store } from "../connection.js";
import { widgets } from "../widgets.js";
import { counted, fileName, matcher } from "../wording.js";

const FEW = 12;
const MOST_OFFERS = 200;

const folderOf = (path) => path.slice(0, -fileName(path).length);

const Offers = {
  components: widgets,
  emits: ["close"],
  setup(_, { emit }) {
    const filter = ref("");
    const matches = ({ path, clips }) => matcher(filter.value)([path, ...clips].join(" "));
    const found = computed(() => (store.clips.offers ?? []).filter(matches));
    function add(path) {
      emit("close");
      send("clips.add", { path });
    }
    send("clips.search");
    return { store, filter, found, add, fileName, folderOf, counted, FEW, MOST_OFFERS };
  },
  template: `
    <Dialog title="Add a clip library" class="clip-files" @close="$emit('close')">
      <p class="hint">Its clips are retargeted to this model, whatever skeleton they were made for.</p>
      <input v-if="store.clips.offers?.length > FEW" v-model="filter" type="search" placeholder="Filter"
        aria-label="Filter files">
      <div class="scroll">
        <button v-for="{ path, files, count, clips, is_added } in found.slice(0, MOST_OFFERS)"
          class="clip-file" :aria-label="path" :title="path" :disabled="is_added" @click="add(path)">
          <Icon :name="files > 1 ? 'folder' : 'movie'" />
          <span><b>{{ fileName(path) }}</b> <small>{{ folderOf(path) }}</small></span>
          <small class="tag">{{ is_added ? "added" : counted(count, "clip") }}</small>
          <small v-if="files > 1" class="names">These {{ files }} files, and any that are added later</small>
          <small v-else class="names">{{ clips.join(", ") }}</small>
        </button>
      </div>
      <p v-if="found.length > MOST_OFFERS" class="hint">
        {{ found.length - MOST_OFFERS }} more: use the filter.
      </p>
      <p v-if="store.jobs.includes('clips')" class="hint" role="status">Reading the tree's mesh files…</p>
      <p v-else-if="filter && !found.length" class="hint">No file has that in its name.</p>
      <p v-else-if="store.clips.offers && !found.length" class="hint">
        No other file has clips. Put a glTF, FBX or BVH file into the tree.
      </p>
      <footer><button @click="$emit('close')">Cancel</button></footer>
    </Dialog>`,
};

export default {
  components: { ...widgets, Offers },
  setup() {
    const [list, filter, isAdding] = [ref(), ref(""), ref(false)];
    const files = () => store.clips.libraries.flatMap((library) => library.files);
    const count = computed(() => files().flatMap((file) => file.clips).length);
    const shown = (file) => file.clips.filter(({ name }) => matcher(filter.value)(name));
    const isPlayed = (file, name) => store.view.source === file.path && store.clock.clip === name;
    const show = (file, clip = null) => send("clips.show", { file: file.path, clip });
    const chosen = computed(() => store.view.source && store.view.source + store.clock.clip);
    watchPostEffect(
      () =>
        chosen.value &&
        list.value?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" }),
    );
    return { store, send, list, filter, isAdding, count, shown, isPlayed, show, fileName, FEW };
  },
  template: `
    <Group title="Clip libraries">
      <template #tools><button class="quiet" aria-label="Add a clip library"
        @click="isAdding = true"><Icon name="add" />Add</button></template>
      <input v-if="count > FEW || filter" v-model="filter" type="search" placeholder="Filter"
        aria-label="Filter clips">
      <div ref="list" class="libraries scroll" :class="{ short: store.bonemap }">
        <section v-for="{ number, path, place, files } in store.clips.libraries" :key="place">
          <header :title="path + '\\n' + place">
            <Icon name="video_library" /><span>{{ path.split("/").slice(-2).join("/") }}</span>
            <Tool icon="delete" :label="'Remove ' + path" @click="send('clips.remove', { number })" />
          </header>
          <p v-if="!files.length" class="note warning">It brings no clips.</p>
          <template v-for="file in files" :key="file.path">
            <button v-if="!file.is_usable" class="entry" :aria-current="store.view.source === file.path"
              @click="show(file)">
              <Icon name="error" class="error" /><span>{{ fileName(file.path) }}</span>
              <small class="error">map its bones</small>
            </button>
            <button v-for="{ name, seconds } in shown(file)" :key="name" class="entry" :title="file.path"
              :aria-label="name" :aria-current="isPlayed(file, name)" @click="show(file, name)">
              <Icon name="play_circle" /><span>{{ name }}</span><small>{{ seconds.toFixed(2) }} s</small>
            </button>
          </template>
        </section>
      </div>
      <p v-if="!store.clips.libraries.length" class="hint">
        A library gives this model the clips of another file: a pack of animations, motion capture, or
        another character.
      </p>
      <p v-else-if="!store.bonemap" class="hint">Click a clip to see it beside its source.</p>
    </Group>
    <Offers v-if="isAdding" @close="isAdding = false" />`,
};
