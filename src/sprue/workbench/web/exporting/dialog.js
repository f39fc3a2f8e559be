// The export dialog. Every change of an option makes the files anew, and Download saves those that are shown.
import { computed, onUnmounted, ref, watch } from "vue";
import { refuse, send, sendLatest, store } from "../connection.js";
import { Failure, JobProgress } from "../job.js";
import { widgets } from "../widgets.js";
import { LoopFields, MeshFields, SpriteFields } from "./fields.js";
import { followView, form, labelled, options } from "./form.js";
import { LoopResult, Losses, MeshResult, SpriteResult, size } from "./results.js";

const KINDS = {
  mesh: { label: "3D model", fields: MeshFields, result: MeshResult, doing: "Exporting" },
  sprites: {
    label: "Sprite sheets",
    fields: SpriteFields,
    result: SpriteResult,
    doing: "Drawing",
    unit: "sheets",
  },
  loop: { label: "GIF", fields: LoopFields, result: LoopResult, doing: "Drawing", unit: "frames" },
};

export default {
  components: { ...widgets, Failure, JobProgress, Losses },
  emits: ["close"],
  setup(_, { emit }) {
    /** How many requests the session has yet to take up. Until it has, its result is for an earlier one. */
    const unsent = ref(0);
    const [refusal, isCopied, isSaved] = [ref(null), ref(false), ref(false)];
    async function request() {
      unsent.value++;
      store.notice = null;
      isCopied.value = isSaved.value = false;
      const isTaken = await sendLatest("export.preview", { options: options() });
      if (!--unsent.value) refusal.value = isTaken ? null : store.notice;
    }
    followView();
    const look = ({ kind, name, layers, morphs, seed, values }) => [kind, name, layers, morphs, seed, values];
    watch(() => JSON.stringify([options(), look(store.view)]), request, { immediate: true });
    watch(
      () => store.export_job.state,
      (state) => state === "stale" && request(),
    );
    watch(
      () => store.connected,
      () => emit("close"),
    );
    onUnmounted(() => send("export.close"));

    const isWorking = computed(
      () => unsent.value > 0 || ["working", "stale"].includes(store.export_job.state),
    );
    const error = computed(() => {
      const found = isWorking.value ? null : (refusal.value ?? store.export_job.error);
      return found && { text: labelled(found.text), hint: labelled(found.hint) };
    });
    const result = computed(() =>
      !error.value && store.export.result?.kind === form.kind ? store.export.result : null,
    );
    const isCurrent = computed(() => Boolean(result.value) && !isWorking.value);
    function copy() {
      navigator.clipboard.writeText(result.value.command).then(
        () => (isCopied.value = true),
        () => refuse("The browser does not allow copying", "select the command, and press Ctrl+C"),
      );
    }
    const download = async () => (isSaved.value = await send("export.download"));
    const state = { store, form, KINDS, isWorking, error, result, isCurrent, isCopied, isSaved };
    return { ...state, copy, download, size };
  },
  template: `
    <Dialog class="wide export" title="Export" @close="$emit('close')">
      <div class="kinds" role="group" aria-label="Kind of export">
        <button v-for="({ label }, kind) in KINDS" :aria-pressed="form.kind === kind"
          @click="form.kind = kind">{{ label }}</button>
      </div>
      <div v-if="store.export.choices" class="columns">
        <div class="fields scroll"><component :is="KINDS[form.kind].fields" /></div>
        <section class="outcome" :class="form.kind" aria-label="Result">
          <Failure :error="error" />
          <div v-if="result" class="result" :class="{ outdated: isWorking }" :inert="isWorking">
            <component :is="KINDS[form.kind].result" :result="result" />
            <Losses :rows="result.losses" />
          </div>
          <JobProgress v-if="isWorking" :job="store.export_job" :doing="KINDS[form.kind].doing"
            :unit="KINDS[form.kind].unit" />
        </section>
      </div>
      <div class="command" :class="{ outdated: !isCurrent }">
        <code v-if="result?.command" class="scroll" aria-label="Command"><span
          v-for="flag in result.command.split(/(?<= )(?=-)/)">{{ flag }}</span></code>
        <span v-else class="hint">{{ result?.why_no_command }}</span>
        <Tool :icon="isCopied ? 'check' : 'content_copy'" label="Copy the command"
          :disabled="!isCurrent || !result.command" @click="copy" />
      </div>
      <footer>
        <span v-if="isSaved" class="hint fine" role="status">{{ result?.name }} is in your downloads.</span>
        <span v-else-if="store.edits.unsaved.length"
          class="hint">The download has your unsaved edits. Save before you run the command.</span>
        <button @click="$emit('close')">Close</button>
        <button class="primary" aria-label="Download" :disabled="!isCurrent" @click="download"
          :title="isCurrent ? result.files.join('\\n') : ''">
          <Icon name="file_download" />
          <span>{{ isCurrent ? result.name + " · " + size(result.bytes) : "Download" }}</span>
        </button>
      </footer>
    </Dialog>`,
};
