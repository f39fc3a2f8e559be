// The Object builder. `store.spot` is where the next part goes; a click on a bone in the viewport sets it too.
import { computed, reactive, ref, watch } from "vue";
import { send, store } from "../connection.js";
import { drawChosen } from "../viewport/overlays.js";
import { useViewportTool } from "../viewport/tools.js";
import Create from "./create.js";
import { fileName, namesOf } from "./options.js";
import { builderWidgets } from "./shared.js";

const DIGITS = 6;

export default {
  components: { ...builderWidgets, Create },
  setup() {
    const [model, name, isForking] = [ref(null), ref(""), ref(false)];
    const parts = computed(() => store.builder?.parts ?? []);
    const spots = computed(() =>
      parts.value.flatMap(({ name, bones }) => [
        ...bones.map((bone) => ({ value: `${name}.${bone}`, label: `${name}.${bone}`, group: name })),
        { value: name, label: `${name}, sharing its skeleton`, group: name },
      ]),
    );
    watch(spots, () => spots.value.some(({ value }) => value === store.spot) || (store.spot = null), {
      immediate: true,
    });
    const spotOf = ({ part, name }) => `${part}.${name}`;
    useViewportTool({
      bones: (joint) => joint.part !== null,
      click: ({ joint }) => joint && (store.spot = spotOf(joint)),
      draw(pen, { joints }) {
        const chosen = store.spot && joints.find((joint) => spotOf(joint) === store.spot);
        if (chosen) drawChosen(pen, chosen, store.spot);
      },
    });
    async function attach() {
      await send("object.attach", { model: model.value, at: store.spot, name: name.value });
      name.value = "";
    }

    const targets = computed(() =>
      parts.value.flatMap(({ name, functions }) =>
        functions.map((f) => ({ value: JSON.stringify([name, f]), label: `${name}:${f}` })),
      ),
    );
    const wire = reactive({ attribute: null, target: null });
    function addWire() {
      const attribute = wire.attribute ?? store.builder.attributes[0].path;
      return send("object.add_wire", {
        wire: [attribute, ...JSON.parse(wire.target ?? targets.value[0].value)],
      });
    }

    const set = (path, text) => send("object.set_attribute", { path, text: text || null });
    const short = (text) =>
      text.replace(/-?\d+\.\d+/g, (number) => Number(Number(number).toPrecision(DIGITS)));
    return {
      store,
      send,
      model,
      name,
      isForking,
      spots,
      attach,
      targets,
      wire,
      addWire,
      set,
      short,
      fileName,
      namesOf,
    };
  },
  template: `
    <Sheet kind="Object" v-slot="{ it }">
      <Group title="Parts" :disabled="it.read_only">
        <template #tools>
          <small v-if="it.forked_from">forked from {{ it.forked_from }}</small>
          <Tool icon="call_split" label="Fork this Object" @click="isForking = true" />
        </template>
        <div class="list scroll">
          <div v-for="part in it.parts" :key="part.name" class="row part">
            <button class="entry" :style="{ '--depth': part.depth }"
              :title="'Open Model ' + part.model + (part.mesh ? ', now ' + fileName(part.mesh) : '')"
              @click="send('view.open', { kind: 'type', name: part.model })">
              <Icon name="extension" /><span>{{ part.name }}</span>
              <small>{{ part.model }}{{ part.at ? " on " + part.at : "" }}</small>
            </button>
            <Tool icon="close" :label="'Remove ' + part.name"
              @click="send('object.detach', { part: part.name })" />
          </div>
        </div>
        <form class="adder" aria-label="Attach" @submit.prevent="attach">
          <div class="row">
            <Choice label="Model" :none="it.parts.length ? 'Choose a Model…' : 'Choose the first Model…'"
              :value="model" :options="namesOf('models')"
              :commit="(name) => (model = name)" />
            <Choice v-if="it.parts.length" label="At" none="Click a bone…" :value="store.spot"
              :options="spots" :commit="(spot) => (store.spot = spot)" />
          </div>
          <div class="row">
            <input v-model.trim="name" aria-label="Part name" :placeholder="model ?? 'Name (optional)'"
              spellcheck="false">
            <button class="primary" :disabled="!model || (it.parts.length > 0 && !store.spot)">
              <Icon name="add" />Attach
            </button>
          </div>
        </form>
      </Group>
      <Group title="Attributes" :disabled="it.read_only">
        <div v-if="it.attributes.length" class="row attribute columns">
          <small class="name"></small><small>Flag</small><small>Own value</small><small>Total</small>
        </div>
        <div v-for="{ path, type, total, own, flag, flags, shares, needs_flag } in it.attributes" :key="path"
          class="row attribute columns">
          <span class="name" :title="path">{{ path }}<small>{{ type }}</small></span>
          <Choice v-if="shares.length > 1 || (flag && (shares.length || flag !== 'Override'))"
            :label="'Flag of ' + path" :class="{ error: needs_flag }"
            :none="flag ? '' : 'needed'" :value="flag" :options="flags"
            :commit="(flag) => send('object.set_flag', { path, flag })" />
          <small v-else class="inheritance">{{ shares.length ? "from " + shares[0].split(":")[0] : "own" }}</small>
          <Field :label="path" :value="own ?? ''" :commit="(text) => set(path, text)" />
          <output :aria-label="'Total ' + path"
            :title="[total, ...shares].join('\\n')">{{ type === "string" ? total : short(total) }}</output>
        </div>
        <NewAttribute action="object.add_attribute" />
      </Group>
      <Group title="Wires" :disabled="it.read_only">
        <div v-for="wire in it.wires" class="row sentence">
          <p>When <b>{{ wire[0] }}</b> changes, call <b>{{ wire[1] }}:{{ wire[2] }}</b></p>
          <Tool icon="close" :label="'Unwire ' + wire[0]" @click="send('object.remove_wire', { wire })" />
        </div>
        <p v-if="it.other_watches.length" class="sentence">
          Also watched in Lua: <b>{{ it.other_watches.join(", ") }}</b>
        </p>
        <Adder v-if="targets.length && it.attributes.length" label="New wire" :submit="addWire">
          <div class="row">
            <span class="name">When</span>
            <Choice label="Wired attribute" :value="wire.attribute ?? it.attributes[0].path"
              :options="it.attributes.map(({ path }) => path)"
              :commit="(path) => (wire.attribute = path)" />
          </div>
          <div class="row">
            <span class="name">changes, call</span>
            <Choice label="Function" :value="wire.target ?? targets[0].value" :options="targets"
              :commit="(target) => (wire.target = target)" />
          </div>
        </Adder>
        <p v-else class="hint">A wire hands an attribute to a function of a part. That needs one of each.</p>
      </Group>
      <Create v-if="isForking" what="Object" :from="store.view.name" @close="isForking = false" />
    </Sheet>`,
};
