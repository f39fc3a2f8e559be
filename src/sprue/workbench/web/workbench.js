// The page. NiceGUI serves this one module from an address of its own, hence the absolute paths.
import { onMounted, watch } from "vue";
import { connect, store } from "/web/connection.js";
import { onKeys } from "/web/keys.js";
import Inspector from "/web/panels/inspector.js";
import Messages from "/web/panels/messages.js";
import Problems from "/web/panels/problems.js";
import Shelf from "/web/panels/shelf.js";
import TopBar from "/web/panels/topbar.js";
import Transport from "/web/panels/transport.js";
import Viewport from "/web/viewport/viewport.js";

export default {
  components: { Inspector, Messages, Problems, Shelf, TopBar, Transport, Viewport },
  setup() {
    onMounted(connect);
    onKeys({ escape: () => (store.onBone = null) });
    watch(
      () => store.view,
      ({ name, query }) => {
        document.title = `${name || "Sprue"} · workbench`;
        history.replaceState(null, "", `/?${query}`);
      },
    );
    addEventListener("beforeunload", (event) => store.edits?.unsaved.length && event.preventDefault());
    return { store };
  },
  template: `
    <div class="workbench" :aria-busy="store.busy">
      <TopBar />
      <Shelf />
      <main><Viewport /><Transport /><Problems /></main>
      <Inspector />
      <Messages />
    </div>`,
};
