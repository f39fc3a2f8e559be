// Small controls that the panels share. Every name from a file goes through {{ }}, and so stays text.
import { ref, watch } from "vue";

export const Icon = {
  props: ["name"],
  template: `<i class="material-icons" aria-hidden="true">{{ name }}</i>`,
};

/** A button that is only an icon. */
export const Tool = {
  components: { Icon },
  props: ["icon", "label", "keys"],
  template: `
    <button type="button" class="tool" :aria-label="label" :title="keys ? label + ' (' + keys + ')' : label">
      <Icon :name="icon" />
    </button>`,
};

export const Group = {
  props: ["title", "disabled"],
  template: `
    <fieldset class="group" :aria-label="title" :disabled="Boolean(disabled)">
      <header><h2>{{ title }}</h2><slot name="tools" /></header>
      <slot />
    </fieldset>`,
};

/**
 * An input for a value that the session owns. What is being typed is never replaced by an update.
 * `commit` takes the text and resolves once the session has answered; the field then shows the true value.
 */
export const Field = {
  props: ["value", "label", "commit"],
  setup(props) {
    const typed = ref(null);
    let sent = null;
    async function change({ target: { value } }) {
      await props.commit((sent = value));
      if (typed.value === value) typed.value = sent = null;
    }
    function cancel({ target }) {
      target.value = props.value;
      typed.value = null;
    }
    const leave = () => typed.value !== sent && (typed.value = null); // it was typed back to what it had been
    return { typed, change, cancel, leave };
  },
  template: `
    <input :value="typed ?? value" :aria-label="label" spellcheck="false" autocomplete="off"
      :class="{ 'as-in-session': typed === null }"
      @input="typed = $event.target.value" @change="change" @keydown.esc="cancel" @blur="leave">`,
};

/** A select of strings or of `{ value, label, group }`. Once `commit` resolves, it shows the true value. */
export const Choice = {
  props: ["value", "options", "label", "none", "commit"],
  setup(props) {
    const [picked, isByPointer] = [ref(null), ref(false)];
    const entries = () => [
      ...(props.none ? [{ value: null, label: props.none }] : []),
      ...props.options.map((option) =>
        typeof option === "string" ? { value: option, label: option } : option,
      ),
    ];
    async function change({ target }) {
      const index = (picked.value = Number(target.value));
      if (isByPointer.value) target.blur(); // or the list would keep the keys from the shortcuts
      await props.commit(entries()[index].value);
      if (picked.value === index) picked.value = null;
    }
    const index = () => picked.value ?? entries().findIndex((entry) => entry.value === (props.value ?? null));
    const groups = () => Map.groupBy(entries().entries(), ([, entry]) => entry.group);
    return { groups, change, index, isByPointer };
  },
  template: `
    <select :aria-label="label" :value="index()" @change="change"
      @pointerdown="isByPointer = true" @keydown="isByPointer = false">
      <template v-for="[group, options] in groups()">
        <optgroup v-if="group" :label="group"><option v-for="[i, { label }] in options"
          :value="i">{{ label }}</option></optgroup>
        <option v-else v-for="[i, { label }] in options" :value="i">{{ label }}</option>
      </template>
    </select>`,
};

/** A line of a file, with the offending words marked. */
export const Excerpt = {
  props: ["excerpt"],
  template: `
    <pre class="excerpt"><b>{{ excerpt.line }}</b>{{ excerpt.before.trimStart() }}<mark
      v-if="excerpt.marked">{{ excerpt.marked }}</mark>{{ excerpt.after }}</pre>`,
};

export const Dialog = {
  props: ["title"],
  emits: ["close"],
  setup() {
    const dialog = ref();
    watch(dialog, (element) => element?.showModal());
    return { dialog };
  },
  template: `
    <dialog ref="dialog" :aria-label="title" @close="$emit('close')">
      <h2>{{ title }}</h2>
      <slot />
    </dialog>`,
};

export const widgets = { Icon, Tool, Group, Field, Choice, Excerpt, Dialog };
