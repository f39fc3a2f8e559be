// The components that both builders use.
import { reactive, ref, watch } from "vue";
import { send, store } from "../connection.js";
import { widgets } from "../widgets.js";
import Create from "./create.js";

/** The types of value, each with the placeholder of its input. */
const TYPES = {
  integer: "0, or 1 .. 6",
  float: "0.0, or 0 .. 1",
  Vector: "x, y, z",
  Quaternion: "x, y, z, w",
  string: "text",
  Blob: "base64",
};

/** Whether a value is too long to stand beside its name. */
export const isLong = (text) => text?.length > 16;

/** The name of the open declaration, with the buttons that act on the whole of it. */
const Heading = {
  components: { ...widgets, Create },
  props: ["kind"],
  setup: () => ({ store, send, dialog: ref(null) }),
  template: `
    <header class="declaration">
      <h3>{{ store.view.name }}</h3>
      <small>
        {{ kind }}{{ store.builder.forked_from ? ", forked from " + store.builder.forked_from : "" }}
      </small>
      <div class="row">
        <button :disabled="Boolean(store.builder.read_only)" @click="dialog = 'rename'">
          <Icon name="edit" />Rename
        </button>
        <button v-if="kind === 'Object'" aria-label="Fork this Object" @click="dialog = 'create'">
          <Icon name="call_split" />Fork
        </button>
        <button v-else aria-label="New child Model" @click="dialog = 'create'">
          <Icon name="subdirectory_arrow_right" />Child
        </button>
        <button :disabled="Boolean(store.builder.read_only)" @click="send(store.view.kind + '.delete')">
          <Icon name="delete" />Delete
        </button>
      </div>
    </header>
    <Prompt v-if="dialog === 'rename'" :title="'Rename ' + kind + ' ' + store.view.name" verb="Rename"
      :value="store.view.name" :commit="(name) => send(store.view.kind + '.rename', { name })"
      @close="dialog = null">
      <p class="hint">The Lua files follow. The game's own code and its saves keep the old name.</p>
    </Prompt>
    <Create v-if="dialog === 'create'" :what="kind" :from="store.view.name" @close="dialog = null" />`,
};

/** Wraps a builder's controls, with the Lua text below them and a note if that cannot be edited. */
const Sheet = {
  components: { ...widgets, Heading },
  props: ["kind"],
  setup: () => ({ store }),
  template: `
    <template v-if="store.builder?.kind === kind">
      <Heading :kind="kind" />
      <p v-if="store.builder.read_only" class="note warning padded">
        <Icon name="lock" />{{ store.builder.read_only }}
      </p>
      <slot :it="store.builder" />
      <Group v-if="store.builder.lua" title="Lua">
        <p class="place">{{ store.builder.place }}</p>
        <pre class="excerpt declared">{{ store.builder.lua }}</pre>
      </Group>
    </template>
    <p v-else class="hint padded">It can be edited here once its file runs.</p>`,
};

/** A form that stays folded away until it is wanted. It folds again, and emits `added`, after its edit. */
const Adder = {
  components: widgets,
  props: ["label", "submit"],
  emits: ["added"],
  setup(props, { emit }) {
    const [isOpen, form] = [ref(false), ref()];
    let isAsking = false; // the edit is made only once the user has answered a question
    function close() {
      isOpen.value = isAsking = false;
      emit("added");
    }
    async function add() {
      if (await props.submit()) close();
      else isAsking = Boolean(store.question);
    }
    watch(() => store.builder?.lua, () => isAsking && close());
    watch(form, (element) => element?.querySelector("input, select").focus());
    return { isOpen, form, add };
  },
  template: `
    <form v-if="isOpen" ref="form" class="adder" :aria-label="label" @submit.prevent="add"
      @keydown.esc="isOpen = false">
      <slot />
      <footer>
        <button type="button" class="quiet" @click="isOpen = false">Cancel</button>
        <button class="primary">Add</button>
      </footer>
    </form>
    <button v-else class="quiet add" @click="isOpen = true"><Icon name="add" />{{ label }}</button>`,
};

const NewAttribute = {
  components: { ...widgets, Adder },
  props: ["action"],
  setup(props) {
    const form = reactive({ path: "", type_name: "integer", text: "" });
    return { form, submit: () => send(props.action, { ...form }), TYPES };
  },
  template: `
    <Adder label="New attribute" :submit="submit" @added="form.path = form.text = ''">
      <input v-model.trim="form.path" aria-label="Attribute name" placeholder="name" required
        spellcheck="false">
      <div class="row">
        <Choice label="Type" :value="form.type_name" :options="Object.keys(TYPES)"
          :commit="(type) => (form.type_name = type)" />
        <input v-model="form.text" aria-label="Value" :placeholder="TYPES[form.type_name]" spellcheck="false">
      </div>
    </Adder>`,
};

export const builderWidgets = { ...widgets, Sheet, Adder, NewAttribute };
