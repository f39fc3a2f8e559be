// The top bar: what is open and unsaved, and the buttons that undo, save and export.
import { send, store } from "../connection.js";
import ExportButton from "../exporting/button.js";
import { onKeys } from "../keys.js";
import { DescriptionTools } from "../starting/descriptions.js";
import { widgets } from "../widgets.js";

export default {
  components: { ...widgets, DescriptionTools, ExportButton },
  setup() {
    const redo = () => send("edits.redo");
    onKeys({
      "ctrl+s": () => send("edits.save"),
      "ctrl+z": () => send("edits.undo"),
      "ctrl+shift+z": redo,
      "ctrl+y": redo,
    });
    return { store, send };
  },
  template: `
    <header class="topbar">
      <div class="brand"><img src="/web/icon.svg" alt="">Sprue</div>
      <h1 :title="store.view?.name">{{ store.view?.name }}</h1>
      <DescriptionTools v-if="store.view?.is_description" />
      <span class="gap"></span>
      <template v-if="store.edits">
        <span v-if="store.edits.conflicts.length"
          class="unsaved error">Also changed on disk: {{ store.edits.conflicts.join(", ") }}</span>
        <span v-else-if="store.edits.unsaved.length"
          class="unsaved">Unsaved: {{ store.edits.unsaved.join(", ") }}</span>
        <Tool icon="undo" label="Undo" :keys="'Ctrl+Z' + (store.edits.undo ? ': ' + store.edits.undo : '')"
          :disabled="!store.edits.undo" @click="send('edits.undo')" />
        <Tool icon="redo" label="Redo" :keys="'Ctrl+Y' + (store.edits.redo ? ': ' + store.edits.redo : '')"
          :disabled="!store.edits.redo" @click="send('edits.redo')" />
        <button v-if="store.edits.unsaved.length" @click="send('edits.discard')">Discard</button>
        <button class="primary" title="Ctrl+S" :disabled="!store.edits.unsaved.length"
          @click="send('edits.save')">Save</button>
        <span class="rule"></span>
        <ExportButton />
      </template>
    </header>`,
};
