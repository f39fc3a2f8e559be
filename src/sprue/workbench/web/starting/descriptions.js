// The dialog that starts a description, and the buttons that rename and delete the open one.
import { computed, ref } from "vue";
import { send, store } from "../connection.js";
import { widgets } from "../widgets.js";
import { isReviewing } from "./review.js";

export const NewDescription = {
  components: widgets,
  emits: ["close"],
  setup(_, { emit }) {
    const { descriptions, meshes } = store.browser;
    const inGroup = (rows, group) => rows.map(({ name }) => ({ value: name, label: name, group }));
    const bases = [...inGroup(meshes, "A body"), ...inGroup(descriptions, "A copy of")];
    const base = ref(bases.find(({ value }) => value === store.view.name)?.value ?? bases[0]?.value);
    const isCopy = computed(() => descriptions.some(({ name }) => name === base.value));
    function create(name) {
      if (isCopy.value) return send("descriptions.copy", { name, original: base.value });
      return send("descriptions.create", { name, mesh: base.value ?? "" });
    }
    function sortKit() {
      emit("close");
      isReviewing.value = true;
    }
    return { bases, base, isCopy, create, sortKit };
  },
  template: `
    <Prompt title="New description" verb="Create" :commit="create" @close="$emit('close')">
      <div class="row">
        <span class="name">Start from</span>
        <Choice label="Start from" :value="base" :options="bases" :commit="(name) => (base = name)" />
      </div>
      <p v-if="!bases.length" class="warning">The tree has no mesh file that its dialect reads.</p>
      <p v-else class="hint">
        {{ isCopy ? "The copy has the same layers and clips." : "It starts as this body alone." }}
        A name such as heroes/elf puts it in a folder.
      </p>
      <button type="button" class="quiet sort-instead" @click="sortKit">
        <Icon name="auto_fix_high" />Or sort the whole kit, for every body at once
      </button>
    </Prompt>`,
};

export const DescriptionTools = {
  components: widgets,
  setup() {
    const isRenaming = ref(false);
    const rename = (name) => send("descriptions.rename", { path: store.view.name, name });
    return { store, send, isRenaming, rename };
  },
  template: `
    <Tool icon="edit" label="Rename the description" @click="isRenaming = true" />
    <Tool icon="delete" label="Delete the description"
      @click="send('descriptions.delete', { path: store.view.name })" />
    <Prompt v-if="isRenaming" title="Rename the description" verb="Rename" :value="store.view.name"
      :commit="rename" @close="isRenaming = false">
      <p class="hint">A name such as heroes/elf moves it. Its paths, and the lines that name it, follow.</p>
    </Prompt>`,
};
