// The bar that plays, pauses and scrubs. It asks for one frame at a time, so a hidden tab costs nothing.
import { watch } from "vue";
import { send, sendLatest, store } from "../connection.js";
import { onKeys } from "../keys.js";
import Events from "../motion/events.js";
import { isMixed } from "../motion/mix.js";
import { widgets } from "../widgets.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 1.5, 2, 4].map((value) => ({ value, label: `${value}×` }));
const STEP_SECONDS = 1 / 30;
const LONGEST_TICK_SECONDS = 0.25;

const nextFrame = () => new Promise(requestAnimationFrame);
let isTicking = false;

async function tick() {
  if (isTicking) return;
  isTicking = true;
  let before = await nextFrame();
  while (store.view.is_playing && store.connected) {
    const now = await nextFrame();
    await send("view.tick", { seconds: Math.min((now - before) / 1000, LONGEST_TICK_SECONDS) });
    before = now;
  }
  isTicking = false;
}

export default {
  components: { ...widgets, Events },
  setup() {
    const toggle = () => send("view.pause", { paused: store.view.is_playing });
    const seek = (seconds) => sendLatest("view.seek", { seconds });
    const step = (frames) => seek(store.clock.time + frames * STEP_SECONDS);
    watch(() => store.view, tick);
    onKeys({ " ": toggle, ",": () => step(-1), ".": () => step(1) });
    return { store, send, toggle, seek, step, isMixed, SPEEDS };
  },
  template: `
    <section v-if="store.view" class="transport" aria-label="Playback">
      <Tool class="repeats" icon="skip_previous" label="Previous frame" keys=","
        :disabled="!store.clock.duration" @click="step(-1)" />
      <Tool class="play" :icon="store.view.is_playing ? 'pause' : 'play_arrow'"
        :label="store.view.is_playing ? 'Pause' : 'Play'" keys="Space" :disabled="!store.view.can_play"
        @click="toggle" />
      <Tool class="repeats" icon="skip_next" label="Next frame" keys="."
        :disabled="!store.clock.duration" @click="step(1)" />
      <span class="clip">{{ store.clock.clip ?? "Rest pose" }}</span>
      <button v-if="isMixed()" class="mixed" title="Clear what the Mix tab tries" aria-label="Clear the mix"
        @click="send('mix.clear')">Mix<Icon name="close" /></button>
      <Events>
        <input type="range" aria-label="Time" min="0" step="any" :max="store.clock.duration"
          :value="store.clock.time" :disabled="!store.clock.duration"
          :style="{ '--share': store.clock.time / (store.clock.duration || 1) }"
          @input="seek($event.target.valueAsNumber)">
      </Events>
      <output>{{ store.clock.time.toFixed(2) }} / {{ store.clock.duration.toFixed(2) }} s</output>
      <Choice label="Speed" :value="store.view.speed" :options="SPEEDS"
        :commit="(speed) => send('view.speed', { speed })" />
    </section>
    <section v-else class="transport"></section>`,
};
