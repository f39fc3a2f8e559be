// Plays one animation from the very sheets that will be downloaded, in every direction at once.
// A click on a direction enlarges it.
import { computed, onMounted, onUnmounted, ref, shallowRef, watch, watchEffect, watchPostEffect } from "vue";
import { widgets } from "../widgets.js";

const [GAP, CAPTION, MARGIN] = [8, 16, 1];
const [LEAST_ZOOM, MOST_ZOOM] = [0.05, 12];
/** The depth of a frame that has none, which is then drawn first, as a shadow must be. */
const FARTHEST = 1e9;

async function decoded(urls) {
  const load = async ([name, src]) => {
    const image = Object.assign(new Image(), { src });
    await image.decode();
    return [name, image];
  };
  return new Map(await Promise.all(Object.entries(urls).map(load)));
}

/** Returns the pieces of each frame, from the farthest: its shadow, and its parts if it is split. */
function framesOf({ documents }) {
  const frames = [];
  for (const { frames: own, meta } of documents)
    for (const [number, frame] of Object.entries(own)) (frames[number] ??= []).push({ ...frame, meta });
  return frames.map((pieces) => pieces.sort((a, b) => (b.depth ?? FARTHEST) - (a.depth ?? FARTHEST)));
}

/** Returns the part of the untrimmed frame that any frame draws on. */
function cropOf(frames) {
  const boxes = frames.flat().map((piece) => piece.spriteSourceSize);
  const least = (side) => boxes.reduce((most, box) => Math.min(most, side(box)), Infinity) - MARGIN;
  const [x, y] = [least((box) => box.x), least((box) => box.y)];
  return { x, y, w: -least((box) => -box.x - box.w) - x, h: -least((box) => -box.y - box.h) - y };
}

/** Returns the columns and the whole zoom that show some frames best. Only a huge frame shrinks. */
function layoutOf(count, { w, h }, { width, height }) {
  const fit = (columns, rows) => Math.min((width / columns - GAP) / w, (height / rows - GAP - CAPTION) / h);
  const zoomFor = (columns) => fit(columns, Math.ceil(count / columns));
  const all = Array.from({ length: count }, (_, index) => index + 1);
  const best = all.reduce((most, columns) => (zoomFor(columns) > zoomFor(most) ? columns : most));
  if (zoomFor(best) >= 1) return { columns: best, zoom: Math.min(Math.floor(zoomFor(best)), MOST_ZOOM) };
  const zoom = Math.min(Math.max(fit(1, 1), LEAST_ZOOM), 1);
  return { columns: Math.max(Math.floor(width / (w * zoom + GAP)), 1), zoom };
}

/** One direction at one moment. */
const Frame = {
  props: ["pieces", "crop", "zoom", "imageOf", "degrees"],
  setup(props) {
    const canvas = ref();
    watchPostEffect(() => {
      const pen = canvas.value.getContext("2d");
      pen.reset();
      for (const { frame, spriteSourceSize: at, meta } of props.pieces) {
        const [image, { x, y, w, h }] = [props.imageOf(meta), frame];
        if (image) pen.drawImage(image, x, y, w, h, at.x - props.crop.x, at.y - props.crop.y, w, h);
      }
    });
    const sockets = () => props.pieces.flatMap((piece) => Object.entries(piece.sockets ?? {}));
    const place = ({ x, y }) => ({
      left: `${(x - props.crop.x) * props.zoom}px`,
      top: `${(y - props.crop.y) * props.zoom}px`,
    });
    return { canvas, sockets, place };
  },
  template: `
    <figure>
      <canvas ref="canvas" :width="crop.w" :height="crop.h" :class="{ sharp: zoom >= 1 }"
        :style="{ width: crop.w * zoom + 'px' }" />
      <i v-for="[name, socket] in sockets()" class="socket" :title="name" :style="place(socket)" />
      <figcaption>{{ Math.round(degrees) }}°</figcaption>
    </figure>`,
};

export default {
  components: { ...widgets, Frame },
  props: ["reel"],
  setup(props) {
    const [stage, room, ticks] = [ref(), ref({ width: 1, height: 1 }), ref(0)];
    const [isPlaying, wanted, enlarged] = [ref(true), ref("Frames"), ref(null)];
    /** The reel whose images have been decoded. */
    const shown = shallowRef(null);
    async function load(reel) {
      const [images, frames] = [await decoded(reel.images), framesOf(reel)];
      const length = frames.length / reel.about.directions.length;
      if (reel === props.reel) shown.value = { ...reel, images, frames, length, crop: cropOf(frames) };
    }
    watch(() => props.reel, load, { immediate: true });

    const views = computed(() => ["Frames", ...(props.reel.about.normalImage ? ["Normals"] : []), "Sheet"]);
    const view = computed(() => (views.value.includes(wanted.value) ? wanted.value : "Frames"));
    const directions = computed(() => {
      const all = [...shown.value.about.directions.keys()];
      return all.includes(enlarged.value) ? [enlarged.value] : all;
    });
    const layout = computed(() => layoutOf(directions.value.length, shown.value.crop, room.value));
    const step = computed(() => ticks.value % shown.value.length);
    const pieces = (direction) => shown.value.frames[direction * shown.value.length + step.value];
    const imageOf = (meta) =>
      shown.value.images.get(view.value === "Normals" ? meta.sprue.normalImage : meta.image);
    watchEffect((onCleanup) => {
      if (!shown.value || !isPlaying.value || view.value === "Sheet") return;
      const timer = setTimeout(() => ticks.value++, pieces(0)[0].duration);
      onCleanup(() => clearTimeout(timer));
    });
    const sizer = new ResizeObserver(([{ contentRect }]) => (room.value = contentRect));
    onMounted(() => sizer.observe(stage.value));
    onUnmounted(() => sizer.disconnect());
    const state = { stage, shown, ticks, step, isPlaying, wanted, enlarged };
    return { ...state, view, views, directions, layout, pieces, imageOf };
  },
  template: `
    <div class="reel">
      <div ref="stage" class="stage scroll" role="img" aria-label="Sprite preview">
        <div v-if="view === 'Sheet'" class="pages">
          <img v-for="(url, name) in reel.images" :src="url" :alt="name" :title="name">
        </div>
        <div v-else-if="shown" class="directions" :style="{ '--columns': layout.columns }">
          <Frame v-for="n in directions" :key="n" :pieces="pieces(n)" :crop="shown.crop" :zoom="layout.zoom"
            :image-of="imageOf" :degrees="shown.about.directions[n]"
            @click="enlarged = enlarged === n ? null : n" />
        </div>
      </div>
      <div v-if="shown" class="reel-bar">
        <Tool :icon="isPlaying ? 'pause' : 'play_arrow'"
          :label="(isPlaying ? 'Pause' : 'Play') + ' the preview'" @click="isPlaying = !isPlaying" />
        <input type="range" aria-label="Frame" :max="shown.length - 1" :value="step"
          :style="{ '--share': step / (shown.length - 1 || 1) }"
          @input="isPlaying = false; ticks = Number($event.target.value)">
        <small>{{ step + 1 }} / {{ shown.length }} · {{ Math.round(layout.zoom * 100) }}%</small>
        <button v-for="name in views" class="quiet" :aria-pressed="view === name"
          @click="wanted = name">{{ name }}</button>
      </div>
    </div>`,
};
