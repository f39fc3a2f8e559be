// A button that opens a short list of commands.
import { ref } from "vue";
import { widgets } from "../widgets.js";

export default {
  components: widgets,
  /** `commands` returns `{ icon, label, run }` for each entry, and null for a line between two groups. */
  props: ["label", "commands"],
  setup() {
    const [list, isOpen] = [ref(), ref(false)];
    function open({ currentTarget }) {
      isOpen.value = true;
      const { right, top, bottom } = currentTarget.getBoundingClientRect();
      const isLow = bottom > innerHeight * 0.65;
      const [above, below] = isLow ? ["auto", `${innerHeight - top}px`] : [`${bottom}px`, "auto"];
      list.value.style.inset = `${above} ${innerWidth - right}px ${below} auto`;
      list.value.showPopover();
    }
    function choose({ run }) {
      list.value.hidePopover();
      run();
    }
    return { list, isOpen, open, choose };
  },
  template: `
    <Tool icon="more_vert" :label="label" aria-haspopup="true" @click="open" />
    <div ref="list" class="commands" popover @toggle="isOpen = $event.newState === 'open'">
      <template v-for="command in isOpen ? commands() : []">
        <button v-if="command" class="entry" @click="choose(command)">
          <Icon :name="command.icon" /><span>{{ command.label }}</span>
        </button>
        <hr v-else>
      </template>
    </div>`,
};
