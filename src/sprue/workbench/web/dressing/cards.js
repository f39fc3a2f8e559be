// What the unfolded layer's value does: a card for each part that it attaches, and one for the body.
import { computed, ref, shallowRef } from "vue";
import { send, store } from "../connection.js";
import { Sliders } from "../panels/morphs.js";
import { widgets } from "../widgets.js";
import { fileName, matcher } from "../wording.js";
import { Thumbnail } from "./thumbnails.js";
import Tint from "./tint.js";

const FEW_DRAWABLES = 12;

const Cover = {
  props: ["card"],
  setup(props) {
    const others = () => store.dress.layers.filter(({ index }) => index && index !== store.dress.chosen);
    const choices = computed(() => [{ index: 0, name: "body" }, ...others()]);
    /** The layers last asked for, until the session has answered. A quick second click builds on them. */
    const asked = shallowRef(null);
    const covered = () => asked.value ?? props.card.covered;
    const isOn = (index) => covered().includes(index);
    async function cover(layers) {
      await send("modifiers.cover", { link: props.card.link, layers: (asked.value = layers) });
      if (asked.value === layers) asked.value = null;
    }
    const toggle = (index) =>
      cover(isOn(index) ? covered().filter((other) => other !== index) : [...covered(), index]);
    return { store, choices, isOn, cover, toggle };
  },
  template: `
    <div class="setting" :title="store.dress.lacking.Cover">
      <span>Cover <small>hides what lies under it</small></span>
      <button class="toggle" role="switch" aria-label="Cover" :aria-checked="card.covered.length > 0"
        :disabled="'Cover' in store.dress.lacking && !card.covered.length"
        @click="cover(card.covered.length ? [] : [0])"></button>
    </div>
    <div v-if="card.covered.length" class="chips" role="group" aria-label="Covered layers">
      <button v-for="{ index, name } in choices" :aria-pressed="isOn(index)"
        @click="toggle(index)">{{ name }}</button>
    </div>`,
};

/** A part's drawables, each with a switch that hides it and a tint of its own. */
const Drawables = {
  components: { ...widgets, Tint },
  props: ["card", "layer"],
  setup(props) {
    const filter = ref("");
    const all = computed(() => store.dress.outfit[props.card.part].drawables);
    const hidden = computed(() => all.value.filter(({ hidden }) => hidden).length);
    const found = computed(() =>
      [...all.value.entries()].filter(([, { name }]) => matcher(filter.value)(name)),
    );
    const target = (drawable) => ({ part: props.card.part, layer: props.layer, drawable });
    return { send, filter, all, hidden, found, target, FEW_DRAWABLES };
  },
  template: `
    <details class="drawables">
      <summary>
        Drawables <small>{{ all.length }}{{ hidden ? ", " + hidden + " hidden" : "" }}</small>
      </summary>
      <input v-if="all.length > FEW_DRAWABLES" v-model="filter" type="search" placeholder="Filter"
        aria-label="Filter drawables">
      <div v-for="[index, { name, hidden }] in found" :key="index" class="setting drawable"
        :class="{ off: hidden }">
        <Tool :icon="hidden ? 'visibility_off' : 'visibility'" :label="(hidden ? 'Show ' : 'Hide ') + name"
          @click="send(hidden ? 'modifiers.show' : 'modifiers.hide', target(index))" />
        <span :title="name">{{ name || "(no name)" }} <small>{{ hidden }}</small></span>
        <Tint v-if="name" :target="target(index)" :label="name"
          :colour="Object.hasOwn(card.tints, name) ? card.tints[name] : null" />
      </div>
    </details>`,
};

const Attachment = {
  components: { ...widgets, Cover, Drawables, Thumbnail, Tint },
  props: ["card"],
  emits: ["ask"],
  setup(props, { emit }) {
    const name = computed(() => fileName(props.card.path));
    const args = () => ({ link: props.card.link });
    const replace = () =>
      emit("ask", {
        action: "attaching.replace",
        args: args(),
        prompt: `Choose what replaces ${name.value}`,
      });
    const remove = () => send("attaching.remove", { ...args(), child: props.card.path });
    async function fit() {
      if (await send("fit.choose", { part: props.card.part })) store.tab = "fit";
    }
    return { name, replace, remove, fit };
  },
  template: `
    <article class="card" :aria-label="name">
      <header>
        <Thumbnail v-if="!card.is_particles" :path="card.path" />
        <p :title="card.path">
          <span>{{ name }}</span><small>{{ card.bone ? "on " + card.bone : "shares the skeleton" }}</small>
        </p>
        <Tool v-if="card.part" icon="open_with" label="Fit this part" @click="fit" />
        <Tool v-if="!card.is_particles" icon="swap_horiz" label="Replace this part" @click="replace" />
        <Tool icon="link_off" label="Remove this part" @click="remove" />
      </header>
      <template v-if="card.part">
        <div class="setting">
          <span>Tint <small>multiplies its colour</small></span>
          <Tint :target="{ part: card.part }" :colour="card.tints['']" :label="name" />
        </div>
        <Cover :card="card" />
        <Drawables :card="card" :layer="null" />
      </template>
      <p v-else-if="!card.is_particles" class="note warning">It is not shown in this outfit.</p>
    </article>`,
};

const Body = {
  components: { Drawables, Sliders, Tint },
  props: ["card", "layer"],
  setup: () => ({ store, write: (weights, layer) => send("modifiers.morph", { weights, layer }) }),
  template: `
    <div class="setting">
      <span>Tint <small>multiplies its colour</small></span>
      <Tint :target="{ part: 0, layer }" :colour="card.tints['']" label="the body" />
    </div>
    <Drawables :card="card" :layer="layer" />
    <details v-if="store.morphs.names.length" class="morphs">
      <summary>Morph targets <small>{{ store.morphs.names.length }}</small></summary>
      <fieldset :disabled="'Morph' in store.dress.lacking" :title="store.dress.lacking.Morph">
        <Sliders :marked="Object.keys(store.dress.morphs)" :write="(weights) => write(weights, layer)" />
      </fieldset>
    </details>`,
};

export default {
  components: { ...widgets, Attachment, Body },
  emits: ["ask"],
  setup: () => ({ store }),
  template: `
    <p v-if="store.dress.shared" class="note"><Icon name="group" />{{ store.dress.shared }}</p>
    <template v-for="card in store.dress.cards" :key="card.link">
      <Attachment v-if="card.link !== null" :card="card" @ask="$emit('ask', $event)" />
      <article v-else-if="store.dress.chosen === null" class="card" aria-label="Body">
        <Body :card="card" :layer="null" />
      </article>
      <details v-else class="card" aria-label="Body" :open="store.dress.cards.length === 1">
        <summary>The body, while this is worn</summary>
        <Body :card="card" :layer="store.dress.chosen" />
      </details>
    </template>`,
};
