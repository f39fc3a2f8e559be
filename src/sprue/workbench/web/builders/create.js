// The dialog that starts a Model or an Object.
import { reactive } from "vue";
import { send, store } from "../connection.js";
import { widgets } from "../widgets.js";
import { meshOptions, namesOf } from "./options.js";

export default {
  components: widgets,
  props: ["what", "from"],
  emits: ["close"],
  setup(props, { emit }) {
    const form = reactive({ name: "", path: "", base: props.from ?? null, mesh: null, error: null });
    async function create() {
      const { name, path, base, mesh } = form;
      const made =
        props.what === "Model"
          ? await send("type.create", { name: name.trim(), path, parent: base, mesh })
          : await send("object.create", { name: name.trim(), path, template: base });
      if (made) emit("close");
      else [form.error, store.notice] = [store.notice, null];
    }
    return { store, form, create, meshOptions, namesOf };
  },
  template: `
    <Dialog :title="'New ' + what" @close="$emit('close')">
      <form @submit.prevent="create">
        <label class="row"><span class="name">Name</span><input v-model="form.name" required autofocus
          spellcheck="false"></label>
        <template v-if="what === 'Model'">
          <div class="row">
            <span class="name">Parent</span>
            <Choice label="Parent" none="none" :value="form.base" :options="namesOf('models')"
              :commit="(name) => (form.base = name)" />
          </div>
          <div class="row">
            <span class="name">Mesh</span>
            <Choice label="Mesh" :none="form.base ? 'as its parent' : 'none'" :value="form.mesh"
              :options="meshOptions()"
              :commit="(mesh) => (form.mesh = mesh)" />
          </div>
        </template>
        <div v-else class="row">
          <span class="name">Fork of</span>
          <Choice label="Fork of" none="nothing: start empty" :value="form.base" :options="namesOf('objects')"
            :commit="(name) => (form.base = name)" />
        </div>
        <label class="row">
          <span class="name">File</span>
          <input v-model="form.path" spellcheck="false"
            :placeholder="(form.name || 'name') + '.lua' + (form.base ? ', beside ' + form.base : '')">
        </label>
        <p v-if="form.error" class="error" role="alert">
          {{ form.error.text }} <span class="hint">{{ form.error.hint }}</span>
        </p>
        <footer>
          <button type="button" @click="$emit('close')">Cancel</button>
          <button class="primary">Create</button>
        </footer>
      </form>
    </Dialog>`,
};
