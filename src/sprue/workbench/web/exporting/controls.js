// The rows of the export dialog. Each shows and sets one field of `form`, named by `of` and `name`.
import { Choice, Field, Icon, NumberField } from "../widgets.js";
import { LABELS } from "./form.js";

/** Makes a component whose template has the field's `title()`, and `set`, which changes it. */
function row(props, template) {
  return {
    components: { Choice, Field, Icon, NumberField },
    props: ["of", "name", "label", ...props],
    setup: (own) => ({
      title: () => own.label ?? LABELS[own.name],
      set(value) {
        own.of[own.name] = value;
        return true;
      },
    }),
    template,
  };
}

const ChoiceRow = row(
  ["options", "none"],
  `<div class="row">
    <span class="name">{{ title() }}</span>
    <Choice :label="title()" :none="none" :options="options" :value="of[name]" :commit="set" />
  </div>`,
);

/** A number. One that has a `usual` value may be left empty. */
const NumberRow = row(
  ["unit", "usual"],
  `<div class="row">
    <span class="name">{{ title() }}</span>
    <NumberField :label="title()" :value="of[name]" :optional="usual !== undefined" :placeholder="usual"
      :commit="set" />
    <small class="unit">{{ unit }}</small>
  </div>`,
);

/** A colour, typed or picked. An empty field stands for none. */
const ColourRow = row(
  ["none"],
  `<div class="row">
    <span class="name">{{ title() }}</span>
    <Field :label="title()" :value="of[name] ?? ''" :placeholder="none"
      :commit="(text) => set(text.trim() || null)" />
    <input type="color" :aria-label="'Pick: ' + title()" :class="{ unset: !of[name] }"
      :value="/^#?[0-9a-f]{6}$/i.test(of[name]) ? '#' + of[name].slice(-6) : '#000000'"
      @change="set($event.target.value.slice(1))">
  </div>`,
);

const SwitchRow = row(
  ["note", "disabled"],
  `<label class="switch-row" :class="{ disabled }">
    <input type="checkbox" :aria-label="title()" :checked="of[name] && !disabled" :disabled="disabled"
      @change="set($event.target.checked)">
    <span>{{ title() }} <small>{{ note }}</small></span>
  </label>`,
);

/** Any number of names out of a list. `none` says what it means to have none. */
const NamesRow = row(
  ["options", "none"],
  `<div class="row">
    <span class="name">{{ title() }}</span>
    <Choice :label="title()" :none="of[name].length ? 'add…' : none" :value="null"
      :options="options.filter((option) => !of[name].includes(option))"
      :commit="(picked) => picked && set([...of[name], picked])" />
    <div v-if="of[name].length" class="picked">
      <button v-for="picked in of[name]" :key="picked" :aria-label="'Remove ' + picked + ' from ' + title()"
        :title="picked" @click="set(of[name].filter((other) => other !== picked))">
        <span>{{ picked }}</span><Icon name="close" />
      </button>
    </div>
  </div>`,
);

export const controls = { ChoiceRow, NumberRow, ColourRow, SwitchRow, NamesRow };
