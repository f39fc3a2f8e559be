// The Fit tab, which sets an attachment's bone and the Move, Rot and Scale of its line.
import { onUnmounted, ref } from "vue";
import { send, sendLatest, store } from "../connection.js";
import { onKeys } from "../keys.js";
import { Gizmo } from "../viewport/gizmo.js";
import { useViewportTool } from "../viewport/tools.js";
import { widgets } from "../widgets.js";

const TOOLS = [
  { tool: "move", title: "Move", word: "Move", key: "W", icon: "open_with", step: 0.01 },
  { tool: "rotate", title: "Rotate", word: "Rot", key: "E", icon: "rotate_right", step: 5 },
  { tool: "scale", title: "Scale", word: "Scale", key: "R", icon: "open_in_full", step: 0.05 },
];

export default {
  components: widgets,
  setup() {
    const link = (bone) => send("fit.link", { bone });
    const isPicking = ref(false);
    const pickBone = () => (isPicking.value = !isPicking.value);
    let gizmo;
    useViewportTool({
      bones: (joint) => isPicking.value && joint.rig === store.fit.chosen?.parent,
      skeleton: () => isPicking.value,
      hint: () => isPicking.value && "Click a bone. Esc cancels.",
      cancel: () => (isPicking.value = false),
      closeUp: () => store.fit.chosen?.part,
      draw(pen, { camera, frame }) {
        gizmo ??= new Gizmo(camera);
        gizmo.place(store.tool, isPicking.value ? null : frame.gizmo?.[store.tool]);
        gizmo.draw(pen);
      },
      click({ joint, hit }) {
        if (joint) [isPicking.value] = [false, link(joint.name)];
        else if (!isPicking.value && store.fit.attachments.some(({ part }) => part === hit?.rig))
          send("fit.choose", { part: hit.rig });
      },
      hover: ({ pointer }) => gizmo?.hover(pointer),
      grab: ({ pointer }) => gizmo.grab(pointer),
      drag: ({ pointer, event }) => sendLatest("fit.drag", gizmo.drag(pointer, event.ctrlKey || event.metaKey)),
      release(keep) {
        send("fit.drop", { keep });
        gizmo.release();
      },
    });
    const set = (field, text) => text && send("fit.set", { field, value: Number(text) });
    onUnmounted(
      onKeys(
        Object.fromEntries(TOOLS.map(({ tool, key }) => [key.toLowerCase(), () => (store.tool = tool)])),
      ),
    );
    return { store, send, link, isPicking, pickBone, set, TOOLS };
  },
  template: `
    <Group title="Attachment">
      <button v-for="{ part, name, bone, depth } in store.fit.attachments" class="entry"
        :style="{ '--depth': depth }" :title="name"
        :aria-current="part === store.fit.chosen?.part" @click="send('fit.choose', { part })">
        <Icon name="extension" /><span>{{ name }}</span><small>{{ bone || "shared skeleton" }}</small>
      </button>
      <p v-if="store.fit.note" class="hint">{{ store.fit.note }}</p>
    </Group>
    <template v-for="chosen in store.fit.chosen ? [store.fit.chosen] : []">
      <Group title="Bone">
        <div class="row">
          <Choice label="Link" :value="chosen.bone || null" :options="chosen.bones"
            :disabled="'Link' in chosen.locked"
            :none="chosen.bone ? '' : 'none: shares the skeleton'" :commit="link" />
          <button :aria-pressed="isPicking" :disabled="'Link' in chosen.locked" @click="pickBone">
            <Icon name="ads_click" />Pick
          </button>
        </div>
      </Group>
      <Group title="Placement">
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
          <Field v-for="axis in 'XYZ'" type="number" :class="'axis-' + axis" :step="step" :label="word + axis"
            :title="word + axis"
            :value="chosen.values[word + axis]" :disabled="word + axis in chosen.locked"
            :commit="(text) => set(word + axis, text)" />
        </div>
        <p v-for="(source, field) in chosen.locked" class="note">
          <Icon name="lock" />{{ field }} comes from a %name% at {{ source }}, so it is left alone.
        </p>
        <p v-if="!chosen.bone" class="note">It follows its wearer's skeleton. Give it a bone to place it.</p>
      </Group>
      <Group title="Written to">
        <p class="place">{{ chosen.place }}</p>
        <Excerpt class="wrapped" :excerpt="chosen.excerpt" />
        <p v-if="chosen.shared" class="note warning"><Icon name="group" />{{ chosen.shared }}</p>
      </Group>
    </template>`,
};
