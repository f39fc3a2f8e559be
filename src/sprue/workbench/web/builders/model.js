// The Model builder.
import { computed, reactive } from "vue";
import { send, store } from "../connection.js";
import { fileName, meshOptions } from "./options.js";
import { builderWidgets } from "./shared.js";

const fallback = (paths) => (paths.length ? `inherited: ${paths.map(fileName).join(", ")}` : "none");

function origin(inheritance, inherited) {
  if (inheritance === "own") return "own";
  return inheritance === "inherited" ? `from ${inherited.origin}` : `overrides ${inherited.text}`;
}

export default {
  components: builderWidgets,
  setup() {
    const setMeshes = (meshes) => send("type.set_meshes", { meshes });
    const set = (path, text) => send("type.set_attribute", { path, text });
    const playable = computed(() => store.builder.clips.filter(({ plays }) => plays).map(({ name }) => name));
    const watch = reactive({ attribute: "", when: "1", clip: null, otherwise: null });
    const addWatch = () => send("type.add_watch", { ...watch, clip: watch.clip ?? playable.value[0] });
    const play = (clip) => send("view.play", { anim: null, clip, part: null });
    return {
      store,
      send,
      setMeshes,
      set,
      playable,
      watch,
      addWatch,
      play,
      fileName,
      meshOptions,
      fallback,
      origin,
    };
  },
  template: `
    <Sheet kind="Model" v-slot="{ it }">
      <Group title="Model" :disabled="it.read_only">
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
          class="row attribute" :class="inheritance">
          <span class="name" :title="path">{{ path }}<small>{{ type }}</small></span>
          <Field :label="path" :value="text" :commit="(typed) => set(path, typed)" />
          <small class="inheritance" :title="inherited && inherited.text + ' in ' + inherited.origin">
            {{ origin(inheritance, inherited) }}
          </small>
          <Tool :icon="inherited ? 'undo' : 'close'" :label="(inherited ? 'Inherit ' : 'Remove ') + path"
            :class="{ unseen: inheritance === 'inherited' }" @click="set(path, null)" />
        </div>
        <NewAttribute action="type.add_attribute" />
      </Group>
      <Group v-if="it.clips.length" title="Clips">
        <template v-for="{ name, is_inherited, plays, lacks } in it.clips">
          <button class="entry" :disabled="!plays" :aria-current="store.clock.clip === name"
            @click="play(name)">
            <Icon :name="plays ? 'movie' : 'block'" />
            <span>{{ name }}</span><small>{{ is_inherited ? "inherited" : "" }}</small>
          </button>
          <p v-for="{ mesh, bones } in lacks"
            class="note warning indented">Cannot play: {{ fileName(mesh) }} lacks {{ bones.join(", ") }}</p>
        </template>
      </Group>
      <Group title="Watches" :disabled="it.read_only">
        <div v-for="watch in it.watches" class="row sentence">
          <p>
            When <b>{{ watch[0] }}</b> {{ watch[2] === null ? "changes" : "becomes " + watch[2] }},
            play <b>{{ watch[1] }}</b><template v-if="watch[3]">, or else <b>{{ watch[3] }}</b></template>
          </p>
          <Tool icon="close" :label="'Stop watching ' + watch[0]"
            @click="send('type.remove_watch', { watch })" />
        </div>
        <p v-for="{ attribute, note } in it.other_watches"
          class="sentence"><b>{{ attribute }}</b> <small>{{ note }}</small></p>
        <Adder v-if="playable.length" label="New watch" :submit="addWatch">
          <div class="row">
            <span class="name">When</span>
            <input v-model.trim="watch.attribute" aria-label="Watched attribute" placeholder="attribute"
              list="attributes" required spellcheck="false">
            <datalist id="attributes"><option v-for="{ path } in it.attributes" :value="path" /></datalist>
          </div>
          <div class="row">
            <span class="name">becomes</span>
            <input v-model.trim="watch.when" aria-label="Becomes" placeholder="anything">
          </div>
          <div class="row">
            <span class="name">play</span>
            <Choice label="Clip" :value="watch.clip ?? playable[0]" :options="playable"
              :commit="(clip) => (watch.clip = clip)" />
          </div>
          <div v-if="watch.when" class="row">
            <span class="name">or else</span>
            <Choice label="Other clip" none="nothing" :value="watch.otherwise" :options="playable"
              :commit="(clip) => (watch.otherwise = clip)" />
          </div>
        </Adder>
        <p v-else class="hint">A watch plays a clip, and this Model has none.</p>
      </Group>
    </Sheet>`,
};
