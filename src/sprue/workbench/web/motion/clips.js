// The Clips tab: the description's clip libraries, and the bone map of the one that stands beside the model.
import { watch } from "vue";
import { send, store } from "../connection.js";
import BoneMap from "./bone_map.js";
import Libraries from "./libraries.js";

// The source stands in the viewport only while this tab is open, since other tabs take clicks on the model.
// An address that names a source opens the tab. That waits until the inspector has chosen its own.
watch(
  [() => store.view?.source, () => store.tab],
  ([source, tab], [sourceBefore]) => {
    if (!source || tab === "clips") return;
    if (source === sourceBefore) send("clips.hide");
    else store.tab = "clips";
  },
  { flush: "post" },
);

export default {
  components: { BoneMap, Libraries },
  setup() {
    const hasLostSource = () => store.view.source && !store.bonemap && !store.view.banner;
    watch(hasLostSource, (isLost) => isLost && send("clips.hide")); // as when adding a library is undone
    return { store };
  },
  template: `
    <Libraries v-if="store.clips" />
    <BoneMap v-if="store.bonemap" :key="store.view.source" />`,
};
