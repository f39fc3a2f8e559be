// The problems panel, which lists each fault with its source line. It opens by itself when there is an error.
import { ref, watch } from "vue";
import { send, store } from "../connection.js";
import { widgets } from "../widgets.js";

export default {
  components: widgets,
  setup() {
    const isOpen = ref(false);
    const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
    watch(
      () => store.problems?.errors > 0,
      (hasErrors) => (isOpen.value = hasErrors),
    );
    async function checkTree() {
      await send("jobs.check");
      isOpen.value = true;
    }
    return { store, isOpen, count, checkTree };
  },
  template: `
    <section class="problems" aria-label="Problems">
      <header v-if="store.problems">
        <button class="summary" :aria-expanded="isOpen" @click="isOpen = !isOpen">
          <Icon :name="isOpen ? 'expand_more' : 'expand_less'" />
          <span v-if="store.problems.errors" class="error">
            <Icon name="error" />{{ count(store.problems.errors, "error") }}
          </span>
          <span v-if="store.problems.warnings" class="warning">
            <Icon name="warning" />{{ count(store.problems.warnings, "warning") }}
          </span>
          <span v-if="!store.problems.items.length" class="fine"><Icon name="check_circle" />No problems</span>
          <small v-if="store.problems.scope">in {{ store.problems.scope }}</small>
        </button>
        <button class="quiet" :disabled="store.jobs.includes('check')" @click="checkTree">
          {{ store.jobs.includes("check") ? "Checking…" : "Check the whole tree" }}
        </button>
      </header>
      <ul v-if="isOpen && store.problems.items.length" class="scroll">
        <li v-for="problem in store.problems.items">
          <Icon :name="problem.severity" :class="problem.severity" />
          <div>
            <p>{{ problem.message }} <small class="tag" v-if="problem.code">{{ problem.code }}</small></p>
            <p class="place">{{ problem.place }}</p>
            <Excerpt v-if="problem.excerpt" :excerpt="problem.excerpt" />
            <p v-if="problem.hint" class="advice">{{ problem.hint }}</p>
          </div>
        </li>
        <li v-if="store.problems.left_out"
          class="hint">{{ store.problems.left_out }} more: sprue check lists them all.</li>
      </ul>
    </section>`,
};
