// Changes the outfit of a model that `sprue export --all-layers` wrote. docs/outfits.md describes the rules.

export class Outfits {
  /** Takes `gltf.scene` from three.js's GLTFLoader, or a copy that `SkeletonUtils.clone` made of it. */
  constructor(model) {
    // three.js changes some characters in a node's name, and keeps the file's own in `userData`.
    this.nodes = new Map();
    model.traverse((node) => {
      this.rules ??= node.userData.layerRules;
      this.nodes.set(node.userData.name, node);
    });
    if (this.rules?.version !== 1) throw new Error("The model has no layer rules of version 1. Export it with --all-layers.");
    this.values = new Map(this.rules.layers.map((each) => [each.layer, each.default]));
    this.apply();
  }

  /** Chooses a value of a layer, each by its name or its number. The value 0 is nothing. */
  set(layer, value) {
    const own = this.rules.layers.find((each) => each.name === layer || each.layer === layer);
    if (!own) throw new Error(`The model has no layer ${layer}.`);
    const number = own.values.find((each) => each.name === value)?.value ?? value;
    if (!Number.isInteger(number)) throw new Error(`The layer ${own.name} has no value ${value}.`);
    this.values.set(own.layer, number);
    this.apply();
  }

  /** Shows the outfit. Call it after each update of the mixer, with the clip that plays, if any does. */
  apply(clip) {
    const values = new Map([...this.values, ...(clip?.userData.layers ?? [])]);
    const isChosen = ([layer, value]) => values.get(layer) === value;
    const decide = (cases) => cases.findLast((each) => (each.if ?? []).every(isChosen) && !each.unless?.some(isChosen));

    for (const cases of this.rules.meshes) {
      const shown = decide(cases)?.show;
      for (const { show } of cases) if (show) this.nodes.get(show).visible = show === shown;
    }
    for (const { nodes, target, cases } of this.rules.morphs) {
      const weight = decide(cases)?.weight;
      for (const name of nodes) this.nodes.get(name).traverse((node) => node.isMesh && setWeight(node, target, weight));
    }
    for (const { node, cases } of this.rules.transforms) {
      const [place, moved] = [decide(cases), this.nodes.get(node)];
      if (!place) continue;
      moved.position.fromArray(place.translation);
      moved.quaternion.fromArray(place.rotation);
      moved.scale.fromArray(place.scale);
    }
  }
}

/** Sets a morph target's weight, or with none restores the clip's, which the mixer writes only when it changes. */
function setWeight(mesh, target, weight) {
  const [weights, index] = [mesh.morphTargetInfluences, mesh.morphTargetDictionary[target]];
  const last = ((mesh.userData.weights ??= [])[index] ??= {});
  if (weights[index] !== last.shown) last.played = weights[index];
  weights[index] = last.shown = weight ?? last.played;
}
