// The top bar: what is open and unsaved, and the buttons that undo, save and export.
import { send, store } from "../connection.js";
import { onKeys } from "../keys.js";
import { widgets } from "../widgets.js";

const EXPORTS = {
  glb: { label: "GLB", tip: "This outfit, with all its animations" },
  gif: { label: "GIF", tip: "This animation, from the side that the camera is on" },
  sprites: { label: "Sprite sheet", tip: "This animation in eight directions, as a ZIP" },
};

export default {
  components: widgets,
  setup() {
    const redo = () => send("edits.redo");
    onKeys({
      "ctrl+s": () => send("edits.save"),
      "ctrl+z": () => send("edits.undo"),
      "ctrl+shift+z": redo,
      "ctrl+y": redo,
    });
    return { store, send, EXPORTS };
  },
  template: `
    <header class="topbar">
      <div class="brand"><img src="/web/icon.svg" alt="">Sprue</div>
      <h1 :title="store.view?.name">{{ store.view?.name }}</h1>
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
        <button v-for="({ label, tip }, kind) in EXPORTS" :title="tip"
          :disabled="!store.parts.triangles || store.jobs.includes(kind)"
          :aria-label="'Export ' + label" @click="send('jobs.export', { kind, ...store.angles })">
          <Icon :name="store.jobs.includes(kind) ? 'hourglass_top' : 'file_download'" />{{ label }}
        </button>
      </template>
    </header>`,
};
