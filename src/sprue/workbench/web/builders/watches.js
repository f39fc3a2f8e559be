// The Watches group of the Model builder.
import { computed, reactive } from "vue";
import { send } from "../connection.js";
import { builderWidgets } from "./shared.js";

export default {
  components: builderWidgets,
  props: ["it"],
  setup(props) {
    const playable = computed(() => props.it.clips.filter(({ plays }) => plays).map(({ name }) => name));
    const form = reactive({ attribute: "", when: "1", clip: null, otherwise: null });
    const offered = (clip) => (playable.value.includes(clip) ? clip : null);
    const clip = computed(() => offered(form.clip) ?? playable.value[0]);
    const type = computed(() => new Map(Object.entries(props.it.watchable)).get(form.attribute));
    const add = () =>
      send("type.add_watch", { ...form, clip: clip.value, otherwise: offered(form.otherwise) });
    return { send, playable, form, offered, clip, type, add };
  },
  template: `
    <Group title="Watches" :disabled="it.read_only">
      <p v-for="{ attribute, note, runs } in it.other_watches" class="sentence">
        <component :is="runs ? 'b' : 's'">{{ attribute }}</component> <small>{{ note }}</small>
      </p>
      <div v-for="watch in it.watches" class="row sentence">
        <p>
          When <b>{{ watch[0] }}</b> {{ watch[2] === null ? "changes" : "becomes " + watch[2] }},
          play <b>{{ watch[1] }}</b><template v-if="watch[3]">, or else <b>{{ watch[3] }}</b></template>
        </p>
        <Tool icon="close" :label="'Stop watching ' + watch[0]"
          @click="send('type.remove_watch', { watch })" />
      </div>
      <Adder v-if="playable.length" label="New watch" :submit="add">
        <div class="row">
          <span class="name">When</span>
          <input v-model.trim="form.attribute" aria-label="Watched attribute" placeholder="attribute"
            list="watchable" required spellcheck="false">
          <small v-if="form.attribute">{{ type ?? "new" }}</small>
          <datalist id="watchable"><option v-for="(_, path) in it.watchable" :value="path" /></datalist>
        </div>
        <div class="row">
          <span class="name">becomes</span>
          <input v-model.trim="form.when" aria-label="Becomes" placeholder="anything">
        </div>
        <div class="row">
          <span class="name">play</span>
          <Choice label="Clip" :value="clip" :options="playable" :commit="(name) => (form.clip = name)" />
        </div>
        <div v-if="form.when" class="row">
          <span class="name">or else</span>
          <Choice label="Other clip" none="nothing" :value="offered(form.otherwise)" :options="playable"
            :commit="(name) => (form.otherwise = name)" />
        </div>
      </Adder>
      <p v-else class="hint">A watch plays a clip, and this Model has none.</p>
    </Group>`,
};
