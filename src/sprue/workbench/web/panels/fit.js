// The Fit tab, which gives an attachment, an Object's part or a Model's mount its bone and its placement.
import { computed, onUnmounted, ref } from "vue";
import { send, sendLatest, store } from "../connection.js";
import { onKeys } from "../keys.js";
import { Gizmo } from "../viewport/gizmo.js";
import { drawChosen } from "../viewport/overlays.js";
import { useViewportTool } from "../viewport/tools.js";
import { widgets } from "../widgets.js";

const TOOLS = [
  { tool: "move", title: "Move", word: "Move", key: "W", icon: "open_with", step: 0.01 },
  { tool: "rotate", title: "Rotate", word: "Rot", key: "E", icon: "rotate_right", step: 5 },
  { tool: "scale", title: "Scale", word: "Scale", key: "R", icon: "open_in_full", step: 0.05 },
];
const KINDS = {
  model: { title: "Attachment", label: "Link", icon: "extension" },
  object: { title: "Part", label: "At", icon: "extension" },
  type: { title: "Mount", label: "On", icon: "adjust" },
};

export default {
  components: widgets,
  setup() {
    const kind = computed(() => KINDS[store.view.kind]);
    const link = (bone) => send("fit.link", { bone });
    const select = (key) => send("fit.select", { key });
    const set = (field, value) => send("fit.set", { field, value });
    const isPicking = ref(false);
    const pickBone = () => (isPicking.value = !isPicking.value);
    const offered = computed(() => new Set(store.fit.chosen?.bones.map(({ value }) => value)));
    const boneOf = ({ rig, name }) => store.fit.chosen?.carriers[rig] + name;
    const mountAt = ({ rig, name }) =>
      !rig && store.fit.attachments.find(({ key }) => key === `mount/${name}`);
    let gizmo;
    useViewportTool({
      bones: (joint) => (isPicking.value ? offered.value.has(boneOf(joint)) : mountAt(joint)),
      skeleton: () => isPicking.value,
      hint: () => isPicking.value && "Click a bone. Esc cancels.",
      cancel: () => (isPicking.value = false),
      closeUp: () => store.fit.chosen?.part,
      draw(pen, { camera, frame, joints }) {
        for (const joint of isPicking.value ? [] : joints.filter(mountAt))
          if (mountAt(joint).key !== store.fit.chosen?.key) drawChosen(pen, joint, joint.name);
        gizmo ??= new Gizmo(camera);
        gizmo.place(store.tool, isPicking.value ? null : frame.gizmo?.[store.tool]);
        gizmo.draw(pen);
      },
      click({ joint, hit }) {
        const row = (joint && mountAt(joint)) || store.fit.attachments.find(({ part }) => part === hit?.rig);
        if (isPicking.value && joint) [isPicking.value] = [false, link(boneOf(joint))];
        else if (!isPicking.value && row) select(row.key);
      },
      hover: ({ pointer }) => gizmo?.hover(pointer),
      grab: ({ pointer }) => gizmo.grab(pointer),
      drag: ({ pointer, event }) =>
        sendLatest("fit.drag", gizmo.drag(pointer, event.ctrlKey || event.metaKey)),
      release(keep) {
        send("fit.drop", { keep });
        gizmo.release();
      },
    });
    onUnmounted(
      onKeys(
        Object.fromEntries(TOOLS.map(({ tool, key }) => [key.toLowerCase(), () => (store.tool = tool)])),
      ),
    );
    return { store, send, kind, select, link, isPicking, pickBone, set, TOOLS };
  },
  template: `
    <Group :title="kind.title">
      <button v-for="{ key, name, place, depth } in store.fit.attachments" class="entry"
        :style="{ '--depth': depth }" :title="name"
        :aria-current="key === store.fit.chosen?.key" @click="select(key)">
        <Icon :name="kind.icon" /><span>{{ name }}</span><small>{{ place }}</small>
      </button>
      <p v-if="store.fit.note" class="hint">{{ store.fit.note }}</p>
    </Group>
    <template v-for="chosen in store.fit.chosen ? [store.fit.chosen] : []" :key="chosen.key">
      <Group title="Bone">
        <div class="row">
          <Choice :label="kind.label" :value="chosen.bone || null" :options="chosen.bones"
            :disabled="'Link' in chosen.locked" :none="chosen.no_bone" :commit="link" />
          <button :aria-pressed="isPicking" :disabled="'Link' in chosen.locked" @click="pickBone">
            <Icon name="ads_click" />Pick
          </button>
        </div>
        <p v-if="chosen.remark" class="note">{{ chosen.remark }}</p>
        <div v-if="chosen.likely_bone && !('Link' in chosen.locked)" class="row">
          <button class="primary" @click="link(chosen.likely_bone)">
            Hang it on {{ chosen.likely_bone }}
          </button>
        </div>
        <p v-if="chosen.shared" class="note warning"><Icon name="group" />{{ chosen.shared }}</p>
        <div v-if="chosen.can_separate" class="row">
          <button @click="send('fit.separate')"><Icon name="call_split" />Give it a mount of its own</button>
        </div>
      </Group>
      <Group v-if="chosen.is_movable" title="Placement">
        <template #tools><Tool icon="restart_alt" label="Reset the placement"
          @click="send('fit.reset')" /></template>
        <div class="row triple axes" aria-hidden="true">
          <small v-for="axis in 'XYZ'" :class="'axis-' + axis">{{ axis }}</small>
        </div>
        <div v-for="{ tool, title, word, key, icon, step } in TOOLS" class="row triple">
          <button :aria-pressed="store.tool === tool" :title="title + ' (' + key + '). Hold Ctrl to snap.'"
            @click="store.tool = tool">
            <Icon :name="icon" />{{ title }}
          </button>
          <NumberField v-if="tool === 'scale' && chosen.is_uniform" :step="step" label="Scale"
            title="The scale of all three axes" :value="chosen.values.ScaleX"
            :commit="(value) => set('ScaleX', value)" />
          <NumberField v-else v-for="axis in 'XYZ'" :class="'axis-' + axis" :step="step" :label="word + axis"
            :title="word + axis" :value="chosen.values[word + axis]" :disabled="word + axis in chosen.locked"
            :commit="(value) => set(word + axis, value)" />
        </div>
        <p v-for="(source, field) in chosen.locked" class="note">
          <Icon name="lock" />{{ field }} comes from a %name% at {{ source }}, so it is left alone.
        </p>
      </Group>
      <Group title="Written to">
        <template v-for="{ place, excerpt } in chosen.mount ? [chosen, chosen.mount] : [chosen]">
          <p class="place">{{ place }}</p>
          <Excerpt class="wrapped" :excerpt="excerpt" />
        </template>
      </Group>
    </template>`,
};
