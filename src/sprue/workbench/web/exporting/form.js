// What the export dialog's fields hold, and the options that the session gets for that.
import { reactive } from "vue";
import { store } from "../connection.js";

const USUAL_HEIGHTS = { least: 16, most: 512, otherwise: 96 };

/** It lasts as long as the page, so that the next export starts as the last one ended. */
export const form = reactive({
  kind: "mesh",
  mesh: {
    suffix: ".glb",
    animation: null,
    atlas: null,
    max_texture: null,
    lod: [],
    target: null,
    loops: [],
    in_place: false,
    all_layers: false,
  },
  sprites: {
    animations: [],
    once: [],
    directions: 8,
    first_direction: null,
    fps: 12,
    camera_angle: null,
    scale: null,
    shadows: null,
    pixel_art: false,
    palette: null,
    outline: null,
    normals: false,
    unlit: false,
    sockets: [],
    in_place: false,
    split: false,
    max_size: 8192,
  },
  loop: {
    suffix: ".gif",
    animation: null,
    size: 512,
    facing: 30,
    pitch: 16,
    fps: 25,
    background: null,
    shadow: true,
  },
});

/** The label of each option, by the name that the session's errors give it. */
export const LABELS = {
  atlas: "Atlas",
  max_texture: "Textures",
  lod: "Detail",
  target: "Engine",
  loops: "Loops",
  in_place: "In place",
  all_layers: "All layers",
  once: "Play once",
  directions: "Directions",
  first_direction: "First faces",
  fps: "Frame rate",
  camera_angle: "Camera angle",
  scale: "Scale",
  pixel_art: "Pixel art",
  palette: "Palette",
  outline: "Outline",
  normals: "Normal maps",
  unlit: "Unlit",
  sockets: "Sockets",
  split: "A sheet for each part",
  max_size: "Largest page",
  size: "Size",
  facing: "Facing",
  pitch: "Pitch",
  background: "Background",
};

let subject = null;

/** Returns a message with the labels of the fields in place of the names of arguments. */
export const labelled = (text) =>
  text.replace(/`(\w+)`/g, (whole, name) => (Object.hasOwn(LABELS, name) ? `“${LABELS[name]}”` : whole));

export const animationNames = () => [...new Set(store.animations.map(({ anim, clip }) => anim ?? clip))];

export const isBlending = () => Object.keys(store.view.mix?.blend ?? {}).length > 0;

/** Returns the scale at which the model is about so many pixels high. */
export const scaleFor = (pixels) => Number((pixels / (store.export.choices.height || 1)).toPrecision(3));

/** Takes the animation and the camera from the view, and drops the names that the subject lacks. */
export function followView() {
  const { view, angles } = store;
  const { mesh, sprites, loop } = form;
  const { height, scale, joints } = store.export.choices;
  const [names, playing] = [animationNames(), view.anim ?? view.clip];
  const known = (name) => names.includes(name);
  if (subject !== `${view.kind}/${view.name}`) {
    const isUsual = height * scale >= USUAL_HEIGHTS.least && height * scale <= USUAL_HEIGHTS.most;
    sprites.scale = isUsual ? null : scaleFor(USUAL_HEIGHTS.otherwise);
  }
  subject = `${view.kind}/${view.name}`;
  sprites.animations = sprites.animations.filter(known);
  if (sprites.animations.length < 2) sprites.animations = [playing].filter(known);
  sprites.sockets = sprites.sockets.filter((name) => joints.includes(name));
  mesh.animation = known(mesh.animation) ? mesh.animation : null;
  mesh.loops = mesh.loops.filter(known);
  loop.animation = known(playing) && !isBlending() ? playing : null;
  [loop.facing, loop.pitch] = [-Math.round(angles.azimuth), Math.round(angles.elevation)];
}

const isPair = (name) => store.animations.some(({ anim }) => anim === name);
const playing = (name) => (name ? { [isPair(name) ? "anim" : "clip"]: name } : {});

/** Returns the argument of `export.preview`. */
export function options() {
  if (form.kind !== "sprites") {
    const { animation, ...rest } = form[form.kind];
    const gated = form.kind === "mesh" ? { all_layers: rest.all_layers && rest.suffix === ".glb" } : {};
    return { kind: form.kind, ...rest, ...gated, ...playing(animation) };
  }
  const { animations, once, shadows, ...rest } = form.sprites;
  return {
    kind: "sprites",
    ...rest,
    anims: animations.filter(isPair),
    clips: animations.filter((name) => !isPair(name)),
    once: once.filter((name) => (animations.length ? animations : animationNames()).includes(name)),
    ...(shadows && { [shadows]: true }),
  };
}
