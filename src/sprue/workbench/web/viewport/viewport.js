// The viewport, with the camera's and the overlays' buttons floating over it.
import { onMounted, ref, watch } from "vue";
import { send, store } from "../connection.js";
import { onKeys } from "../keys.js";
import { Tool } from "../widgets.js";
import { FREE } from "./camera.js";
import { OVERLAYS } from "./overlays.js";
import { View } from "./view.js";

const PRESETS = {
  Free: () => FREE,
  Game: () => [0, store.view.camera_angle],
  Front: () => [0, 0],
  Side: () => [90, 0],
  Top: () => [0, 89.99],
};

export default {
  components: { Tool },
  setup() {
    const [element, scene, overlay, cell, failure] = [ref(), ref(), ref(), ref(0), ref("")];
    const preset = ref("Free");
    let view;

    function usePreset(name) {
      preset.value = name;
      view.turn(...PRESETS[name](), name !== "Free");
    }

    function toggle(name) {
      const isOn = store.view.overlays.includes(name);
      if (name === "frame" && !isOn) usePreset("Game"); // the rectangles are what that camera sees
      send("view.overlay", { name, on: !isOn }).then(() => name === "frame" && frame());
    }

    const frame = () => view.frameSubject();

    onMounted(() => {
      try {
        view = new View(element.value, scene.value, overlay.value, (length) => (cell.value = length));
      } catch (error) {
        failure.value = `This browser cannot draw the model: ${error.message}`;
        return;
      }
      watch(
        () => [store.tab, store.tool, store.onBone, store.spot],
        () => view.redraw(false),
      );
      onKeys({
        f: frame,
        escape: () => view.drop(false),
        ...Object.fromEntries(Object.keys(PRESETS).map((name, i) => [i + 1, () => usePreset(name)])),
      });
    });
    return {
      store,
      element,
      scene,
      overlay,
      cell,
      failure,
      preset,
      usePreset,
      toggle,
      frame,
      PRESETS,
      OVERLAYS,
    };
  },
  template: `
    <section class="viewport">
      <div ref="element" class="canvases" :class="{ picking: store.onBone }">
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
      <p v-if="failure" class="floating banner error">{{ failure }}</p>
      <p v-else-if="!store.view" class="floating banner hint">
        Loading. The very first start also compiles the kernels, which takes a while.
      </p>
      <p v-else-if="!store.connected"
        class="floating banner error">The workbench has stopped. Start it again to go on.</p>
      <p v-else-if="store.onBone" class="floating banner">Click a bone. Esc cancels.</p>
      <p v-else-if="store.view.banner" class="floating banner error" role="status">{{ store.view.banner }}</p>
      <p v-else-if="!store.view.kind"
        class="floating banner">There is nothing here yet. Save a mesh or a description under the root.</p>
      <p v-else-if="store.remarks?.length" class="floating banner hint">{{ store.remarks.join(" ") }}</p>
      <p v-if="store.parts?.triangles" class="caption">
        {{ store.parts.triangles.toLocaleString("en") }} triangles · grid {{ Number(cell.toPrecision(1)) }}
      </p>
    </section>`,
};
