// Shows the session's notices, which fade, and its questions, which need an answer.
import { watch } from "vue";
import { send, store } from "../connection.js";
import { widgets } from "../widgets.js";

const NOTICE_MS = { brief: 3000, long: 12000 };

export default {
  components: widgets,
  setup() {
    let timer;
    watch(
      () => store.notice,
      (notice) => {
        clearTimeout(timer);
        const length = notice?.tone === "error" || notice?.hint ? "long" : "brief";
        if (notice) timer = setTimeout(() => (store.notice = null), NOTICE_MS[length]);
      },
    );
    function answer({ action, args }) {
      store.question = null;
      send(action, args);
    }
    return { store, answer };
  },
  template: `
    <div v-if="store.notice" class="notice" :class="store.notice.tone" role="alert"
      @click="store.notice = null">
      <Icon :name="store.notice.tone === 'error' ? 'error' : 'check_circle'" />
      <div><p>{{ store.notice.text }}</p><p class="hint">{{ store.notice.hint }}</p></div>
    </div>
    <Dialog v-if="store.question" :key="store.question.title" :title="store.question.title"
      @close="store.question = null">
      <p>{{ store.question.text }}</p>
      <ul v-if="store.question.items.length" class="scroll"><li
        v-for="item in store.question.items">{{ item }}</li></ul>
      <footer>
        <button @click="store.question = null">{{ store.question.answers.length ? "Cancel" : "Close" }}</button>
        <button v-for="choice in store.question.answers" :class="choice.loses_work ? 'error' : 'primary'"
          @click="answer(choice)">{{ choice.label }}</button>
      </footer>
    </Dialog>`,
};
