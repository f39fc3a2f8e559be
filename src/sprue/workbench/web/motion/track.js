// A second track, which lays a clip over the animation on the joints of a mask.
import { computed } from "vue";
import { send, sendLatest, store } from "../connection.js";
import { useViewportTool } from "../viewport/tools.js";
import { widgets } from "../widgets.js";
import Weight from "./weight.js";

const MASKED = "#f5a94b";
const OPTIONS = {
  additive: "Adds the clip's difference from its first frame",
  once: "Plays to its end, and fades out",
};

/** Returns whether a joint is one of the model's own bones. */
export const isBone = ({ rig, name }) =>
  rig === 0 && Boolean(store.mix?.joints.some(({ value }) => value === name));

export default {
  components: { ...widgets, Weight },
  props: ["picking"],
  emits: ["update:picking"],
  setup(props, { emit }) {
    const mix = computed(() => store.view.mix);
    const isPicking = computed(() => props.picking === "mask" && Boolean(mix.value.track));
    const isInMask = (name) => Object.hasOwn(mix.value.mask, name);
    const mask = (joint, weight) => sendLatest("mix.mask", { joint, weight });
    const add = (joint) => !joint || send("mix.mask", { joint, weight: 1 });
    const remove = (joint) => send("mix.mask", { joint, weight: null });

    /** Returns the mask's weight of a joint: that of the nearest named joint at or above it. */
    function weightOf(joints, joint) {
      if (!joint) return 0;
      return isInMask(joint.name) ? mix.value.mask[joint.name] : weightOf(joints, joints[joint.parent]);
    }
    useViewportTool({
      bones: (joint) => isPicking.value && isBone(joint),
      skeleton: () => isPicking.value,
      hint: () => isPicking.value && "Click joints to put them in the mask, with all below them. Esc ends.",
      cancel: () => emit("update:picking", null),
      click: ({ joint }) => isPicking.value && joint && (isInMask(joint.name) ? remove : add)(joint.name),
      draw(pen, { joints }) {
        const masked = isPicking.value
          ? joints.filter((joint) => isBone(joint) && weightOf(joints, joint))
          : [];
        const below = masked.filter(({ parent }) => masked.includes(joints[parent]));
        const bones = below.map((joint) => [joints[joint.parent].position, joint.position]);
        pen.lines(bones, "#14171c", 5);
        pen.lines(bones, MASKED, 2.5);
        masked.forEach(({ position, name }) => pen.marker(position, MASKED, isInMask(name) ? 6 : 3.2));
      },
    });
    return { store, send, sendLatest, mix, isPicking, mask, add, remove, OPTIONS };
  },
  template: `
    <Group v-if="store.mix.clips.length" title="Masked track">
      <Choice label="Clip of the track" :value="mix.track" :options="store.mix.clips"
        :none="mix.track ? 'none' : 'Lay a clip over it…'" :commit="(clip) => send('mix.track', { clip })" />
      <template v-if="mix.track">
        <div class="row weighed">
          <span class="name">Weight</span>
          <Weight label="Weight of the track" :value="mix.weight"
            :commit="(weight) => sendLatest('mix.weigh', { weight })" />
        </div>
        <div class="row">
          <span class="name">Mask</span>
          <Choice label="Add a joint to the mask" :options="store.mix.joints" :commit="add"
            :none="Object.keys(mix.mask).length ? 'Add a joint…' : 'every joint'" />
          <button :aria-pressed="isPicking" aria-label="Pick the mask's joints"
            @click="$emit('update:picking', isPicking ? null : 'mask')"><Icon name="ads_click" />Pick</button>
        </div>
        <div v-for="(weight, joint) in mix.mask" :key="joint" class="row weighed masked">
          <span class="name" :title="joint">{{ joint }}</span>
          <Weight :label="'Mask at ' + joint" :value="weight" :commit="(value) => mask(joint, value)" />
          <Tool icon="close" :label="'Take ' + joint + ' out of the mask'" @click="remove(joint)" />
        </div>
        <div class="segments">
          <button v-for="(title, option) in OPTIONS" :title="title" :aria-pressed="mix[option]"
            @click="send('mix.switch', { option, on: !mix[option] })">{{ option }}</button>
        </div>
      </template>
    </Group>`,
};
