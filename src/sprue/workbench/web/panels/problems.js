// The problems panel, which lists each fault with its source line. An error or a new fault opens it.
import { computed, ref, watch } from "vue";
import { send, store } from "../connection.js";
import { widgets } from "../widgets.js";
import { counted } from "../wording.js";

export default {
  components: widgets,
  setup() {
    const isOpen = ref(false);
    const list = ref();
    watch(
      () => store.problems?.errors + store.problems?.new > 0,
      (isUrgent) => (isOpen.value = isUrgent),
    );
    watch(
      () => store.problems?.arrivals ?? 0,
      () => {
        isOpen.value = true;
        list.value?.scrollTo(0, 0);
      },
    );
    const rows = computed(() => Map.groupBy(store.problems.items, (item) => item.group));
    async function checkTree() {
      await send("jobs.check");
      isOpen.value = true;
    }
    return { store, send, isOpen, list, rows, counted, checkTree };
  },
  template: `
    <section class="problems" aria-label="Problems">
      <header v-if="store.problems">
        <button class="summary" :aria-expanded="isOpen" @click="isOpen = !isOpen">
          <Icon :name="isOpen ? 'expand_more' : 'expand_less'" />
          <span v-if="store.problems.errors" class="error">
            <Icon name="error" />{{ counted(store.problems.errors, "error") }}
          </span>
          <span v-if="store.problems.warnings" class="warning">
            <Icon name="warning" />{{ counted(store.problems.warnings, "warning") }}
          </span>
          <span v-if="store.problems.new" class="tag new">{{ store.problems.new }} new</span>
          <span v-if="!store.problems.groups.length" class="fine"><Icon name="check_circle" />No problems</span>
          <small v-if="store.problems.scope">in {{ store.problems.scope }}</small>
        </button>
        <button class="quiet" :disabled="store.jobs.includes('check')" @click="checkTree">
          {{ store.jobs.includes("check") ? "Checking…" : "Check the whole tree" }}
        </button>
      </header>
      <div v-if="isOpen && store.problems.groups.length" ref="list" class="scroll">
        <template v-for="{ key, title, severity, count } in store.problems.groups" :key="key">
          <button v-if="title" class="entry heading" :class="{ new: key === 'new' }" :title="title"
            :aria-expanded="rows.has(key)" @click="send('problems.fold', { group: key, is_open: !rows.has(key) })">
            <Icon :name="rows.has(key) ? 'expand_more' : 'chevron_right'" />
            <b class="tag" :class="severity">{{ count }}</b><span>{{ title }}</span>
          </button>
          <ul v-if="rows.has(key)">
            <li v-for="problem in rows.get(key)">
              <Icon :name="problem.severity" :class="problem.severity" />
              <div>
                <p>{{ problem.message }} <small class="tag" v-if="problem.code">{{ problem.code }}</small></p>
                <p class="place">{{ problem.place }}</p>
                <Excerpt v-if="problem.excerpt" :excerpt="problem.excerpt" />
                <p v-if="problem.hint" class="advice">{{ problem.hint }}</p>
              </div>
            </li>
            <li v-if="rows.get(key).length < count">
              <button class="repeats" @click="send('problems.more', { group: key })">
                Show more of the other {{ count - rows.get(key).length }}
              </button>
            </li>
          </ul>
        </template>
      </div>
    </section>`,
};
