// The top bar's Export button.
import { ref } from "vue";
import { send, store } from "../connection.js";
import { Icon } from "../widgets.js";
import ExportDialog from "./dialog.js";

export default {
  components: { Icon, ExportDialog },
  setup() {
    const isOpen = ref(false);
    const open = async () => (isOpen.value = await send("export.open"));
    return { store, isOpen, open };
  },
  template: `
    <button title="A model file, sprite sheets or a GIF" :disabled="!store.parts?.triangles" @click="open">
      <Icon name="file_download" />Export
    </button>
    <ExportDialog v-if="isOpen" @close="isOpen = false" />`,
};
