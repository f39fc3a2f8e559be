// Draws a glTF file with three.js's own loader and materials, in the studio and from the camera of a request.
import * as THREE from "three";
import { DRACOLoader } from "/three/examples/jsm/loaders/DRACOLoader.js";
import { GLTFLoader } from "/three/examples/jsm/loaders/GLTFLoader.js";
import { Outfits } from "/example/outfits.js";

const renderer = new THREE.WebGLRenderer({ alpha: true, preserveDrawingBuffer: true });
const draco = new DRACOLoader().setDecoderPath("/three/examples/jsm/libs/draco/gltf/");

let environment = null;

function room({ width, height, pixels }) {
  const halves = Uint16Array.from(pixels, THREE.DataUtils.toHalfFloat);
  return Object.assign(new THREE.DataTexture(halves, width, height), {
    type: THREE.HalfFloatType,
    mapping: THREE.EquirectangularReflectionMapping,
    magFilter: THREE.LinearFilter,
    minFilter: THREE.LinearFilter,
    needsUpdate: true,
  });
}

function lamp({ direction, colour }) {
  const light = new THREE.DirectionalLight(new THREE.Color(...colour), Math.PI);
  light.position.fromArray(direction);
  return light;
}

function load(url) {
  return new GLTFLoader().setDRACOLoader(draco).loadAsync(url);
}

/** Returns a function that dresses and poses a model, as a game would from frame to frame. */
function poser(gltf) {
  const mixer = new THREE.AnimationMixer(gltf.scene);
  let outfits, playing;
  return ({ layers, clip: name, time = 0 }) => {
    if (layers) outfits ??= new Outfits(gltf.scene);
    for (const [layer, value] of layers ?? []) outfits.set(layer, value);
    const clip = THREE.AnimationClip.findByName(gltf.animations, name);
    if (clip !== playing) mixer.stopAllAction();
    if (name) mixer.clipAction(clip).play();
    playing = clip;
    mixer.setTime(time);
    outfits?.apply(clip);
  };
}

function prepare(gltf, { morphs, coats, ...step }) {
  poser(gltf)(step);
  gltf.scene.traverse((node) => {
    node.frustumCulled = false;
    // Where a file has no materials, Sprue assumes no metal.
    if (node.material && !gltf.parser.json.materials) node.material.metalness = 0;
    if (node.material?.clearcoat && !coats) node.material.clearcoat = 0;
    for (const [name, index] of Object.entries(node.morphTargetDictionary ?? {})) {
      node.morphTargetInfluences[index] = morphs[name] ?? node.morphTargetInfluences[index];
    }
  });
}

/** Returns a PNG's data URL. `level` and `eye` are row-major matrices from the world. */
export async function picture(request) {
  const gltf = await load(request.url);
  prepare(gltf, request);
  const level = new THREE.Matrix4().set(...request.level);
  const model = new THREE.Group().add(gltf.scene);
  model.applyMatrix4(level);
  const scene = new THREE.Scene().add(model, ...request.studio.lamps.map(lamp));
  scene.environment = environment ??= room(request.studio.room);

  const camera = new THREE.PerspectiveCamera();
  camera.applyMatrix4(new THREE.Matrix4().set(...request.eye).invert().premultiply(level));
  camera.projectionMatrix.makePerspective(...request.frustum);
  renderer.setSize(...request.size);
  renderer.render(scene, camera);
  return renderer.domElement.toDataURL();
}

/** Returns, as JSON, the coordinates of the corners of all faces that show after each step. */
export async function corners({ url, steps }) {
  const gltf = await load(url);
  const pose = poser(gltf);
  const after = (step) => {
    const found = [];
    pose(step);
    gltf.scene.updateMatrixWorld(true);
    gltf.scene.traverseVisible((mesh) => {
      for (const index of mesh.geometry?.index.array ?? []) {
        found.push(...mesh.localToWorld(mesh.getVertexPosition(index, new THREE.Vector3())));
      }
    });
    return found;
  };
  return JSON.stringify(steps.map(after));
}

export async function extras({ url }) {
  return Object.fromEntries((await load(url)).animations.map((clip) => [clip.name, clip.userData]));
}
