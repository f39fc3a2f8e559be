// Shows how a dialog's job stands, from the panel of a `LatestJob`.
import { store } from "./connection.js";
import { Icon } from "./widgets.js";

/** A bar, which fills if the job says how much of it is done. */
export const JobProgress = {
  props: ["job", "doing", "unit"],
  template: `
    <div class="job-progress" role="status">
      <span>{{ doing }}<template v-if="job.progress?.[1] > 1">
        · {{ job.progress[0] }} of {{ job.progress[1] }} {{ unit }}</template></span>
      <progress v-if="job.progress?.[1] > 1" :value="job.progress[0]" :max="job.progress[1]" />
      <progress v-else />
    </div>`,
};

/** An error with its hint. Without one of its own, it shows a refusal, whose notice a dialog would hide. */
export const Failure = {
  components: { Icon },
  props: ["error"],
  setup: (props) => ({ shown: () => props.error ?? (store.notice?.tone === "error" ? store.notice : null) }),
  template: `
    <div v-if="shown()" class="failure" role="alert">
      <Icon name="error" />
      <div><p>{{ shown().text }}</p><p v-if="shown().hint" class="hint">{{ shown().hint }}</p><slot /></div>
    </div>`,
};
