// Draws a glTF file with three.js's own loader and materials, in the studio and from the camera of a request.
import * as THREE from "three";
import { DRACOLoader } from "/three/examples/jsm/loaders/DRACOLoader.js";
import { GLTFLoader } from "/three/examples/jsm/loaders/GLTFLoader.js";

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

function prepare(gltf, { clip, time, morphs, coats }) {
  if (clip) {
    const mixer = new THREE.AnimationMixer(gltf.scene);
    mixer.clipAction(THREE.AnimationClip.findByName(gltf.animations, clip)).play();
    mixer.update(time);
  }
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
  const gltf = await new GLTFLoader().setDRACOLoader(draco).loadAsync(request.url);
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
