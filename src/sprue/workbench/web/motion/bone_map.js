// The bone map. Choose a row or a joint, and then click the joint that belongs to it on the other figure.
import { computed, nextTick, onMounted, onUnmounted, ref, shallowRef } from "vue";
import { send, store } from "../connection.js";
import { reframe, useViewportTool } from "../viewport/tools.js";
import { widgets } from "../widgets.js";
import { fileName } from "../wording.js";
import { drawBones, drawLabels, drawRow, sideOf } from "./side_by_side.js";

const SECTIONS = {
  lacking: { title: "Lacking", tone: "error", hint: "A humanoid needs these in both files." },
  unplayed: { title: "Moves nothing", tone: "warning", hint: "These move in the clips, and drive nothing." },
  idle: { title: "Not driven", tone: "", hint: "These only follow their parents." },
  left_out: { title: "Left out" },
  paired: { title: "Paired" },
  absent: { title: "In neither file" },
};
const SIDES = ["source", "model"];
const FEW_IDLE = 4;

const nameOf = (row) => row.bone || row.model[0] || row.source[0];
const keyOf = (row) => row.bone || (row.model.length ? `model:${row.model[0]}` : `source:${row.source[0]}`);
const titleOf = (row) => (row.bone ? row.bone.replaceAll("_", " ") : nameOf(row));

/** Returns the sides on which a row can be given a joint. A joint's row stays that of its joint. */
const sidesOf = (row) => (row.bone ? SIDES : [row.model.length ? "source" : "model"]);

/** Returns the row of a joint, which is a new one if the map does not list the joint. */
function rowOf(side, name) {
  const blank = { bone: "", model: [], source: [], status: "idle", [side]: [name] };
  return store.bonemap.rows.find((row) => row[side].includes(name)) ?? blank;
}

function give(row, side, joint) {
  if (row.bone) return send("bonemap.assign", { bone: row.bone, side, joint });
  return send("bonemap.pair", { model: row.model[0], source: row.source[0], [side]: joint });
}

const RowEditor = {
  components: widgets,
  props: ["row", "side"],
  emits: ["side", "done"],
  setup(props, { emit }) {
    const act = async (action) =>
      (await send(`bonemap.${action}`, { name: nameOf(props.row) })) && emit("done");
    const choose = async (side, joint) => (await give(props.row, side, joint)) && (emit("done"), true);
    return { store, act, choose, sidesOf };
  },
  template: `
    <div class="bone-editor">
      <div v-for="each in sidesOf(row)" class="row">
        <span class="name" :class="'of-' + each">{{ each }}</span>
        <Choice :label="'Joint of the ' + each" :value="row[each][0]" :options="store.bonemap.joints[each]"
          :none="row[each].length ? '' : 'choose…'" :commit="(joint) => choose(each, joint)" />
        <Tool icon="ads_click" :label="'Pick on the ' + each" :aria-pressed="side === each"
          @click="$emit('side', each)" />
      </div>
      <div class="segments">
        <button :disabled="['left_out', 'lacking', 'absent'].includes(row.status)" @click="act('leave_out')">
          <Icon name="block" />Leave out</button>
        <button :disabled="!row.is_given" @click="act('guess')"><Icon name="restart_alt" />Guess</button>
      </div>
    </div>`,
};

