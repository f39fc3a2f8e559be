// The page. NiceGUI serves this one module from an address of its own, hence the absolute paths.
import { nextTick, onMounted, watch } from "vue";
import { connect, store } from "/web/connection.js";
import Browser from "/web/panels/browser.js";
import Inspector from "/web/panels/inspector.js";
import Messages from "/web/panels/messages.js";
import Problems from "/web/panels/problems.js";
import TopBar from "/web/panels/topbar.js";
import Transport from "/web/panels/transport.js";
import Viewport from "/web/viewport/viewport.js";

const ADDRESS_MS = 250;

/** Keeps the view state in the address. Browsers refuse a change in every frame, so it is throttled. */
function keepAddress() {
  let timer;
  watch(
    () => store.view,
    () => {
      document.title = `${store.view.name || "Sprue"} · workbench`;
      timer ??= setTimeout(() => {
        timer = null;
        history.replaceState(null, "", `/?${store.view.query}`);
      }, ADDRESS_MS);
    },
  );
}

export default {
  components: { Browser, Inspector, Messages, Problems, TopBar, Transport, Viewport },
  setup() {
    onMounted(connect);
    // Nothing uses NiceGUI's own socket. On rejoining after a sleep it would reload the page and lose edits.
    onMounted(() => nextTick(() => window.socket?.io.reconnection(false)));
    keepAddress();
    addEventListener("beforeunload", (event) => store.edits?.unsaved.length && event.preventDefault());
    return { store };
  },
  template: `
    <div class="workbench" :aria-busy="store.busy">
      <TopBar />
      <Browser />
      <main><Viewport /><Transport /><Problems /></main>
      <Inspector />
      <Messages />
    </div>`,
};
