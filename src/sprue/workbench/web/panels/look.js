// The Look tab, which chooses the model's layers, animation and directions.
import { computed, onMounted, ref } from "vue";
import { send, store } from "../connection.js";
import { widgets } from "../widgets.js";
import { matcher } from "../wording.js";
import Dial from "./dial.js";

const GAITS = ["stand", "walk", "run"];
const FEW_ANIMATIONS = 12;

export default {
  components: { ...widgets, Dial },
  setup() {
    const [filter, list] = [ref(""), ref()];
    onMounted(() => {
      const above = list.value.querySelector("[aria-current=true]")?.offsetTop ?? 0;
      list.value.scrollTop = above - list.value.offsetTop - list.value.clientHeight / 2;
    });
    const animations = computed(() =>
      store.animations.filter(({ anim, clip }) => matcher(filter.value)(anim ?? clip)),
    );
    const isPlayed = (animation) =>
      ["anim", "clip", "part"].every((key) => animation[key] === store.view[key]);
    const play = ({ anim, clip, part }) => send("view.play", { anim, clip, part });
    const valueOf = (layer) => store.worn[layer.index]?.value ?? 0;
    const wear = (layer, value) => send("view.wear", { layers: { [layer.index]: value } });
    const wearAll = (pick) =>
      send("view.wear", { layers: Object.fromEntries(store.layers.map((l) => [l.index, pick(l)])) });
    const shuffle = () => wearAll(({ options }) => options[Math.floor(Math.random() * options.length)].value);
    function step(layer, by) {
      const at = layer.options.findIndex(({ value }) => value === valueOf(layer));
      wear(layer, layer.options.at((at + by) % layer.options.length).value);
    }
    const actions = { send, play, wear, wearAll, shuffle, step };
    return { store, filter, list, animations, isPlayed, valueOf, ...actions, GAITS, FEW_ANIMATIONS };
  },
  template: `
    <Group v-if="store.layers.length" title="Layers">
      <template #tools>
        <Tool class="repeats" icon="casino" label="Random outfit" @click="shuffle" />
        <Tool icon="layers_clear" label="Take everything off" @click="wearAll(() => 0)" />
      </template>
      <div v-for="layer in store.layers" :key="layer.index" class="row layer"
        :class="{ unworn: !valueOf(layer) }">
        <span class="name" :title="layer.name + ' (layer ' + layer.index + ')'">{{ layer.name }}</span>
        <Choice :label="layer.name" :value="valueOf(layer)" :options="layer.options"
          :commit="(value) => wear(layer, value)" />
        <Tool class="repeats" icon="chevron_left" :label="'Previous ' + layer.name"
          @click="step(layer, -1)" />
        <Tool class="repeats" icon="chevron_right" :label="'Next ' + layer.name" @click="step(layer, 1)" />
        <p v-if="store.worn[layer.index]?.note" class="note warning">{{ store.worn[layer.index].note }}</p>
      </div>
    </Group>
    <Group v-else-if="store.view.is_description && store.view.is_shown" title="Layers">
      <p class="hint">It has nothing to wear yet.</p>
      <button @click="store.tab = 'dress'"><Icon name="checkroom" />Dress it</button>
    </Group>
    <p v-if="!store.view.is_shown" class="hint padded">Layers and clips appear once the model loads.</p>
    <Group v-show="store.view.is_shown" title="Animations">
      <input v-if="store.animations.length > FEW_ANIMATIONS" v-model="filter" type="search"
        placeholder="Filter" aria-label="Filter animations">
      <div ref="list" class="list scroll">
        <button v-for="animation in animations" class="entry" :aria-current="isPlayed(animation)"
          @click="play(animation)">
          <Icon :name="animation.anim ? 'play_circle' : 'movie'" />
          <span>{{ animation.anim ?? animation.clip }}</span>
          <small>{{ animation.note }}</small>
        </button>
      </div>
      <p v-if="!store.animations.length" class="hint">This model has no clips.</p>
    </Group>
    <Group v-if="store.view.is_shown" title="Directions">
      <template #tools><Tool icon="restart_alt" label="Face the front"
        @click="send('view.face_front')" /></template>
      <div class="dials">
        <Dial label="Look" action="view.look_to" :degrees="store.view.look" />
        <Dial label="Move" action="view.move_to" :degrees="store.view.move" />
      </div>
      <div v-if="store.view.can_twist" class="segments" role="group" aria-label="Gait">
        <button v-for="gait in GAITS" :aria-pressed="store.view.gait === gait"
          @click="send('view.gait', { gait })">{{ gait }}</button>
      </div>
      <p v-else class="hint">Without a RotationBone, the model looks where it moves.</p>
    </Group>`,
};
