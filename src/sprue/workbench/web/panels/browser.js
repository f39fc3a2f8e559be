// The browser panel, which lists everything in the tree that can be opened, with a search box.
import { computed, onMounted, onUnmounted, ref, watch } from "vue";
import { send, store } from "../connection.js";
import { onKeys } from "../keys.js";
import { NewDescription } from "../starting/descriptions.js";
import { widgets } from "../widgets.js";
import Create from "../builders/create.js";

const SECTIONS = [
  { title: "Descriptions", key: "descriptions", kind: "model", icon: "accessibility", creates: "description" },
  { title: "Models", key: "models", kind: "type", icon: "category", creates: "Model" },
  { title: "Objects", key: "objects", kind: "object", icon: "widgets", creates: "Object" },
  { title: "Meshes", key: "meshes", kind: "model", icon: "change_history" },
];
const PAGE_ROWS = 100;

/** A marker that says when it has scrolled into view. */
const ListEnd = {
  emits: ["seen"],
  setup(_, { emit }) {
    const element = ref();
    const observer = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && emit("seen"));
    onMounted(() => observer.observe(element.value));
    onUnmounted(() => observer.disconnect());
    return { element };
  },
  template: `<p ref="element" class="hint">…</p>`,
};

function hasWords(name, search) {
  const words = search.toLowerCase().split(/\s+/);
  return words.every((word) => name.toLowerCase().includes(word));
}

/** Returns the entries that have every word, with their ancestors, so that a tree stays a tree. */
function matching(entries, search) {
  let depthWanted = 0;
  const isWanted = ({ name, depth }) => {
    const wanted = depth < depthWanted || hasWords(name, search);
    if (wanted) depthWanted = depth;
    return wanted;
  };
  return entries.toReversed().filter(isWanted).toReversed();
}

export default {
  components: { ...widgets, Create, ListEnd, NewDescription },
  setup() {
    const [search, box, list, creating] = [ref(""), ref(), ref(), ref(null)];
    const sections = computed(() =>
      SECTIONS.map((section) => ({
        ...section,
        entries: matching(store.browser?.[section.key] ?? [], search.value),
      })),
    );
    function open(kind, name) {
      store.isBrowsing = false;
      send("view.open", { kind, name });
    }
    const isOpen = (kind, name) => store.view.kind === kind && store.view.name === name;
    const placeOfOpen = (kind, entries) => entries.findIndex(({ name }) => isOpen(kind, name));
    /** How many rows of each section have been scrolled to. The open entry is always among them. */
    const reached = ref({});
    watch(search, () => (reached.value = {}));
    const rowsOf = ({ key, kind, entries }) =>
      entries.slice(0, Math.max(reached.value[key] ?? 0, placeOfOpen(kind, entries)) + PAGE_ROWS);
    const showsMeshes = computed(
      () =>
        Boolean(search.value) ||
        !store.browser.descriptions.length ||
        store.browser.meshes.some(({ name }) => isOpen("model", name)),
    );
    function openFirst() {
      const section = sections.value.find(({ entries }) => entries.length);
      if (section) open(section.kind, section.entries.find(({ name }) => hasWords(name, search.value)).name);
    }
    function step({ target }, by) {
      const rows = [...list.value.querySelectorAll("[open] .entry")];
      const next = rows[rows.indexOf(target) + by];
      next?.focus();
      next?.click();
    }
    watch(
      () => store.view?.name,
      () => list.value?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" }),
      { flush: "post" },
    );
    watch(
      () => store.isBrowsing,
      (isBrowsing) => isBrowsing && box.value.select(),
      { flush: "post" },
    );
    onKeys({
      "/"() {
        store.isBrowsing = true;
        box.value.select();
      },
      escape: () => (store.isBrowsing = false),
    });
    const state = { store, search, box, list, creating, sections, showsMeshes, reached };
    return { ...state, rowsOf, open, isOpen, openFirst, step };
  },
  template: `
    <nav class="browser" @keydown.down.prevent="step($event, 1)" @keydown.up.prevent="step($event, -1)">
      <label class="search">
        <Icon name="search" />
        <input ref="box" v-model="search" type="search" placeholder="Search" aria-label="Search"
          @keydown.enter="openFirst">
      </label>
      <div v-if="store.browser" ref="list" class="scroll">
        <details v-for="{ title, key, kind, icon, creates, entries } in sections" :aria-label="title"
          :open="key !== 'meshes' || showsMeshes">
          <summary>
            <h2>{{ title }}</h2><small>{{ entries.length }}</small>
            <Tool v-if="creates" icon="add" :label="'New ' + creates" @click.prevent="creating = creates" />
          </summary>
          <template v-for="({ name, label, folder, depth }, i) in rowsOf({ key, kind, entries })"
            :key="name">
            <p v-if="folder && folder !== entries[i - 1]?.folder" class="folder">{{ folder }}/</p>
            <button class="entry" :title="name" :style="{ '--depth': depth }"
              :aria-current="isOpen(kind, name)" @click="open(kind, name)">
              <Icon :name="depth ? 'subdirectory_arrow_right' : icon" /><span>{{ label }}</span>
            </button>
          </template>
          <ListEnd v-if="rowsOf({ key, kind, entries }).length < entries.length" :key="reached[key]"
            @seen="reached[key] = rowsOf({ key, kind, entries }).length" />
        </details>
      </div>
      <footer v-if="store.browser" :title="store.browser.root">
        <Icon name="folder" /><span>{{ store.browser.folder }}</span>
        <small class="tag">{{ store.browser.dialect }}</small>
      </footer>
    </nav>
    <div class="scrim" @click="store.isBrowsing = false"></div>
    <NewDescription v-if="creating === 'description'" @close="creating = null" />
    <Create v-else-if="creating" :what="creating" @close="creating = null" />`,
};
