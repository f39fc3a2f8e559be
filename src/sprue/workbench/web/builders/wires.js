// The Wires group of the Object builder.
import { computed, reactive, ref, watch } from "vue";
import { send } from "../connection.js";
import { builderWidgets } from "./shared.js";

export default {
  components: builderWidgets,
  props: ["it"],
  setup(props) {
    const paths = computed(() => props.it.attributes.map(({ path }) => path));
    const targets = computed(() =>
      props.it.parts.flatMap(({ name: part, model }) =>
        Object.entries(props.it.functions[model]).map(([name, parameters]) => {
          const label = `${part}:${name}`;
          return { value: label, label, part, name, parameters };
        }),
      ),
    );
    const chosen = reactive({ attribute: null, target: null });
    const attribute = computed(() => {
      const rows = props.it.attributes;
      const number = rows.find(({ type, shares }) => !shares.length && ["integer", "float"].includes(type));
      return (rows.find(({ path }) => path === chosen.attribute) ?? number ?? rows[0])?.path;
    });
    const target = computed(
      () => targets.value.find(({ value }) => value === chosen.target) ?? targets.value[0],
    );
    const given = ref([]);
    const prefill = () => (given.value = target.value?.parameters.map((_, i) => (i ? "" : attribute.value)));
    watch([attribute, () => target.value?.value], prefill, { immediate: true });
    function add() {
      const wire = [attribute.value, target.value.part, target.value.name];
      return send("object.add_wire", { wire, arguments: given.value });
    }
    const isWired = (path) => props.it.wires.some(([[wired]]) => wired === path);
    const others = computed(() =>
      paths.value.filter((path) => props.it.watched.includes(path) && !isWired(path)),
    );
    return { send, paths, targets, chosen, attribute, target, given, add, others };
  },
  template: `
    <Group title="Wires" :disabled="it.read_only">
      <div v-for="[wire, passed] in it.wires" class="row sentence">
        <p>
          When <b>{{ wire[0] }}</b> changes, call <b>{{ wire[1] }}:{{ wire[2] }}({{ passed.join(", ") }})</b>
        </p>
        <Tool icon="close" :label="'Unwire ' + wire[0] + ' from ' + wire[1] + ':' + wire[2]"
          @click="send('object.remove_wire', { wire })" />
      </div>
      <p v-if="others.length" class="sentence">Also watched in Lua: <b>{{ others.join(", ") }}</b></p>
      <Adder v-if="target && attribute" label="New wire" :submit="add">
        <div class="row">
          <span class="name">When</span>
          <Choice label="Wired attribute" :value="attribute" :options="paths"
            :commit="(path) => (chosen.attribute = path)" />
          <span class="hint">changes,</span>
        </div>
        <div class="row">
          <span class="name">call</span>
          <Choice label="Function" :value="target.value" :options="targets"
            :commit="(value) => (chosen.target = value)" />
        </div>
        <label v-for="(parameter, i) in target.parameters" class="row">
          <span class="name" :title="parameter">{{ parameter }}</span>
          <input v-model.trim="given[i]" :aria-label="'Argument ' + parameter" list="wirable"
            placeholder="a number or an attribute" spellcheck="false">
        </label>
        <datalist id="wirable"><option v-for="path in paths" :value="path" /></datalist>
      </Adder>
      <p v-else class="hint">A wire hands an attribute to a function of a part. That needs one of each.</p>
    </Group>`,
};
