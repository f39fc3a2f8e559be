// The Mounts group of the Model builder.
import { reactive } from "vue";
import { send, store } from "../connection.js";
import { builderWidgets } from "./shared.js";

export default {
  components: builderWidgets,
  props: ["it"],
  setup() {
    const form = reactive({ name: "", bone: null });
    /** Returns the bones of a mount, with its own among them even if the mesh lacks it. */
    const optionsOf = ({ bone, bones }) =>
      bone === null || bones.some(({ value }) => value === bone)
        ? bones
        : [{ value: bone, label: `${bone} (missing)` }, ...bones];
    const fit = async (name) => (await send("fit.choose_mount", { name })) && (store.tab = "fit");
    return { send, form, fit, optionsOf, add: () => send("type.add_mount", { ...form }) };
  },
  template: `
    <Group title="Mounts" :disabled="it.read_only">
      <div v-for="mount in it.mounts" :key="mount.name" class="row attribute mount"
        :class="mount.inheritance">
        <span class="name">
          {{ mount.name }}<small v-if="mount.inheritance !== 'own'">{{ mount.inheritance }}</small>
        </span>
        <Choice :label="'Bone of ' + mount.name" none="at the origin" :value="mount.bone"
          :options="optionsOf(mount)"
          :commit="(bone) => send('type.set_mount_bone', { name: mount.name, bone })" />
        <Tool :icon="mount.inheritance === 'own' ? 'close' : 'undo'"
          :label="(mount.inheritance === 'own' ? 'Remove mount ' : 'Inherit mount ') + mount.name"
          :class="{ unseen: mount.inheritance === 'inherited' }"
          @click="send('type.remove_mount', { name: mount.name })" />
        <div class="row">
          <small>position</small>
          <Field :label="'Position of ' + mount.name" :value="mount.position"
            :commit="(text) => send('type.set_mount_position', { name: mount.name, text })" />
          <Tool icon="open_with" :label="'Fit ' + mount.name" @click="fit(mount.name)" />
        </div>
      </div>
      <p v-if="!it.mounts.length" class="hint">A mount is one more bone for parts to hang from.</p>
      <Adder label="New mount" :submit="add" @added="form.name = ''">
        <div class="row">
          <input v-model.trim="form.name" aria-label="Mount name" placeholder="name" required
            spellcheck="false">
          <Choice label="Mount bone" none="at the origin" :value="form.bone" :options="it.bones"
            :commit="(bone) => (form.bone = bone)" />
        </div>
      </Adder>
    </Group>`,
};
