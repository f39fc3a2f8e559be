// What is drawn, in which batches, and why anything is not.
import { store } from "../connection.js";
import { widgets } from "../widgets.js";

export default {
  components: widgets,
  setup: () => ({ store, count: (number) => number.toLocaleString("en") }),
  template: `
    <Group title="Batches">
      <table>
        <thead><tr><th>Textures and effect</th><th>Bones</th><th>Triangles</th></tr></thead>
        <tbody>
          <tr v-for="batch in store.parts.batches">
            <td>{{ batch.textures.join(", ") || "no texture" }} <small v-if="batch.effect" class="tag">{{ batch.effect }}</small></td>
            <td>{{ batch.bones }}</td><td>{{ count(batch.triangles) }}</td>
          </tr>
        </tbody>
        <tfoot><tr><td>In all</td><td></td><td>{{ count(store.parts.triangles) }}</td></tr></tfoot>
      </table>
    </Group>
    <Group title="Shown and hidden">
      <div v-for="row in store.parts.rows" class="reason" :class="{ off: !row.is_shown, part: row.is_part }" :style="{ '--depth': row.depth }">
        <p class="what">
          <Icon :name="!row.is_shown ? 'visibility_off' : row.is_part ? 'extension' : 'visibility'" />
          <span>{{ row.name }}</span><small>{{ row.note }}</small>
        </p>
        <p v-if="row.why" class="why">{{ row.why }} <span class="place">{{ row.place }}</span></p>
        <Excerpt v-if="row.excerpt" :excerpt="row.excerpt" />
      </div>
    </Group>`,
};
