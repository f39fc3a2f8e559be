// Everything in the tree that can be opened, with a search box.
import { computed, ref } from "vue";
import { send, store } from "../connection.js";
import { onKeys } from "../keys.js";
import { widgets } from "../widgets.js";
import Create from "../builders/create.js";

const SECTIONS = [
  { title: "Descriptions", key: "descriptions", kind: "model", icon: "accessibility" },
  { title: "Models", key: "models", kind: "type", icon: "category", creates: "Model" },
  { title: "Objects", key: "objects", kind: "object", icon: "widgets", creates: "Object" },
  { title: "Meshes", key: "meshes", kind: "model", icon: "change_history" },
];
const MOST_ROWS = 300;

/** The entries that have every word, each below its ancestors so that a tree stays a tree. */
function matching(entries, search) {
  const words = search.toLowerCase().split(/\s+/);
  let depthWanted = 0;
  const isWanted = ({ name, depth }) => {
    const wanted = depth < depthWanted || words.every((word) => name.toLowerCase().includes(word));
    if (wanted) depthWanted = depth;
    return wanted;
  };
  return entries.toReversed().filter(isWanted).toReversed();
}

export default {
  components: { ...widgets, Create },
  setup() {
    const [search, box, creating] = [ref(""), ref(), ref(null)];
    const sections = computed(() =>
      SECTIONS.map((section) => ({
        ...section,
        entries: matching(store.shelf?.[section.key] ?? [], search.value),
      })),
    );
    const open = (kind, name) => send("view.open", { kind, name });
    const isOpen = (kind, name) => store.view.kind === kind && store.view.name === name;
    function openFirst() {
      const section = sections.value.find(({ entries }) => entries.length);
      if (section) open(section.kind, section.entries[0].name);
    }
    onKeys({ "/": () => box.value.select() });
    return { store, search, box, creating, sections, open, isOpen, openFirst, MOST_ROWS };
  },
  template: `
    <nav class="shelf">
      <label class="search">
        <Icon name="search" />
        <input ref="box" v-model="search" type="search" placeholder="Search" aria-label="Search"
          @keydown.enter="openFirst">
      </label>
      <div v-if="store.shelf" class="scroll">
        <details v-for="{ title, key, kind, icon, creates, entries } in sections" :aria-label="title"
          :open="key !== 'meshes' || Boolean(search) || !store.shelf.descriptions.length">
          <summary>
            <h2>{{ title }}</h2><small>{{ entries.length }}</small>
            <Tool v-if="creates" icon="add" :label="'New ' + creates" @click.prevent="creating = creates" />
          </summary>
          <button v-for="{ name, label, note, depth } in entries.slice(0, MOST_ROWS)" :key="name"
            class="entry" :title="name"
            :style="{ '--depth': depth }" :aria-current="isOpen(kind, name)" @click="open(kind, name)">
            <Icon :name="depth ? 'subdirectory_arrow_right' : icon" />
            <span>{{ label }}</span><small>{{ note }}</small>
          </button>
          <p v-if="entries.length > MOST_ROWS"
            class="hint">Search to find the other {{ entries.length - MOST_ROWS }}.</p>
        </details>
      </div>
      <footer v-if="store.shelf" :title="store.shelf.root">
        <Icon name="folder" /><span>{{ store.shelf.folder }}</span>
        <small class="tag">{{ store.shelf.dialect }}</small>
      </footer>
      <Create v-if="creating" :what="creating" @close="creating = null" />
    </nav>`,
};
