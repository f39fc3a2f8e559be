// The Object builder. `store.spot` is where the next part goes; a click on a bone sets it too.
import { computed, reactive, ref, watch } from "vue";
import { send, store } from "../connection.js";
import { drawChosen } from "../viewport/overlays.js";
import { useViewportTool } from "../viewport/tools.js";
import { fileName } from "../wording.js";
import { namesOf } from "./options.js";
import { builderWidgets } from "./shared.js";
import Totals from "./totals.js";
import Wires from "./wires.js";

const boneOf = (at) => at.slice(at.indexOf(".") + 1);

/** Returns the places on a part, each with the parts that are there already. */
function spotsOn({ name, model }, { bones, parts }) {
  function option(value, label = value) {
    const taken = parts.filter(({ at }) => at === value).map((part) => part.name);
    return { value, label: taken.length ? `${label} (${taken.join(", ")})` : label, group: name };
  }
  const onBones = bones[model].map(({ value }) => option(`${name}.${value}`));
  return [...onBones, option(name, `${name}, sharing its skeleton`)];
}

export default {
  components: { ...builderWidgets, Totals, Wires },
  setup() {
    const form = reactive({ model: null, name: "" });
    const renamed = ref(null);
    const parts = computed(() => store.builder?.parts ?? []);
    const spots = computed(() => parts.value.flatMap((part) => spotsOn(part, store.builder)));
    const isSpot = (spot) => spots.value.some(({ value }) => value === spot);
    // An attach may end long after its click, once its questions are answered.
    watch(
      () => JSON.stringify(parts.value.map(({ name, model }) => [name, model])),
      () => ([store.spot, form.name] = [null, ""]),
    );
    watch(spots, () => isSpot(store.spot) || (store.spot = null), { immediate: true });
    const spotOf = ({ part, name }) => `${part}.${name}`;
    useViewportTool({
      bones: (joint) => parts.value.some(({ name }) => name === joint.part),
      click: ({ joint }) => joint && (store.spot = spotOf(joint)),
      draw(pen, { joints }) {
        const chosen = store.spot && joints.find((joint) => spotOf(joint) === store.spot);
        if (chosen) drawChosen(pen, chosen, store.spot);
      },
    });
    const attach = () => send("object.attach", { ...form, at: store.spot });
    const fit = async (name) => (await send("fit.choose_part", { name })) && (store.tab = "fit");
    return { store, send, form, renamed, spots, attach, fit, boneOf, fileName, namesOf };
  },
  template: `
    <Sheet kind="Object" v-slot="{ it }">
      <Group title="Parts" :disabled="it.read_only">
        <div class="list scroll">
          <div v-for="part in it.parts" :key="part.name" class="row part">
            <button class="entry" :style="{ '--depth': part.depth }"
              :title="'Open Model ' + part.model + (part.mesh ? ', now ' + fileName(part.mesh) : '')"
              @click="send('view.open', { kind: 'type', name: part.model })">
              <Icon name="extension" /><span>{{ part.name }}</span>
              <small>{{ part.model }}{{ part.at ? " on " + boneOf(part.at) : "" }}</small>
            </button>
            <div class="tools">
              <Tool v-if="part.at" icon="open_with" :label="'Fit ' + part.name" @click="fit(part.name)" />
              <Tool icon="edit" :label="'Rename ' + part.name" @click="renamed = part.name" />
              <Tool icon="close" :label="'Remove ' + part.name"
                @click="send('object.detach', { part: part.name })" />
            </div>
          </div>
        </div>
        <form class="adder" aria-label="Attach" @submit.prevent="attach">
          <div class="row">
            <span class="name">Model</span>
            <Choice label="Model" :none="it.parts.length ? 'Choose a Model…' : 'Choose the first Model…'"
              :value="form.model" :options="namesOf('models')" :commit="(name) => (form.model = name)" />
          </div>
          <div v-if="it.parts.length" class="row">
            <span class="name">At</span>
            <Choice label="At" none="Click a bone…" :value="store.spot"
              :options="spots" :commit="(spot) => (store.spot = spot)" />
          </div>
          <div class="row">
            <span class="name">Name</span>
            <input v-model.trim="form.name" aria-label="Part name" placeholder="optional" spellcheck="false">
            <button class="primary" :disabled="!form.model || (it.parts.length > 0 && !store.spot)">
              <Icon name="add" />Attach
            </button>
          </div>
        </form>
      </Group>
      <Prompt v-if="renamed" :title="'Rename part ' + renamed" verb="Rename" :value="renamed"
        :commit="(name) => send('object.rename_part', { part: renamed, name })" @close="renamed = null">
        <p class="hint">A seed picks a part's variant and random values by its name, so those may change.</p>
      </Prompt>
      <Totals :it="it" />
      <Wires :it="it" />
    </Sheet>`,
};
