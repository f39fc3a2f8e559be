// The list of a kit's files, each with what it was taken for and the pickers that correct that.
import { computed, reactive, ref, watch } from "vue";
import { send, store } from "../connection.js";
import { Thumbnail } from "../dressing/thumbnails.js";
import { widgets } from "../widgets.js";
import { fileName, matcher } from "../wording.js";

const ROLES = {
  body: { label: "Body", title: "Bodies" },
  garment: { label: "Garment", title: "Garments" },
  prop: { label: "Prop", title: "Props" },
  clips: { label: "Clips", title: "Clips" },
  none: { label: "Left out", title: "Left out" },
  copy: { label: "Copy", title: "Copies in other formats" },
};
const COLUMNS = { Garments: ["Role", "Layer"], Props: ["Role", "Layer", "Bone"] };
/** How many more rows are made each time the end of the list comes near. */
const BATCH = 40;

const FileRow = {
  components: { ...widgets, Thumbnail },
  props: ["file"],
  setup(props) {
    const correction = computed(() => store.kit.corrections[props.file.path]);
    const role = computed(() => correction.value?.role ?? props.file.role);
    const roles = () =>
      [...new Set([...props.file.roles, role.value])].map((value) => ({ value, ...ROLES[value] }));
    const correct = (change) => send("kit.correct", { path: props.file.path, ...change });
    /** Returns the user's choice, or else the guess if all the bodies share one. */
    const chosen = (field, guesses) =>
      correction.value?.[field] ?? (guesses.length === 1 ? guesses[0] : null);
    const unchosen = (field, guesses) => (chosen(field, guesses) ? null : guesses.join(", ") || `${field}…`);
    function wearers() {
      const { bodies, role } = props.file;
      const all = store.kit.review.texts.filter(({ summary }) => summary).length;
      const names = bodies.length > 1 && bodies.length === all ? "every body" : bodies.join(", ");
      return names && `${role === "body" ? "lends its clips to" : "for"} ${names}`;
    }
    const note = () => [props.file.note, wearers()].filter(Boolean).join("; ");
    return { store, send, correction, role, roles, correct, chosen, unchosen, note, fileName };
  },
  template: `
    <li class="kit-file" :class="{ corrected: correction, unplaced: file.is_unplaced }"
      :aria-label="file.path">
      <Thumbnail :path="file.path" />
      <div class="about">
        <p :title="file.path">{{ fileName(file.path) }}</p>
        <small :title="note()">{{ note() }}</small>
      </div>
      <Choice label="Role" class="role" :value="role" :options="roles()" :disabled="!file.roles.length"
        :commit="(role) => correct({ role })" />
      <Choice v-if="role === 'garment' || role === 'prop'" label="Layer" class="slot"
        :value="chosen('layer', file.layers)" :none="unchosen('layer', file.layers)"
        :options="store.kit.review.layers" :commit="(layer) => correct({ layer })" />
      <Choice v-if="role === 'prop'" label="Bone" class="bone" :value="chosen('bone', file.bones)"
        :none="unchosen('bone', file.bones)" :options="store.kit.review.bones"
        :commit="(bone) => correct({ bone })" />
      <Tool v-if="correction" icon="undo" label="Guess again"
        @click="send('kit.guess', { path: file.path })" />
    </li>`,
};

export default {
  components: { ...widgets, FileRow },
  setup() {
    const [search, most] = [ref(""), ref(BATCH)];
    // A row stays under the heading that it first had, so that it does not jump away as it is corrected.
    const firstRoles = reactive(new Map());
    const note = ({ path, role }) => firstRoles.has(path) || firstRoles.set(path, role);
    watch(
      () => store.kit.review?.files,
      (files) => files?.forEach(note),
      { immediate: true, flush: "sync" },
    );
    const order = (file) => Object.keys(ROLES).indexOf(firstRoles.get(file.path));
    const files = computed(() => {
      const text = ({ path, role, layers }) => [path, ROLES[role].label, ...layers].join(" ");
      const found = store.kit.review.files.filter((file) => matcher(search.value)(text(file)));
      return found.sort((a, b) => order(a) - order(b));
    });
    const groups = computed(() => {
      const title = (file) => ROLES[firstRoles.get(file.path)].title;
      const all = Map.groupBy(files.value, title);
      const shown = Map.groupBy(files.value.slice(0, most.value), title);
      return [...shown].map(([name, own]) => ({ name, own, count: all.get(name).length }));
    });
    watch(search, () => (most.value = BATCH));
    function extend({ target: { scrollTop, scrollHeight, clientHeight } }) {
      if (scrollTop + 2 * clientHeight > scrollHeight && most.value < files.value.length) most.value += BATCH;
    }
    return { search, groups, extend, COLUMNS };
  },
  template: `
    <div class="kit-files">
      <label class="search">
        <Icon name="search" />
        <input v-model="search" type="search" placeholder="Search by name, role or layer"
          aria-label="Search the kit">
      </label>
      <div class="scroll" @scroll="extend">
        <section v-for="{ name, own, count } in groups" :key="name" :aria-label="name">
          <header class="kit-file">
            <h3>{{ name }} <small>{{ count }}</small></h3>
            <small v-for="column in COLUMNS[name] ?? ['Role']">{{ column }}</small>
          </header>
          <ul><FileRow v-for="file in own" :key="file.path" :file="file" /></ul>
        </section>
        <p v-if="!groups.length" class="hint">No file has those words.</p>
      </div>
    </div>`,
};