export default {
  components: { ...widgets, RowEditor },
  setup() {
    const [table, chosen, pointed, side] = [ref(), shallowRef(null), shallowRef(null), ref("source")];
    const isChosen = (row) => chosen.value && keyOf(row) === keyOf(chosen.value);
    const current = computed(() => store.bonemap?.rows.find(isChosen) ?? chosen.value);
    const sections = computed(() => {
      const isListed = !current.value || store.bonemap.rows.includes(current.value);
      const rows = [...(isListed ? [] : [current.value]), ...store.bonemap.rows];
      return [...Map.groupBy(rows, (row) => row.status)].map(([status, own]) => {
        const isMinor = status === "absent" || (status === "idle" && own.length > FEW_IDLE);
        return { status, rows: own, isOpen: !isMinor || own.some(isChosen), ...SECTIONS[status] };
      });
    });

    async function choose(row) {
      chosen.value = row;
      if (!row) return;
      side.value = row.bone && row.source.length && !row.model.length ? "model" : sidesOf(row)[0];
      if (store.view.is_playing) send("view.pause", { paused: true }); // a moving joint is hard to hit
      await nextTick();
      table.value?.querySelector(".bone-editor")?.scrollIntoView({ block: "nearest" });
    }
    /** Goes on to the next bone that is lacking, if there is one. */
    const finish = () => choose(store.bonemap?.rows.find(({ status }) => status === "lacking") ?? null);

    const isBone = (joint) => store.bonemap?.joints[sideOf(joint)]?.includes(joint.name);
    useViewportTool({
      bones: (joint) => !store.view.is_playing && isBone(joint),
      hint: () =>
        current.value && `Click the ${side.value}'s joint for ${titleOf(current.value)}. Esc cancels.`,
      cancel: () => choose(null),
      framed: ({ joints }) =>
        joints.filter(({ is_source, name }) => is_source && name).map((j) => j.position),
      click({ joint }) {
        if (!joint) return;
        if (current.value && sideOf(joint) === side.value)
          give(current.value, side.value, joint.name).then((isDone) => isDone && finish());
        else choose(rowOf(sideOf(joint), joint.name));
      },
      draw(pen, { camera, frame, joints, joint }) {
        if (!frame.clips || !store.bonemap) return;
        for (const each of SIDES) {
          const isOnlyBones = each === "source" && !frame.clips.has_faces;
          const own = joints.filter((other) => sideOf(other) === each && isBone(other));
          if (isOnlyBones || !store.view.is_playing) drawBones(pen, joints, own, each, isOnlyBones ? 4 : 1.5);
        }
        const row = current.value ?? (joint ? rowOf(sideOf(joint), joint.name) : pointed.value);
        if (row) drawRow(pen, joints, row);
        const [source, model] = [
          `Source · ${fileName(store.view.source)}`,
          `Model · ${fileName(store.view.name)}`,
        ];
        drawLabels(pen, camera, frame.clips.footings, { source, model });
      },
    });
    onMounted(reframe);
    onUnmounted(reframe);
    return { store, send, table, sections, pointed, side, isChosen, choose, finish, keyOf, titleOf, SIDES };
  },
  template: `
    <Group title="Bone map" class="bone-map">
      <template #tools>
        <Tool icon="restart_alt" label="Guess every bone" :disabled="!store.bonemap.is_given"
          @click="send('bonemap.guess')" />
        <Tool icon="close" label="Hide the source" @click="send('clips.hide')" />
      </template>
      <p v-if="store.bonemap.method" class="hint">
        {{ store.bonemap.method }} To correct one, click its row, or pause and click its joint.
      </p>
      <p v-else class="note warning"><Icon name="warning" />
        These clips cannot play yet. Give each lacking bone its joint, or pair most joints by hand.
      </p>
      <div class="bone head" aria-hidden="true">
        <small>Bone</small>
        <small v-for="each in SIDES" :class="'of-' + each"
          :title="store.bonemap.files[each]">{{ each }}</small>
      </div>
      <div ref="table" @pointerleave="pointed = null">
        <details v-for="{ status, title, tone, hint, rows, isOpen } in sections" :key="status"
          :open="isOpen">
          <summary :title="hint">
            <span :class="tone">{{ title }}</span><small class="tag">{{ rows.length }}</small>
            <button v-if="status === 'unplayed' && store.bonemap.method" class="quiet"
              @click.prevent="send('bonemap.leave_out_unplayed')">Leave all out</button>
          </summary>
          <template v-for="row in rows" :key="keyOf(row)">
            <button class="entry bone" :class="[status, { given: row.is_given }]" :aria-label="titleOf(row)"
              :aria-current="isChosen(row)" :title="row.is_given ? 'Set in sprue.toml' : null"
              @click="choose(isChosen(row) ? null : row)" @pointerenter="pointed = row">
              <span>{{ row.bone ? titleOf(row) : "by name" }}</span>
              <span v-for="each in SIDES" :class="{ none: !row[each].length }" :title="row[each].join(', ')">
                {{ row[each][0] ?? "—" }}
                <small v-if="row[each].length > 1">+{{ row[each].length - 1 }}</small>
              </span>
            </button>
            <RowEditor v-if="isChosen(row)" :row="row" :side="side" @side="side = $event" @done="finish" />
          </template>
        </details>
      </div>
      <p class="place">sprue.toml [retarget."{{ store.bonemap.table }}"]</p>
    </Group>`,
};
