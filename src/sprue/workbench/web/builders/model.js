// The Model builder.
import { send, store } from "../connection.js";
import { fileName } from "../wording.js";
import Mounts from "./mounts.js";
import { meshOptions } from "./options.js";
import { builderWidgets, isLong } from "./shared.js";
import Watches from "./watches.js";

const fallback = (paths) => (paths.length ? `inherited: ${paths.map(fileName).join(", ")}` : "none");

function origin(inheritance, inherited) {
  if (inheritance === "own") return "";
  return inheritance === "inherited" ? `, from ${inherited.origin}` : `, overrides ${inherited.text}`;
}

export default {
  components: { ...builderWidgets, Mounts, Watches },
  setup() {
    const setMeshes = (meshes) => send("type.set_meshes", { meshes });
    const set = (path, text) => send("type.set_attribute", { path, text });
    const play = (clip) => send("view.play", { anim: null, clip, part: null });
    return { store, send, setMeshes, set, play, fileName, meshOptions, fallback, origin, isLong };
  },
  template: `
    <Sheet kind="Model" v-slot="{ it }">
      <Group title="Parent and meshes" :disabled="it.read_only">
        <div class="row">
          <span class="name">Parent</span>
          <Choice label="Parent" none="none" :value="it.parent" :options="it.parents"
            :commit="(parent) => send('type.set_parent', { parent })" />
        </div>
        <div v-for="(mesh, i) in it.meshes" class="row">
          <span class="name"
            :class="{ accent: it.meshes.length > 1 && mesh === it.shown_mesh }">
            {{ it.meshes.length > 1 ? "Variant " + (i + 1) : "Mesh" }}
          </span>
          <Choice :label="'Mesh ' + (i + 1)" :value="mesh" :options="meshOptions(mesh)"
            :commit="(path) => setMeshes(it.meshes.with(i, path))" />
          <Tool icon="close" :label="'Remove ' + fileName(mesh)"
            @click="setMeshes(it.meshes.toSpliced(i, 1))" />
        </div>
        <div class="row unworn">
          <span class="name">{{ it.meshes.length ? "" : "Mesh" }}</span>
          <Choice :label="it.meshes.length ? 'Add a variant' : 'Mesh'" :options="meshOptions()"
            :none="it.meshes.length ? 'Add a variant…' : fallback(it.inherited_meshes)"
            :commit="(path) => setMeshes([...it.meshes, path])" />
        </div>
        <div class="row" :class="{ unworn: !it.collision }">
          <span class="name">Collision</span>
          <Choice label="Collision" :value="it.collision" :options="meshOptions(it.collision)"
            :none="fallback([it.inherited_collision].filter(Boolean))"
            :commit="(mesh) => send('type.set_collision', { mesh })" />
        </div>
      </Group>
      <Group title="Attributes" :disabled="it.read_only">
        <div v-for="{ path, type, text, inheritance, inherited } in it.attributes" :key="path"
          class="row attribute" :class="[inheritance, { long: isLong(text) }]">
          <span class="name" :title="inherited && inherited.text + ' in ' + inherited.origin">
            {{ path }}<small>{{ type }}{{ origin(inheritance, inherited) }}</small>
          </span>
          <Field :label="path" :value="text" :title="text" :commit="(typed) => set(path, typed)" />
          <Tool :icon="inherited ? 'undo' : 'close'" :label="(inherited ? 'Inherit ' : 'Remove ') + path"
            :class="{ unseen: inheritance === 'inherited' }" @click="set(path, null)" />
        </div>
        <NewAttribute action="type.add_attribute" />
      </Group>
      <Mounts :it="it" />
      <Group v-if="it.clips.length" title="Clips">
        <div class="list scroll">
          <template v-for="{ name, is_inherited, plays, lacks } in it.clips">
            <button class="entry" :disabled="!plays" :aria-current="store.clock.clip === name"
              @click="play(name)">
              <Icon :name="plays ? 'movie' : 'block'" />
              <span>{{ name }}</span><small>{{ is_inherited ? "inherited" : "" }}</small>
            </button>
            <p v-for="{ mesh, bones } in lacks" class="note warning indented">
              Cannot play: {{ fileName(mesh) }} lacks {{ bones.join(", ") }}
            </p>
          </template>
        </div>
      </Group>
      <Watches :it="it" />
    </Sheet>`,
};
