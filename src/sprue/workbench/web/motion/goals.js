// The aims and reaches that are being tried. Their handles are dragged in the viewport.
import { computed } from "vue";
import { send, sendLatest, store } from "../connection.js";
import { reframe, useViewportTool } from "../viewport/tools.js";
import { widgets } from "../widgets.js";
import { handleTool } from "./handles.js";
import { isBone } from "./track.js";
import Weight from "./weight.js";

const KINDS = {
  aim: {
    title: "Aim",
    icon: "visibility",
    hint: "Click the joint that is to point at a handle. Esc cancels.",
  },
  reach: {
    title: "Reach",
    icon: "pan_tool",
    hint: "Click the hand or the foot that is to reach. Esc cancels.",
  },
};

const PointFields = {
  components: widgets,
  props: ["kind", "joint"],
  setup(props) {
    const point = computed(() => store.view.mix[props.kind][props.joint].slice(0, 3));
    const set = (axis, value) => send("mix.drag", { ...props, point: point.value.with(axis, value) });
    return { point, set };
  },
  template: `
    <div class="row triple">
      <span class="name">{{ kind === "pole" ? "Pole" : "Point" }}</span>
      <NumberField v-for="(letter, axis) in 'XYZ'" :class="'axis-' + letter" :value="point[axis]" :step="0.05"
        :label="letter + ' of the ' + kind + ' of ' + joint" :commit="(value) => set(axis, value)" />
    </div>`,
};

export default {
  components: { ...widgets, PointFields, Weight },
  props: ["picking"],
  emits: ["update:picking"],
  setup(props, { emit }) {
    const has = (kind, joint) => Object.hasOwn(store.view.mix[kind], joint);
    const goals = computed(() =>
      Object.keys(KINDS).flatMap((kind) =>
        Object.entries(store.view.mix[kind]).map(([joint, goal]) => ({ kind, joint, weight: goal[3] })),
      ),
    );
    const isPicking = () => props.picking in KINDS;
    const { chosen, ...handles } = handleTool();

    async function add(kind, joint) {
      if (!(await send("mix.add_goal", { kind, joint }))) return;
      chosen.value = { kind, joint };
      emit("update:picking", null);
      if (kind === "aim") reframe(); // its handle lies well ahead of the model
    }
    const remove = (kind, joint) => send("mix.remove_goal", { kind, joint });
    useViewportTool({
      ...handles,
      bones: (joint) => isPicking() && isBone(joint),
      skeleton: isPicking,
      hint: () => KINDS[props.picking]?.hint,
      hover: (at) => !props.picking && handles.hover(at),
      draw: (pen, at) => props.picking || handles.draw(pen, at),
      cancel: () => emit("update:picking", null),
      click: ({ joint }) => (isPicking() && joint ? add(props.picking, joint.name) : (chosen.value = null)),
    });
    return { store, send, sendLatest, goals, has, add, remove, KINDS };
  },
  template: `
    <Group title="Aim and reach">
      <template #tools>
        <button v-for="({ title }, kind) in KINDS" class="quiet" :aria-pressed="picking === kind"
          :title="'Pick a joint to ' + kind + ' with'" :aria-label="'Pick a joint to ' + kind + ' with'"
          @click="$emit('update:picking', picking === kind ? null : kind)">
          <Icon name="ads_click" />{{ title }}
        </button>
      </template>
      <div v-if="store.mix.usual.length" class="usual">
        <button v-for="{ kind, bone, joint } in store.mix.usual" :aria-pressed="has(kind, joint)"
          :title="KINDS[kind].title + ' with ' + joint"
          @click="(has(kind, joint) ? remove : add)(kind, joint)">
          {{ bone.replace("head", "Head").replace("left_", "L ").replace("right_", "R ") }}
        </button>
      </div>
      <section v-for="{ kind, joint, weight } in goals" :key="kind + joint" class="goal" :class="kind">
        <header>
          <Icon :name="KINDS[kind].icon" /><span>{{ joint }}</span><small>{{ kind }}</small>
          <button v-if="kind === 'reach'" class="quiet" :aria-pressed="has('pole', joint)"
            :aria-label="'Pole of ' + joint" title="A point that the knee or the elbow points to"
            @click="send('mix.pole', { joint, on: !has('pole', joint) })">Pole</button>
          <Tool icon="close" :label="'Remove the ' + kind + ' of ' + joint" @click="remove(kind, joint)" />
        </header>
        <div class="row weighed">
          <span class="name">Weight</span>
          <Weight :label="'Weight of the ' + kind + ' of ' + joint" :value="weight"
            :commit="(weight) => sendLatest('mix.weigh_goal', { kind, joint, weight })" />
        </div>
        <PointFields :kind="kind" :joint="joint" />
        <PointFields v-if="kind === 'reach' && has('pole', joint)" kind="pole" :joint="joint" />
      </section>
      <p v-if="!goals.length" class="hint">A head, a hand or a foot follows a handle that you drag.</p>
    </Group>`,
};
