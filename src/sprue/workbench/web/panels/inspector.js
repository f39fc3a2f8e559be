// The tabs on the right. Which of them there are depends on what is open.
import { computed, watch } from "vue";
import { store } from "../connection.js";
import ModelBuilder from "../builders/model.js";
import ObjectBuilder from "../builders/object.js";
import Fit from "./fit.js";
import Look from "./look.js";
import Parts from "./parts.js";

const LOOK = { key: "look", title: "Look", panel: Look };
const PARTS = { key: "parts", title: "Parts", panel: Parts };
const TABS = {
  model: [LOOK, PARTS, { key: "fit", title: "Fit", panel: Fit }],
  type: [{ key: "build", title: "Build", panel: ModelBuilder }, LOOK, PARTS],
  object: [{ key: "build", title: "Build", panel: ObjectBuilder }, LOOK, PARTS],
};

export default {
  setup() {
    const tabs = computed(() => TABS[store.view?.kind] ?? []);
    const panel = computed(() => tabs.value.find(({ key }) => key === store.tab)?.panel);
    watch(tabs, ([first]) => (store.tab = first?.key));
    watch([() => store.tab, () => store.view?.name], () => (store.onBone = store.spot = null));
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
