// The blend space: its clips on a line or in a plane, and the point that is dragged among them.
import { THREE } from "nicegui-scene";
import { computed, ref } from "vue";
import { send, sendLatest, store } from "../connection.js";
import { widgets } from "../widgets.js";

const { clamp } = THREE.MathUtils;
const WIDTH = 300;
const HEIGHTS = { 1: 64, 2: 200 };
const MARGIN = 34;

const place = (clip, point) => send("mix.place_clip", { clip, point });
const move = (at) => sendLatest("mix.move", { at });
/** Clips of one blend often start alike, so a long name loses its middle. */
const shortened = (clip) => (clip.length > 12 ? `${clip.slice(0, 5)}…${clip.slice(-6)}` : clip);

const Pad = {
  props: ["shares"],
  setup() {
    const svg = ref();
    /** The clip that is being dragged, or null for the point, with where it is now. */
    const dragged = ref(null);
    const height = computed(() => HEIGHTS[store.view.mix.at.length]);
    /** For each axis, the value in the middle of the pad, and the pixels to a unit. */
    const axes = computed(() =>
      store.view.mix.at.map((_, axis) => {
        const values = Object.values(store.view.mix.blend).map((point) => point[axis]);
        const [low, high] = [Math.min(...values), Math.max(...values)];
        const room = axis ? 2 * MARGIN - height.value : WIDTH - 2 * MARGIN;
        return { middle: (low + high) / 2, scale: room / (high - low || 2) };
      }),
    );
    function pixel(point) {
      const [x, y = -6] = axes.value.map(({ middle, scale }, axis) => (point[axis] - middle) * scale);
      const within = (value, size) => clamp(value + size / 2, 6, size - 6);
      return `translate(${within(x, WIDTH)} ${within(y, height.value)})`;
    }
    function pointAt({ clientX, clientY }) {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.value.getScreenCTM().inverse());
      const offsets = [x - WIDTH / 2, y - height.value / 2];
      return axes.value.map(({ middle, scale }, axis) => {
        const decimals = clamp(Math.round(Math.log10(Math.abs(scale))), 0, 9); // about a pixel's worth
        return Number((middle + offsets[axis] / scale).toFixed(decimals));
      });
    }
    function drag(event, clip = dragged.value.clip) {
      dragged.value = { clip, point: pointAt(event) };
      if (clip === null) move(dragged.value.point);
    }
    function press(event, clip) {
      svg.value.setPointerCapture(event.pointerId);
      if (clip === null) drag(event, null);
      else dragged.value = { clip, point: store.view.mix.blend[clip] };
    }
    function release() {
      if (dragged.value?.clip) place(dragged.value.clip, dragged.value.point);
      dragged.value = null;
    }
    const shownAt = (clip, point) => pixel(dragged.value?.clip === clip ? dragged.value.point : point);
    return { store, svg, dragged, height, shownAt, press, drag, release, shortened, WIDTH };
  },
  template: `
    <svg ref="svg" class="pad" :viewBox="[0, 0, WIDTH, height].join(' ')" role="img" aria-label="Blend pad"
      @pointerdown.left="press($event, null)" @pointermove="dragged && drag($event)" @pointerup="release"
      @pointercancel="dragged = null">
      <g :transform="shownAt(null, store.view.mix.at)" class="hairs">
        <path :d="store.view.mix.at.length > 1 ? 'M-300 0H300M0-300V300' : 'M-300 0H300'" />
      </g>
      <g v-for="(point, clip) in store.view.mix.blend" :key="clip" :transform="shownAt(clip, point)">
        <circle class="share" :r="18 * Math.sqrt(shares[clip] ?? 0)" />
        <circle r="3.5" />
        <text y="28" @pointerdown.left.stop="press($event, clip)">
          {{ shortened(clip) }}<title>Drag to move {{ clip }}</title>
        </text>
      </g>
      <circle class="point" r="6" :transform="shownAt(null, store.view.mix.at)" />
    </svg>`,
};

export default {
  components: { ...widgets, Pad },
  props: ["shares"],
  setup() {
    const mix = computed(() => store.view.mix);
    const others = computed(() => store.mix.clips.filter((clip) => !Object.hasOwn(mix.value.blend, clip)));
    const isOn = computed(() => Object.keys(mix.value.blend).length > 0);
    return { store, send, mix, others, isOn, place, move };
  },
  template: `
    <Group title="Blend space">
      <template v-if="isOn" #tools>
        <button v-for="count in [1, 2]" class="quiet" :aria-pressed="mix.at.length === count"
          @click="send('mix.dimensions', { count })">{{ count }}D</button>
      </template>
      <template v-if="isOn">
        <Pad :shares="shares" />
        <div class="row sample">
          <span class="name at">Point</span>
          <NumberField v-for="(value, axis) in mix.at" :label="'XY'[axis] + ' of the point'" :value="value"
            :step="0.1" :commit="(number) => move(mix.at.with(axis, number))" />
        </div>
        <div v-for="(point, clip) in mix.blend" :key="clip" class="row sample">
          <span class="name" :title="clip">{{ clip }}</span>
          <small>{{ Math.round(100 * (shares[clip] ?? 0)) }}%</small>
          <NumberField v-for="(value, axis) in point" :label="'XY'[axis] + ' of ' + clip" :value="value"
            :step="0.1" :commit="(number) => place(clip, point.with(axis, number))" />
          <Tool icon="close" :label="'Take ' + clip + ' out of the blend'"
            @click="send('mix.remove_clip', { clip })" />
        </div>
      </template>
      <Choice v-if="others.length" label="Add a clip to the blend" none="Add a clip…" :options="others"
        :commit="(clip) => !clip || send('mix.add_clip', { clip })" />
      <p v-if="!store.mix.clips.length" class="hint">This model has no clips.</p>
      <p v-else-if="!isOn" class="hint">Mixes clips in step, such as Idle, Walk and Run by speed.</p>
    </Group>`,
};
