// The components that both builders use.
import { reactive } from "vue";
import { send, store } from "../connection.js";
import { widgets } from "../widgets.js";

/** The types of value, each with the placeholder of its input. */
const TYPES = {
  integer: "0, or 1 .. 6",
  float: "0.0, or 0 .. 1",
  Vector: "x, y, z",
  Quaternion: "x, y, z, w",
  string: "text",
  Blob: "base64",
};

/** Wraps a builder's controls, with the Lua text below them and a note if that cannot be edited. */
const Sheet = {
  components: widgets,
  props: ["kind"],
  setup: () => ({ store }),
  template: `
    <template v-if="store.builder?.kind === kind">
      <p v-if="store.builder.read_only" class="note warning padded">
        <Icon name="lock" />{{ store.builder.read_only }}
      </p>
      <slot :it="store.builder" />
      <Group v-if="store.builder.lua" title="Lua">
        <p class="place">{{ store.builder.place }}</p>
        <pre class="excerpt">{{ store.builder.lua }}</pre>
      </Group>
    </template>
    <p v-else class="hint padded">It can be edited here once its file runs.</p>`,
};

/** A form that stays folded away until it is wanted. `submit` resolves to whether it is done. */
const Adder = {
  components: widgets,
  props: ["label", "submit"],
  setup(props) {
    const state = reactive({ isOpen: false });
    const submit = async () => (state.isOpen = !(await props.submit()));
    return { state, onSubmit: submit };
  },
  template: `
    <form v-if="state.isOpen" class="adder" :aria-label="label" @submit.prevent="onSubmit"
      @keydown.esc="state.isOpen = false">
      <slot />
      <footer><button type="button" class="quiet" @click="state.isOpen = false">Cancel</button><button
        class="primary">Add</button></footer>
    </form>
    <button v-else class="quiet add" @click="state.isOpen = true"><Icon name="add" />{{ label }}</button>`,
};

const NewAttribute = {
  components: { ...widgets, Adder },
  props: ["action"],
  setup(props) {
    const form = reactive({ path: "", type_name: "integer", text: "" });
    async function submit() {
      const isDone =
        (await send(props.action, { ...form, path: form.path.trim() })) || Boolean(store.question);
      if (isDone) Object.assign(form, { path: "", text: "" });
      return isDone;
    }
    return { form, submit, TYPES };
  },
  template: `
    <Adder label="New attribute" :submit="submit">
      <div class="row">
        <input v-model="form.path" v-focus aria-label="Attribute name" placeholder="name" required
          spellcheck="false">
        <Choice label="Type" :value="form.type_name" :options="Object.keys(TYPES)"
          :commit="(type) => (form.type_name = type)" />
        <input v-model="form.text" aria-label="Value" :placeholder="TYPES[form.type_name]" spellcheck="false">
      </div>
    </Adder>`,
  directives: { focus: { mounted: (element) => element.focus() } },
};

export const builderWidgets = { ...widgets, Sheet, Adder, NewAttribute };
