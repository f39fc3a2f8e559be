// One layer of the Dress tab: the value that is worn, its commands, and its cards while it is unfolded.
import { computed, onMounted, ref, watch } from "vue";
import { send, store } from "../connection.js";
import { widgets } from "../widgets.js";
import Cards from "./cards.js";
import Menu from "./menu.js";

export default {
  components: { ...widgets, Cards, Menu },
  props: ["layer"],
  /** `ask` wants a part from the shelf, and `name` a name from a dialog. */
  emits: ["ask", "name"],
  setup(props, { emit }) {
    const [element, layer] = [ref(), props.layer.index];
    const isChosen = computed(() => store.dress.chosen === layer);
    const worn = computed(() => {
      const { options } = props.layer;
      return options.find(({ value }) => value === store.view.layers[layer]) ?? options[0];
    });
    const choose = () => send("dress.choose", { layer });
    const wear = async (value) => (await send("view.wear", { layers: { [layer]: value } })) && choose();
    const reveal = () => isChosen.value && element.value.scrollIntoView({ block: "nearest" });
    onMounted(reveal);
    watch([isChosen, () => worn.value.value], reveal, { flush: "post" });

    const ask = (action, prompt) => emit("ask", { action, args: { layer }, prompt });
    const newFromPart = () => ask("attaching.wear", `Choose a part for a new value of ${props.layer.name}`);
    const addPart = () => ask("attaching.add", `Choose a part to add to ${worn.value.label}`);
    const newEmpty = () =>
      emit("name", {
        title: `New value of ${props.layer.name}`,
        action: "layering.add_value",
        args: { layer },
      });
    function rename(value, label) {
      const named = store.dress.named[layer];
      const isNamed = value === null ? named : named?.includes(value);
      const dialog = { title: `Rename ${label}`, verb: "Rename", value: isNamed ? label : "" };
      emit("name", { ...dialog, action: "layering.rename", args: { layer, value } });
    }
    const remove = (value) => send("layering.delete", { layer, value });
    const isMoving = ref(false);
    const askWhere = () => (isMoving.value = true);
    const others = () => store.dress.layers.filter(({ index }) => index !== layer);
    function move(to) {
      isMoving.value = false;
      send("layering.move", { layer, value: worn.value.value, to });
    }

    const moving = { isMoving, others, move };

    function commands() {
      const { value, label } = worn.value;
      const ofValue = [
        { icon: "add_link", label: `Add a part to ${label}`, run: addPart },
        { icon: "edit", label: `Rename ${label}`, run: () => rename(value, label) },
        { icon: "low_priority", label: `Move ${label} to another layer`, run: askWhere },
        { icon: "delete", label: `Delete ${label}`, run: () => remove(value) },
        null,
      ];
      return [
        { icon: "add", label: "New value from a part", run: newFromPart },
        { icon: "palette", label: "New value without a part", run: newEmpty },
        null,
        ...(value ? ofValue : []),
        { icon: "edit", label: "Rename the layer", run: () => rename(null, props.layer.name) },
        { icon: "delete", label: "Delete the layer", run: () => remove(null) },
      ];
    }
    return { store, element, isChosen, worn, choose, wear, commands, newFromPart, newEmpty, ...moving };
  },
  template: `
    <section ref="element" class="fold" :class="{ chosen: isChosen, unworn: !worn.value }">
      <header>
        <button class="handle" :aria-expanded="isChosen" :title="layer.name + ' (layer ' + layer.index + ')'"
          @click="choose"><Icon name="chevron_right" /><span>{{ layer.name }}</span></button>
        <Choice :label="layer.name" :value="worn.value" :options="layer.options" :commit="wear" />
        <Menu :label="'Edit ' + layer.name" :commands="commands" />
      </header>
      <div v-if="isChosen" class="unfolded">
        <template v-if="worn.value">
          <p v-if="store.worn[layer.index]?.note" class="note warning">{{ store.worn[layer.index].note }}</p>
          <Cards @ask="$emit('ask', $event)" />
        </template>
        <template v-else>
          <p class="hint">
            {{ layer.options.length > 1 ? "Choose a value, or make one:" : "Make its first value:" }}
          </p>
          <div class="chips">
            <button @click="newFromPart"><Icon name="add" />From a part</button>
            <button @click="newEmpty"><Icon name="palette" />For a tint or a morph</button>
          </div>
        </template>
      </div>
      <Dialog v-if="isMoving" :title="'Move ' + worn.label + ' to'" @close="isMoving = false">
        <div class="chips">
          <button v-for="{ index, name } in others()" @click="move(index)">{{ name }}</button>
        </div>
        <p v-if="!others().length" class="hint">There is no other layer yet. Make one with + Layer.</p>
        <footer><button @click="isMoving = false">Cancel</button></footer>
      </Dialog>
    </section>`,
};
