// The tabs on the right. Which of them there are depends on what is open.
import { computed, watch } from "vue";
import { store } from "../connection.js";
import ModelBuilder from "../builders/model.js";
import ObjectBuilder from "../builders/object.js";
import Dress from "../dressing/dress.js";
import Clips from "../motion/clips.js";
import Mix from "../motion/mix.js";
import Fit from "./fit.js";
import Look from "./look.js";
import Morphs from "./morphs.js";
import Parts from "./parts.js";

const LOOK = { key: "look", title: "Look", panel: Look };
const MORPHS = { key: "morphs", title: "Morphs", panel: Morphs };
const PARTS = { key: "parts", title: "Parts", panel: Parts };
const FIT = { key: "fit", title: "Fit", panel: Fit };
const DRESS = { key: "dress", title: "Dress", panel: Dress };
const CLIPS = { key: "clips", title: "Clips", panel: Clips };
const MIX = { key: "mix", title: "Mix", panel: Mix };
const TABS = {
  description: [LOOK, DRESS, FIT, MORPHS, CLIPS, MIX, PARTS],
  model: [LOOK, MORPHS, MIX, PARTS],
  type: [{ key: "build", title: "Build", panel: ModelBuilder }, FIT, LOOK, MORPHS, PARTS],
  object: [{ key: "build", title: "Build", panel: ObjectBuilder }, FIT, LOOK, MORPHS, PARTS],
};

export default {
  setup() {
    const kind = () => (store.view?.is_description ? "description" : store.view?.kind);
    const hasMorphs = () => store.morphs?.names.length || store.morphs?.absent.length;
    const tabs = computed(() => (TABS[kind()] ?? []).filter((tab) => tab !== MORPHS || hasMorphs()));
    const panel = computed(() => tabs.value.find(({ key }) => key === store.tab)?.panel);
    watch([() => store.view?.kind, panel], ([kind, shown], [kindBefore]) => {
      if (kind !== kindBefore || !shown) store.tab = tabs.value[0]?.key;
    });
    watch([() => store.tab, () => store.view?.name], () => (store.spot = null));
    return { store, tabs, panel };
  },
  template: `
    <aside class="inspector">
      <div role="tablist">
        <button v-for="{ key, title } in tabs" role="tab" :aria-selected="store.tab === key"
          @click="store.tab = key">{{ title }}</button>
      </div>
      <div class="scroll" role="tabpanel"><component v-if="panel" :is="panel"
        :key="store.view.kind + store.view.name" /></div>
    </aside>`,
};
