// The top bar: what is open and unsaved, and the buttons that undo, save and export.
import { send, store } from "../connection.js";
import ExportButton from "../exporting/button.js";
import { onKeys } from "../keys.js";
import { DescriptionTools } from "../starting/descriptions.js";
import { finishTyping, typing, widgets } from "../widgets.js";

export default {
  components: { ...widgets, DescriptionTools, ExportButton },
  setup() {
    function travel(action) {
      store.notice = null; // it may tell of the edit that is being taken back
      send(action);
    }
    const [undo, redo] = [() => travel("edits.undo"), () => travel("edits.redo")];
    const save = async () => (await finishTyping()) && send("edits.save");
    onKeys({
      "ctrl+s": save,
      "ctrl+z": undo,
      "ctrl+shift+z": redo,
      "ctrl+y": redo,
    });
    return { store, send, save, undo, redo, typing };
  },
  template: `
    <header class="topbar">
      <Tool class="drawer" icon="menu" label="Files" :aria-expanded="store.isBrowsing"
        @click="store.isBrowsing = !store.isBrowsing" />
      <div class="brand"><img src="/web/icon.svg" alt="">Sprue</div>
      <h1 :title="store.view?.name">{{ store.view?.name }}</h1>
      <DescriptionTools v-if="store.view?.is_description" />
      <span class="gap"></span>
      <template v-if="store.edits">
        <span v-if="store.edits.conflicts.length"
          class="unsaved error">Also changed on disk: {{ store.edits.conflicts.join(", ") }}</span>
        <span v-else-if="store.edits.unsaved.length" class="unsaved" :class="{ error: store.edits.not_kept }"
          :title="store.edits.not_kept ?? store.edits.unsaved.join('\\n')"
          >Unsaved: {{ store.edits.unsaved.join(", ") }}</span>
        <button v-if="store.edits.unsaved.length" class="quiet" @click="send('edits.discard')">Discard</button>
        <Tool icon="undo" label="Undo" :keys="'Ctrl+Z' + (store.edits.undo ? ': ' + store.edits.undo : '')"
          class="repeats" :disabled="!store.edits.undo" @click="undo" />
        <Tool icon="redo" label="Redo" :keys="'Ctrl+Y' + (store.edits.redo ? ': ' + store.edits.redo : '')"
          class="repeats" :disabled="!store.edits.redo" @click="redo" />
        <!-- It takes no focus, so that what is being typed is sent by \`save\`, which waits for the answer. -->
        <button class="primary" title="Ctrl+S" :disabled="!store.edits.unsaved.length && !typing.size"
          @mousedown.prevent @click="save">Save</button>
        <span class="rule"></span>
        <ExportButton />
      </template>
    </header>`,
};
