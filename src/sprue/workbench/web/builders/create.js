// The dialog that starts a Model or an Object.
import { reactive } from "vue";
import { send } from "../connection.js";
import { widgets } from "../widgets.js";
import { meshOptions, namesOf } from "./options.js";

export default {
  components: widgets,
  props: ["what", "from"],
  emits: ["close"],
  setup(props) {
    const form = reactive({ path: "", base: props.from ?? null, mesh: null });
    function create(name) {
      const { path, base, mesh } = form;
      return props.what === "Model"
        ? send("type.create", { name, path, parent: base, mesh })
        : send("object.create", { name, path, template: base });
    }
    return { form, create, meshOptions, namesOf };
  },
  template: `
    <Prompt :title="'New ' + what" verb="Create" :commit="create" @close="$emit('close')">
      <template v-if="what === 'Model'">
        <div class="row">
          <span class="name">Parent</span>
          <Choice label="Parent" none="none" :value="form.base" :options="namesOf('models')"
            :commit="(name) => (form.base = name)" />
        </div>
        <div class="row">
          <span class="name">Mesh</span>
          <Choice label="Mesh" :none="form.base ? 'as its parent' : 'none'" :value="form.mesh"
            :options="meshOptions()" :commit="(mesh) => (form.mesh = mesh)" />
        </div>
      </template>
      <div v-else class="row">
        <span class="name">Fork of</span>
        <Choice label="Fork of" none="nothing: start empty" :value="form.base" :options="namesOf('objects')"
          :commit="(name) => (form.base = name)" />
      </div>
      <label class="row">
        <span class="name">File</span>
        <input v-model.trim="form.path" spellcheck="false"
          :placeholder="'a new one' + (form.base ? ', beside ' + form.base : ' of that name')">
      </label>
    </Prompt>`,
};
