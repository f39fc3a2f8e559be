// Offers to sort the kit while the tree has no description. Once dismissed, it stays as a small button.
import { computed, ref } from "vue";
import { store } from "../connection.js";
import { Icon } from "../widgets.js";
import { counted } from "../wording.js";
import { NewDescription } from "./descriptions.js";
import Review, { isReviewing } from "./review.js";

export default {
  components: { Icon, NewDescription, Review },
  setup() {
    const [isDismissed, isCreating] = [ref(false), ref(false)];
    const isNeeded = computed(() => store.browser?.descriptions.length === 0);
    const hasLua = () => store.browser.models.length + store.browser.objects.length > 0;
    const isSmall = computed(() => isDismissed.value || hasLua());
    const meshes = computed(() => store.browser.meshes.length);
    const isForEngine = computed(() => store.browser.dialect === "fonline");
    return { isForEngine, isReviewing, isDismissed, isCreating, isNeeded, isSmall, meshes, counted };
  },
  template: `
    <button v-if="isNeeded && isSmall" class="offer-again" @click="isReviewing = true">
      <Icon name="auto_fix_high" />Sort the kit
    </button>
    <section v-else-if="isNeeded" class="offer" aria-label="Start here">
      <template v-if="isForEngine">
        <h2>Make the first description</h2>
        <p>Under the fonline dialect it starts from one FBX or OBJ file, and this folder has {{ meshes }}.
          To have a whole kit sorted, in any format, use the standard dialect, and <code>sprue migrate</code>
          afterwards.</p>
      </template>
      <template v-else-if="meshes">
        <h2>Turn this folder into characters</h2>
        <p>It has {{ counted(meshes, "mesh file") }}, and no description yet. Sprue can sort them into bodies,
          clothes, props and clips. You check its guesses first.</p>
      </template>
      <template v-else>
        <h2>This folder has no meshes yet</h2>
        <p>Unpack a kit into it: GLB, glTF, VRM, FBX, .x or OBJ files, in any folders.
          They show up here at once.</p>
      </template>
      <footer>
        <template v-if="meshes">
          <button v-if="!isForEngine" class="primary" @click="isReviewing = true">
            <Icon name="auto_fix_high" />Sort the kit
          </button>
          <button :class="{ primary: isForEngine }" @click="isCreating = true">Start from one body</button>
        </template>
        <button class="quiet" @click="isDismissed = true">Not now</button>
      </footer>
    </section>
    <Review v-if="isReviewing" @close="isReviewing = false"
      @by-hand="isReviewing = false; isCreating = true" />
    <NewDescription v-if="isCreating" @close="isCreating = false" />`,
};
