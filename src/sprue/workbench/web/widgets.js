// Small controls that the panels share. Every name from a file goes through {{ }}, and so stays text.
import { onBeforeUnmount, ref, shallowReactive, watch } from "vue";
import { refuse, store } from "./connection.js";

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

/** The text of each `Field` that the session has not taken yet. */
export const typing = shallowReactive(new Set());
const commits = new Set();

/** Sends what is being typed, and resolves to false if that is refused. */
export async function finishTyping() {
  document.activeElement?.blur();
  return !(await Promise.all(commits)).includes(false);
}

// A reload or a closed tab would lose what the session does not have yet.
addEventListener("beforeunload", (event) => {
  if (!typing.size) return;
  finishTyping();
  event.preventDefault();
});

/**
 * An input for a value that the session owns. What is being typed is never replaced by an update.
 * `commit` takes the text and resolves to whether the session took it; the field then shows the true value.
 */
export const Field = {
  props: ["value", "label", "commit"],
  setup(props) {
    const typed = ref(null);
    let sent = null;
    let isGone = false;
    watch(typed, (text) => (text === null ? typing.delete(typed) : typing.add(typed)));
    onBeforeUnmount(() => {
      isGone = true;
      typing.delete(typed);
    });
    async function change({ target: { value } }) {
      // Removing a focused input fires its change, which would now go to whatever has taken its place.
      if (isGone) return refuse(`${props.label} was not set to ${value}`, "the page changed while you typed");
      const [earlier, commit] = [store.notice, Promise.resolve(props.commit((sent = value)))];
      commits.add(commit);
      if ((await commit) && store.notice === earlier && earlier?.tone === "error") store.notice = null;
      commits.delete(commit);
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

/** Returns the number that a text spells, with a decimal point or comma, or else NaN. */
export function numberIn(text) {
  const plain = text.trim().replace("−", "-").replace(",", ".");
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain) ? Number(plain) : NaN;
}

/**
 * A `Field` whose `commit` takes a number, or null for an empty field if it is `optional`. The arrow keys add
 * `step`. A browser's own number input would drop a comma without a word, and read 0,15 as 15.
 */
export const NumberField = {
  components: { Field },
  props: { value: null, label: String, commit: Function, step: { default: 1 }, optional: Boolean },
  setup(props) {
    function read(text) {
      if (props.optional && !text.trim()) return props.commit(null);
      if (Number.isFinite(numberIn(text))) return props.commit(numberIn(text));
      return refuse(`${props.label} must be a number, not "${text}"`, "write it as 0.15 or 0,15");
    }
    function nudge({ target }, steps) {
      target.value = Number(((numberIn(target.value) || 0) + steps * props.step).toPrecision(12));
      ["input", "change"].forEach((type) => target.dispatchEvent(new Event(type)));
    }
    return { read, nudge };
  },
  template: `
    <Field class="number" inputmode="decimal" :value="value" :label="label" :commit="read"
      @keydown.up.prevent="nudge($event, 1)" @keydown.down.prevent="nudge($event, -1)" />`,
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

/**
 * A dialog that asks for a name. `commit` takes it, and resolves to whether it was accepted. If it was not, the
 * dialog stays open and shows why. The slot holds any other fields.
 */
export const Prompt = {
  components: { Dialog },
  props: { title: String, label: { default: "Name" }, value: String, verb: { default: "OK" }, commit: Function },
  emits: ["close"],
  setup(props, { emit }) {
    const [text, error] = [ref(props.value ?? ""), ref(null)];
    async function submit() {
      if ((await props.commit(text.value.trim())) || store.question) emit("close");
      else [error.value, store.notice] = [store.notice, null];
    }
    return { text, error, submit };
  },
  template: `
    <Dialog :title="title" @close="$emit('close')">
      <form @submit.prevent="submit">
        <label class="row">
          <span class="name">{{ label }}</span>
          <input v-model="text" required autofocus spellcheck="false" @focus="$event.target.select()">
        </label>
        <slot />
        <p v-if="error" class="error" role="alert">{{ error.text }} <span class="hint">{{ error.hint }}</span></p>
        <footer>
          <button type="button" @click="$emit('close')">Cancel</button>
          <button class="primary">{{ verb }}</button>
        </footer>
      </form>
    </Dialog>`,
};

export const widgets = { Icon, Tool, Group, Field, NumberField, Choice, Excerpt, Dialog, Prompt };
