// The viewport, with the camera's and the overlays' buttons floating over it.
import { computed, onMounted, ref, watch } from "vue";
import { send, store } from "../connection.js";
import { onKeys } from "../keys.js";
import Offer from "../starting/offer.js";
import { Tool } from "../widgets.js";
import Attributes from "./attributes.js";
import { FREE } from "./camera.js";
import { OVERLAYS } from "./overlays.js";
import { tools } from "./tools.js";
import { View } from "./view.js";

const PRESETS = {
  Free: () => FREE,
  Game: () => [0, store.view.camera_angle],
  Front: () => [0, 0],
  Side: () => [90, 0],
  Top: () => [0, 89.99],
};
const WHEN_BLANK = {
  model: "This outfit has no faces to draw. The Parts tab says what is hidden.",
  type: "This Model has nothing to draw. Choose a mesh in the Build tab.",
  object: "This Object has nothing to draw. Attach a Model in the Build tab.",
};

const toolHint = () => tools.map((tool) => tool.hint?.()).find(Boolean);

/** Returns the text and the tone of the most urgent message to show over the picture. */
function bannerFor({ view, connected, remarks, parts }) {
  if (!view) return ["Loading. The very first start also compiles the kernels, which takes a while.", "hint"];
  if (!connected) return ["The workbench has stopped. Start it again to go on where you were.", "error"];
  if (toolHint()) return [toolHint()];
  if (view.banner) return [view.banner, "error"];
  if (!view.kind) return ["Nothing is here yet. Save a mesh or a description in this folder to see it."];
  if (!parts.triangles) return [WHEN_BLANK[view.kind]];
  return [remarks?.join(" "), "hint"];
}

export default {
  components: { Tool, Attributes, Offer },
  setup() {
    const [element, scene, overlay, cell, failure] = [ref(), ref(), ref(), ref(0), ref("")];
    const preset = ref("Free");
    const banner = computed(() => (failure.value ? [failure.value, "error"] : bannerFor(store)));
    let view;

    function usePreset(name) {
      preset.value = name;
      view.turn(...PRESETS[name](), name !== "Free");
    }

    const toggle = (name) => send("view.overlay", { name, on: !store.view.overlays.includes(name) });
    const frame = () => view.frameChosen();

    onMounted(() => {
      try {
        view = new View(element.value, scene.value, overlay.value, (length) => (cell.value = length));
      } catch (error) {
        failure.value = `This browser cannot draw the model: ${error.message}`;
        return;
      }
      watch(
        () => store.angles,
        () => view.camera.isFlat || (preset.value = "Free"),
      );
      watch(
        () => store.view?.camera_angle,
        () => preset.value === "Game" && usePreset("Game"),
      );
      watch(
        () => Boolean(store.view?.overlays.includes("frame")),
        (isOn) => {
          if (isOn) usePreset("Game"); // the rectangles are what that camera sees
          view.frameSubject();
        },
      );
      onKeys({
        f: frame,
        escape() {
          view.letGo(false);
          tools.forEach((tool) => tool.cancel?.());
        },
        ...Object.fromEntries(Object.keys(PRESETS).map((name, i) => [i + 1, () => usePreset(name)])),
      });
    });
    return {
      store,
      element,
      scene,
      overlay,
      cell,
      banner,
      preset,
      usePreset,
      toggle,
      frame,
      toolHint,
      PRESETS,
      OVERLAYS,
    };
  },
  template: `
    <section class="viewport">
      <div ref="element" class="canvases" :class="{ picking: toolHint() }">
        <canvas ref="scene" class="scene"></canvas>
        <canvas ref="overlay" class="overlay"></canvas>
      </div>
      <div class="floating cameras" role="toolbar" aria-label="Camera">
        <button v-for="(_, name, i) in PRESETS" :aria-pressed="preset === name"
          :title="name + ' camera (' + (i + 1) + ')'"
          @click="usePreset(name)">{{ name }}</button>
        <Tool icon="center_focus_strong" label="Frame the model" keys="F" @click="frame" />
      </div>
      <div v-if="store.view" class="floating overlays" role="toolbar" aria-label="Overlays">
        <Tool v-for="{ name, title, icon, color } in OVERLAYS" :icon="icon" :label="title"
          :style="{ '--on': color }"
          :aria-pressed="store.view.overlays.includes(name)" @click="toggle(name)" />
      </div>
      <Attributes v-if="store.parts?.triangles && store.view.kind !== 'model'" />
      <div class="remarks">
        <slot />
        <p v-if="banner[0]" class="floating banner" :class="banner[1]" role="status">{{ banner[0] }}</p>
      </div>
      <p v-if="store.parts?.triangles" class="caption">
        {{ store.parts.triangles.toLocaleString("en") }} triangles · grid {{ Number(cell.toPrecision(1)) }}
      </p>
      <Offer v-if="store.view" />
    </section>`,
};
