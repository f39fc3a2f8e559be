// The Attributes group of the Object builder. What parts have a share in unfolds, to show the shares.
import { reactive } from "vue";
import { send } from "../connection.js";
import { builderWidgets, isLong } from "./shared.js";

const DIGITS = 6;

function rounded(text, type) {
  if (type === "string" || type === "Blob") return text;
  return text.replace(/-?\d+\.\d+/g, (number) => Number(Number(number).toPrecision(DIGITS)));
}

const isCombined = ({ shares, flag }) => shares.length > 0 || flag !== "Override";
const hasChoice = ({ shares, flag }) => shares.length > 1 || flag !== null;

export default {
  components: builderWidgets,
  props: ["it"],
  setup() {
    const unfolded = reactive(new Set());
    const toggle = (path) => unfolded.delete(path) || unfolded.add(path);
    const set = (path, text) => send("object.set_attribute", { path, text });
    const tip = ({ total, shares }) => [total, ...shares.map((share) => share.join(": "))].join("\n");
    return { send, unfolded, toggle, set, tip, rounded, isCombined, hasChoice, isLong };
  },
  template: `
    <Group title="Attributes" :disabled="it.read_only">
      <template v-for="row in it.attributes" :key="row.path">
        <div v-if="isCombined(row)" class="row attribute combined"
          :class="{ long: rounded(row.total, row.type).length > 7 }">
          <span class="name">{{ row.path }}<small>{{ row.type }}</small></span>
          <Choice v-if="hasChoice(row)" :label="'Flag of ' + row.path" :class="{ error: row.needs_flag }"
            :none="row.flag ? '' : 'needed'" :value="row.flag" :options="row.flags"
            :commit="(flag) => send('object.set_flag', { path: row.path, flag })" />
          <small v-else class="source">from {{ row.shares[0]?.[0] }}</small>
          <output :aria-label="'Total ' + row.path"
            :title="tip(row)">{{ rounded(row.total, row.type) }}</output>
          <Tool class="repeats" :icon="unfolded.has(row.path) ? 'expand_less' : 'expand_more'"
            :label="'Shares of ' + row.path" :aria-expanded="unfolded.has(row.path)"
            @click="toggle(row.path)" />
          <dl v-if="unfolded.has(row.path)" class="shares">
            <template v-for="[part, text] in row.shares">
              <dt>{{ part }}</dt><dd>{{ rounded(text, row.type) }}</dd>
            </template>
            <dt>own value{{ row.live_own === row.own ? "" : ", now " + rounded(row.live_own, row.type) }}</dt>
            <dd>
              <Field :label="row.path" :value="row.own ?? ''" placeholder="none"
                :commit="(text) => set(row.path, text || null)" />
            </dd>
            <dd v-if="!row.shares.length" class="whole">
              <button class="quiet" @click="set(row.path, null)">Remove {{ row.path }}</button>
            </dd>
          </dl>
        </div>
        <div v-else class="row attribute" :class="{ long: isLong(row.own) }">
          <span class="name">{{ row.path }}<small>{{ row.type }}</small></span>
          <Field :label="row.path" :value="row.own ?? ''" :title="row.own"
            :commit="(text) => set(row.path, text)" />
          <Tool icon="close" :label="'Remove ' + row.path" @click="set(row.path, null)" />
          <small v-show="row.total !== row.own" class="now">
            now <output :aria-label="'Total ' + row.path">{{ rounded(row.total, row.type) }}</output>
          </small>
        </div>
      </template>
      <div v-for="{ path, model, type } in it.lacking" class="row sentence">
        <p>{{ model }} watches <b>{{ path }}</b>, which this Object lacks.</p>
        <button :aria-label="'Add ' + path"
          @click="send('object.add_attribute', { path, type_name: type, text: '' })">Add it</button>
      </div>
      <NewAttribute action="object.add_attribute" />
    </Group>`,
};
