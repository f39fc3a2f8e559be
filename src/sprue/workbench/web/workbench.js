// The page. NiceGUI serves this one module from an address of its own, hence the absolute paths.
import { nextTick, onMounted } from "vue";
import { keepAddress } from "/web/address.js";
import { connect, store } from "/web/connection.js";
import Browser from "/web/panels/browser.js";
import Inspector from "/web/panels/inspector.js";
import Messages from "/web/panels/messages.js";
import Problems from "/web/panels/problems.js";
import TopBar from "/web/panels/topbar.js";
import Transport from "/web/panels/transport.js";
import Viewport from "/web/viewport/viewport.js";

let submitted = null;

/** Drops a double click's second click, which would repeat an edit, or answer a dialog that nobody has read. */
function ignoreSecondClick(event) {
  if (event.detail > 1 && event.target.closest("button:not(.repeats)")) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/** Drops a form's second submission, as by Enter pressed twice, until the session has answered the first. */
function ignoreSecondSubmit(event) {
  if (submitted === event.target && store.busy) {
    event.preventDefault();
    event.stopPropagation();
  }
  submitted = event.target;
}

export default {
  components: { Browser, Inspector, Messages, Problems, TopBar, Transport, Viewport },
  setup() {
    onMounted(connect);
    // Nothing uses NiceGUI's own socket. On rejoining after a sleep it would reload the page and lose edits.
    onMounted(() => nextTick(() => window.socket?.io.reconnection(false)));
    keepAddress();
    addEventListener("beforeunload", (event) => store.edits?.not_kept && event.preventDefault());
    addEventListener("click", ignoreSecondClick, true);
    addEventListener("submit", ignoreSecondSubmit, true);
    return { store };
  },
  template: `
    <div class="workbench" :class="{ browsing: store.isBrowsing }" :aria-busy="store.busy">
      <TopBar />
      <Browser />
      <main><Viewport><Messages /></Viewport><Transport /><Problems /></main>
      <Inspector />
    </div>`,
};
