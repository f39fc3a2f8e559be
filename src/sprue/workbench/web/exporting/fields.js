// The options of each kind of export.
import { store } from "../connection.js";
import { widgets } from "../widgets.js";
import { controls } from "./controls.js";
import { animationNames, form, isBlending, scaleFor } from "./form.js";

const components = { ...widgets, ...controls };
const listed = (labels) => Object.entries(labels).map(([value, label]) => ({ value, label }));
const SIDES = [128, 256, 512, 1024, 2048, 4096, 8192];
const sides = (prefix) => SIDES.map((side) => ({ value: side, label: `${prefix}${side} px` }));
const ENGINES = { godot: "Godot", unity: "Unity", three: "three.js" };

export const MeshFields = {
  components,
  setup() {
    const { mesh } = form;
    function addLevel() {
      const levels = mesh.lod.length ? mesh.lod : [1];
      mesh.lod = [...levels, Number((levels.at(-1) / 3).toPrecision(1))];
    }
    function setLevel(level, ratio) {
      mesh.lod = ratio === null ? mesh.lod.toSpliced(level, 1) : mesh.lod.with(level, ratio);
      return true;
    }
    const engines = () =>
      store.export.choices.targets.map((value) => ({ value, label: ENGINES[value] ?? value }));
    const formats = listed({ ".glb": "GLB", ".fbx": "FBX" });
    return { mesh, formats, sides, engines, animationNames, addLevel, setLevel };
  },
  template: `
    <Group title="File">
      <ChoiceRow :of="mesh" name="suffix" label="Format" :options="formats" />
      <ChoiceRow :of="mesh" name="target" none="any" :options="engines()" />
      <SwitchRow :of="mesh" name="all_layers" :disabled="mesh.suffix !== '.glb'"
        note="every part, with the rules, in a GLB" />
    </Group>
    <Group title="Budget">
      <ChoiceRow :of="mesh" name="atlas" none="none" :options="sides('')" />
      <ChoiceRow :of="mesh" name="max_texture" none="as they are" :options="sides('at most ')" />
      <div v-for="(ratio, level) in mesh.lod" class="row">
        <span class="name">Detail {{ level }}</span>
        <NumberField :label="'Detail ' + level" :value="ratio" :step="0.05" optional
          :commit="(typed) => setLevel(level, typed)" />
        <small>of the triangles</small>
        <Tool icon="close" :label="'Remove level ' + level" @click="setLevel(level, null)" />
      </div>
      <button class="quiet adding repeats" @click="addLevel"><Icon name="add" />Add a level of detail</button>
    </Group>
    <Group v-if="animationNames().length" title="Animations">
      <ChoiceRow :of="mesh" name="animation" label="Include" none="every animation"
        :options="animationNames()" />
      <NamesRow :of="mesh" name="loops" none="as Sprue guesses" :options="animationNames()" />
      <SwitchRow :of="mesh" name="in_place" note="takes the travel out of the clips" />
    </Group>`,
};

export const SpriteFields = {
  components,
  setup() {
    const { sprites } = form;
    const choices = () => store.export.choices;
    const height = () => Math.round(choices().height * (sprites.scale ?? choices().scale));
    function setHeight(pixels) {
      sprites.scale = scaleFor(pixels);
      return true;
    }
    const inGroup = (paths, group) => paths.map((path) => ({ value: path, label: path, group }));
    const palettes = () => [
      ...inGroup(choices().palettes, "Palettes"),
      ...inGroup(choices().images, "Other files"),
    ];
    const shadows = listed({ shadow: "in the frames", shadow_sheet: "in a sheet of its own" });
    return { sprites, choices, height, setHeight, palettes, shadows, sides, animationNames };
  },
  template: `
    <Group title="Frames">
      <NamesRow v-if="animationNames().length" :of="sprites" name="animations" label="Animations"
        none="every animation" :options="animationNames()" />
      <div class="row">
        <span class="name">Height</span>
        <NumberField label="Height" :value="height()" :step="8" :commit="setHeight" />
        <small class="unit">px, roughly</small>
      </div>
      <NumberRow :of="sprites" name="scale" :usual="choices().scale" unit="px a unit" />
      <NumberRow :of="sprites" name="directions" />
      <NumberRow :of="sprites" name="fps" unit="a second" />
    </Group>
    <Group title="Look">
      <SwitchRow :of="sprites" name="pixel_art" note="hard edges and few colours" />
      <ChoiceRow :of="sprites" name="palette" none="from the model" :options="palettes()" />
      <ColourRow :of="sprites" name="outline" none="none" />
      <ChoiceRow :of="sprites" name="shadows" label="Shadow" none="none" :options="shadows" />
      <SwitchRow :of="sprites" name="normals" note="for the game's lights" />
      <SwitchRow :of="sprites" name="unlit" note="base colours alone" />
    </Group>
    <Group title="Camera">
      <NumberRow :of="sprites" name="camera_angle" :usual="choices().camera_angle" unit="° down" />
      <NumberRow :of="sprites" name="first_direction" :usual="sprites.directions === 6 ? 30 : 180"
        unit="°; 0 is away" />
    </Group>
    <Group title="For the game">
      <NamesRow v-if="animationNames().length" :of="sprites" name="once" none="none: all loop"
        :options="sprites.animations.length ? sprites.animations : animationNames()" />
      <NamesRow :of="sprites" name="sockets" none="none" :options="choices().joints" />
      <ChoiceRow :of="sprites" name="max_size" :options="sides('')" />
      <SwitchRow :of="sprites" name="in_place" note="takes the travel out" />
      <SwitchRow :of="sprites" name="split" note="with depth" />
    </Group>`,
};

export const LoopFields = {
  components,
  setup() {
    const formats = listed({ ".gif": "GIF", ".webp": "WebP" });
    return { loop: form.loop, formats, animationNames, isBlending };
  },
  template: `
    <Group title="File">
      <ChoiceRow :of="loop" name="suffix" label="Format" :options="formats" />
      <ChoiceRow v-if="animationNames().length" :of="loop" name="animation" label="Animation"
        :none="isBlending() ? 'the blend space' : 'the default'" :options="animationNames()" />
      <NumberRow :of="loop" name="size" unit="px" />
      <NumberRow :of="loop" name="fps" unit="a second" />
    </Group>
    <Group title="Look">
      <NumberRow :of="loop" name="facing" unit="°; 0 is front" />
      <NumberRow :of="loop" name="pitch" unit="° down" />
      <ColourRow :of="loop" name="background" none="clear" />
      <SwitchRow :of="loop" name="shadow" label="Shadow" note="on the ground" />
    </Group>`,
};
