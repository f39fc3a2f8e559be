// Keeps the view state in the page's address, and each subject that was opened in the browser's history.
import { watch } from "vue";
import { send, store } from "./connection.js";
import { finishTyping } from "./widgets.js";

/** Browsers refuse a change of the address in every frame. */
const ADDRESS_MS = 250;

export function keepAddress() {
  let timer;
  /** How many steps back or forward the session has yet to answer. They must add nothing to the history. */
  let travels = 0;
  const write = (view) => history.replaceState(null, "", `/?${view.query}`);
  function writeSoon() {
    timer ??= setTimeout(() => {
      timer = null;
      if (!travels) write(store.view); // or the view that is being left would replace the entry ahead
    }, ADDRESS_MS);
  }
  watch(
    () => store.view,
    (view, before) => {
      document.title = `${view.name || "Sprue"} · workbench`;
      if (before?.kind && !travels && (view.kind !== before.kind || view.name !== before.name)) {
        write(before);
        history.pushState(null, "", `/?${view.query}`);
      }
      writeSoon();
    },
    { flush: "sync" },
  );
  addEventListener("popstate", async () => {
    const query = location.search.slice(1);
    travels++;
    finishTyping(); // it is sent first, so that it goes to what it was typed for
    await send("view.restore", { query });
    travels--;
    writeSoon();
  });
}
