import { send, store } from "../connection.js";
export default {
  setup: () => ({ send, store }),
  template: `<button @click="send('jobs.export', { kind: 'glb', ...store.angles })">Export</button>`,
};
