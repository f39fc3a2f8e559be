// The Parts tab, which lists the batches, and says why each thing is shown or hidden.
import { computed, ref } from "vue";
import { store } from "../connection.js";
import { widgets } from "../widgets.js";
import { fileName } from "../wording.js";

const ICONS = {
  object: "widgets",
  part: "extension",
  model: "extension",
  animation: "play_circle",
  drawable: "change_history",
  layer: "layers",
  root: "tune",
  particles: "auto_awesome",
  cut: "content_cut",
};

export default {
  components: widgets,
  setup() {
    const onlyHidden = ref(false);
    const rows = computed(() =>
      store.parts.rows.filter(({ state }) => state === "hidden" || !onlyHidden.value),
    );
    return { store, onlyHidden, rows, fileName, count: (number) => number.toLocaleString("en"), ICONS };
  },
  template: `
    <Group title="Batches">
      <table>
        <thead><tr><th>Textures and effect</th><th>Bones</th><th>Triangles</th></tr></thead>
        <tbody>
          <tr v-for="batch in store.parts.batches">
            <td :title="batch.textures.join('\\n')">
              {{ batch.textures.map(fileName).join(", ") || "no texture" }}
              <small v-if="batch.effect" class="tag" :title="batch.effect">{{ fileName(batch.effect) }}</small>
            </td>
            <td>{{ batch.bones }}</td><td>{{ count(batch.triangles) }}</td>
          </tr>
        </tbody>
        <tfoot><tr><td>In all</td><td></td><td>{{ count(store.parts.triangles) }}</td></tr></tfoot>
      </table>
    </Group>
    <Group title="Shown and hidden">
      <template #tools>
        <Tool icon="visibility_off" label="Only what is hidden" :aria-pressed="onlyHidden"
          @click="onlyHidden = !onlyHidden" />
      </template>
      <div v-for="row in rows" class="reason" :class="['is-' + row.state, 'is-' + row.kind]"
        :style="{ '--depth': onlyHidden ? 0 : row.depth }">
        <p class="what" :title="[row.detail, row.place].join('\\n').trim()">
          <Icon :name="row.state === 'hidden' ? 'visibility_off' : ICONS[row.kind]" />
          <span>{{ row.name }}</span><small v-if="row.state !== 'hidden'">{{ row.detail }}</small>
        </p>
        <p v-if="row.state === 'hidden'" class="why">
          {{ row.detail }} <span class="place">{{ row.place }}</span>
        </p>
        <Excerpt v-if="row.excerpt" class="wrapped" :excerpt="row.excerpt" />
      </div>
      <p v-if="!rows.length" class="hint">Nothing is hidden.</p>
    </Group>`,
};
