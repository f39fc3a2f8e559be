// The dialog in which the user checks and corrects how a kit is sorted, and then accepts the result.
import { computed, onUnmounted, ref, watch } from "vue";
import { send, store } from "../connection.js";
import { Failure, JobProgress } from "../job.js";
import { widgets } from "../widgets.js";
import { counted } from "../wording.js";
import Files from "./files.js";

/** Whether the dialog is open. The offer mounts it, and the dialog for a new description can open it too. */
export const isReviewing = ref(false);

export default {
  components: { ...widgets, Failure, JobProgress, Files },
  emits: ["close", "by-hand"],
  setup(_, { emit }) {
    const [chosen, namesLayers, isAccepting] = [ref(null), ref(false), ref(false)];
    store.notice = null;
    send("kit.sort", { earlier: JSON.parse(sessionStorage.corrections ?? "{}") });
    watch(
      () => store.kit.corrections,
      (corrections) => (sessionStorage.corrections = JSON.stringify(corrections)),
    );
    watch(
      () => store.kit_job.state,
      (state) => state === "stale" && send("kit.sort"),
    );
    watch(
      () => store.connected,
      () => emit("close"),
    );
    onUnmounted(() => send("kit.close"));
    const review = computed(() => store.kit.review);
    const isWorking = computed(() => isAccepting.value || !["done", "failed"].includes(store.kit_job.state));
    const doing = () =>
      isAccepting.value
        ? "Dressing the first character"
        : store.kit_job.progress?.[1]
          ? "Reading"
          : "Sorting";
    const text = computed(() => review.value.texts.find(({ path }) => path === chosen.value));
    const fresh = computed(() => review.value?.texts.filter(({ is_kept }) => !is_kept) ?? []);
    const characters = computed(() => fresh.value.filter(({ summary }) => summary).length);
    const canAccept = computed(() => !isWorking.value && (fresh.value.length > 0 || namesLayers.value));
    async function accept() {
      isAccepting.value = true;
      if (await send("kit.accept", { name_layers: namesLayers.value })) emit("close");
      isAccepting.value = false;
    }
    const state = { store, chosen, namesLayers, review, isWorking, text, characters, canAccept };
    return { ...state, doing, accept, counted };
  },
  template: `
    <Dialog class="wide review" title="Sort the kit" @close="$emit('close')">
      <div class="columns" :class="{ empty: !review }">
        <Files v-if="review" />
        <section class="plan" aria-label="Result">
          <Failure :error="store.kit_job.error ?? review?.no_body">
            <p v-if="review?.no_body && review.files.length">
              If one of these files is a body, make that its role.
            </p>
            <button v-if="store.kit_job.error" @click="$emit('by-hand')">Start from one body</button>
          </Failure>
          <div v-if="review?.texts.length" class="drafts" :class="{ outdated: isWorking }">
            <div class="scroll choices" role="group" aria-label="Files to write">
              <button class="entry" :aria-current="!text" @click="chosen = null">
                <Icon name="lightbulb" /><span>What was guessed</span>
                <small>{{ review.guesses.length }}</small>
              </button>
              <button v-for="{ path, summary, is_kept } in review.texts" class="entry" :title="path"
                :aria-current="path === text?.path" @click="chosen = path">
                <Icon :name="summary ? 'accessibility' : 'settings'" /><span>{{ path }}</span>
                <small>{{ is_kept ? "is there already, and is kept" : summary }}</small>
              </button>
            </div>
            <template v-if="text">
              <p v-if="text.is_kept" class="note warning">Your file stays as it is. A new one would say:</p>
              <pre class="scroll" :aria-label="'Text of ' + text.path"><span
                v-for="line in text.text.split('\\n')"
                :class="{ remark: line.startsWith('#') }">{{ line }}</span></pre>
            </template>
            <ul v-else class="scroll guesses" aria-label="Guesses">
              <li v-for="guess in review.guesses">{{ guess }}</li>
              <li v-if="!review.guesses.length">The files settled everything.</li>
            </ul>
          </div>
          <JobProgress v-if="isWorking" :job="store.kit_job" :doing="doing()" unit="files" />
        </section>
      </div>
      <footer>
        <label v-if="review?.unnamed_layers.length" class="switch-row">
          <input v-model="namesLayers" type="checkbox"><span>Add the layers' names to my sprue.toml</span>
        </label>
        <span v-else class="hint">Nothing is written until you save. Your meshes are never changed.</span>
        <button @click="$emit('close')">Cancel</button>
        <button class="primary" :disabled="!canAccept" @click="accept">
          Create {{ characters ? counted(characters, "character") : "" }}
        </button>
      </footer>
    </Dialog>`,
};
