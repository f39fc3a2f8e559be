// The events of the clip that plays, as markers over the timeline. A marker can be dragged or clicked.
import { computed, ref, watch } from "vue";
import { send, sendLatest, store } from "../connection.js";
import { widgets } from "../widgets.js";

const CLICK_PIXELS = 3;
const FLASH = [{ color: "#fff", scale: 1.5, filter: "drop-shadow(0 0 6px var(--info))" }, {}];
const FLASH_MS = 350;

const playhead = () => Math.min(store.clock.time / (store.clock.duration || 1), 1);
const seek = (position) => sendLatest("view.seek", { seconds: position * store.clock.duration });
const canEdit = ({ number, locked }) => number !== null && !locked;

/** Returns whether a playhead passed a position on its way between two others, perhaps round the end. */
function passed(position, before, now) {
  return now < before ? position > before || position <= now : position > before && position <= now;
}

const EventEditor = {
  components: widgets,
  props: ["marker"],
  emits: ["close"],
  setup(props, { emit }) {
    const edit = (action, args) => send(`events.${action}`, { number: props.marker.number, ...args });
    const remove = async () => (await edit("delete")) && emit("close");
    return { edit, remove, canEdit };
  },
  template: `
    <div class="event-editor" role="group" aria-label="Event" @keydown.esc="$emit('close')">
      <div class="row">
        <Field label="Event name" :value="marker.name" :disabled="!canEdit(marker)"
          :commit="(name) => edit('rename', { name: name.trim() })" />
        <NumberField label="Event position" title="From 0 at the start to 1 at the end" :step="0.01"
          :value="Number(marker.position.toFixed(4))" :disabled="!canEdit(marker)"
          :commit="(position) => edit('move', { position })" />
        <Tool icon="delete" label="Delete the event" :disabled="!canEdit(marker)" @click="remove" />
        <Tool icon="close" label="Close the event" @click="$emit('close')" />
      </div>
      <p class="place">{{ marker.place }}</p>
      <p v-if="marker.locked" class="note"><Icon name="lock" />The Include sets {{ marker.locked }}.</p>
      <p v-else-if="marker.number === null" class="note"><Icon name="lock" />Open that file to change it.</p>
    </div>`,
};

export default {
  components: { ...widgets, EventEditor },
  setup() {
    const [lane, chosen, dragged, adding] = [ref(), ref(null), ref(null), ref(null)];
    const markers = computed(() => store.events?.markers ?? []);
    const positionOf = (index) =>
      (dragged.value?.index === index ? dragged.value : markers.value[index]).position;
    let pressedAt = null;

    function press(event) {
      pressedAt = event.button === 0 ? event.clientX : null;
      event.currentTarget.setPointerCapture(event.pointerId);
    }
    function drag({ clientX }, index) {
      const hasMoved = pressedAt !== null && (dragged.value || Math.abs(clientX - pressedAt) > CLICK_PIXELS);
      if (!hasMoved || !canEdit(markers.value[index])) return;
      const moved = (clientX - pressedAt) / lane.value.clientWidth;
      const position = Number(Math.min(Math.max(markers.value[index].position + moved, 0), 1).toFixed(3));
      dragged.value = { index, position };
      seek(position);
    }
    async function release(keep) {
      const { index, position } = dragged.value ?? {};
      pressedAt = null;
      if (keep && dragged.value) await send("events.move", { number: markers.value[index].number, position });
      dragged.value = null;
    }
    function choose(index) {
      if (dragged.value) return;
      chosen.value = chosen.value === index ? null : index;
      if (chosen.value !== null) seek(markers.value[index].position);
    }
    function remove(index) {
      if (canEdit(markers.value[index])) send("events.delete", { number: markers.value[index].number });
    }
    async function askName() {
      await send("view.pause", { paused: true });
      adding.value = Number(playhead().toFixed(3));
    }
    const add = (name) => send("events.add", { name, position: adding.value });

    watch(
      [() => store.clock.clip, () => store.view.name, () => markers.value.length],
      () => (chosen.value = null),
    );
    watch([playhead, () => store.clock.clip], ([now, clip], [before, clipBefore]) => {
      if (!store.view.is_playing || clip !== clipBefore) return;
      markers.value.forEach(({ position }, index) => {
        if (passed(position, before, now)) lane.value.children[index]?.animate(FLASH, FLASH_MS);
      });
    });
    const actions = { press, drag, release, choose, remove, askName, add };
    return { store, lane, markers, chosen, adding, positionOf, canEdit, ...actions };
  },
  template: `
    <div class="timeline" :class="{ marked: markers.length }">
      <slot />
      <div ref="lane" class="markers">
        <button v-for="(marker, index) in markers" class="marker" :aria-label="'Event ' + marker.name"
          :class="{ locked: !canEdit(marker), late: positionOf(index) > 0.85 }" :title="marker.name"
          :aria-expanded="chosen === index" :style="{ '--at': positionOf(index) }"
          @pointerdown="press" @pointermove="drag($event, index)" @pointerup="release(true)"
          @pointercancel="release(false)" @keydown.esc="release(false); chosen = null"
          @keydown.delete="$event.repeat || remove(index)"
          @click="choose(index)"><span>{{ marker.name }}</span></button>
      </div>
      <EventEditor v-if="markers[chosen]" :key="chosen" :marker="markers[chosen]"
        :style="{ '--at': positionOf(chosen) }" @close="chosen = null" />
    </div>
    <Tool v-if="store.view.is_description" icon="add_location" label="Add an event"
      :title="store.events.why_not ? 'No event can be added: ' + store.events.why_not : 'Add an event here'"
      :disabled="Boolean(store.events.why_not)" @click="askName" />
    <Prompt v-if="adding !== null" title="Add an event" verb="Add" :commit="add" @close="adding = null">
      <p class="hint">
        It fires at {{ (adding * store.clock.duration).toFixed(2) }} s of {{ store.clock.clip }}.
        <span v-if="store.events.names.length">Names in use: {{ store.events.names.join(", ") }}.</span>
      </p>
    </Prompt>`,
};
