// What an export has made: its figures, its preview and its losses.
import { send, store } from "../connection.js";
import { widgets } from "../widgets.js";
import { count, counted } from "../wording.js";
import { labelled } from "./form.js";
import Reel from "./reel.js";

export function size(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

const FIGURES = {
  triangles: ["Triangles", count],
  draws: ["Draw calls", count],
  materials: ["Materials", count],
  bones: ["Bones", count],
  clips: ["Clips", count],
  texture_bytes: ["Texture memory", size],
  bytes: ["File size", size],
};

/** Returns how far a figure is from that of the plain export, as "−70%", or "" if that is nothing. */
function change(value, plain) {
  const percent = plain ? Math.round((100 * (value - plain)) / plain) : 0;
  return percent ? `${percent < 0 ? "−" : "+"}${Math.abs(percent)}%` : "";
}

export const MeshResult = {
  props: ["result"],
  setup: () => ({ FIGURES, change, count }),
  template: `
    <div class="scroll figures">
      <table aria-label="Figures" :style="{ '--columns': result.levels.length + Boolean(result.plain) }">
        <thead>
          <tr>
            <td></td>
            <th v-if="result.plain" class="plain">
              <img v-if="result.plain.picture" :src="result.plain.picture" alt="">Plain export
            </th>
            <th v-for="({ name, picture }, level) in result.levels" :title="name">
              <img v-if="picture" :src="picture" alt="">
              {{ result.levels.length > 1 ? "Detail " + level : "This export" }}
            </th>
          </tr>
        </thead>
        <tr v-for="([label, spell], key) in FIGURES">
          <th>{{ label }}</th>
          <td v-if="result.plain" class="plain">{{ spell(result.plain[key]) }}</td>
          <td v-for="level in result.levels" :title="count(level[key])">
            <small :class="level[key] < result.plain?.[key] ? 'fine' : 'warning'"
              >{{ change(level[key], result.plain?.[key]) }}</small>
            {{ spell(level[key]) }}
          </td>
        </tr>
      </table>
    </div>`,
};

export const SpriteResult = {
  components: { Reel },
  props: ["result"],
  setup: () => ({ store, send, counted, size }),
  template: `
    <Reel v-if="store.export.reel" :reel="store.export.reel" />
    <p class="total">
      {{ counted(result.plan.frames, "frame") }} of {{ result.plan.frame_size.join(" × ") }} px:
      {{ counted(result.plan.animations, "animation") }} in {{ counted(result.plan.directions, "direction") }}
    </p>
    <div class="scroll sheets" role="group" aria-label="Sheets">
      <button v-for="{ sheet, animation, frames, pages, bytes } in result.sheets" class="entry" :title="sheet"
        :aria-current="sheet === store.export.reel?.sheet" @click="send('export.watch', { sheet })">
        <span>{{ animation }}</span>
        <small>{{ counted(frames, "frame") }} · {{ pages.length > 1 ? pages.length + " pages of" : "" }}
          {{ pages[0].w }} × {{ pages[0].h }} px · {{ size(bytes) }}</small>
      </button>
    </div>`,
};

export const LoopResult = {
  props: ["result"],
  template: `
    <div class="reel"><div class="stage"><img class="loop" :src="result.picture" alt="Preview"></div></div>
    <p class="total">{{ result.summary }}</p>`,
};

/** A row for each kind of warning. It opens to show each warning of that kind, with its place. */
export const Losses = {
  components: widgets,
  props: ["rows"],
  setup: () => ({ labelled }),
  template: `
    <div class="scroll losses" role="group" aria-label="Losses">
      <p v-if="!rows.length" class="note"><Icon name="check_circle" class="fine" />No warnings.</p>
      <details v-for="row in rows" :key="row[0].message">
        <summary :title="row[0].code">
          <Icon name="warning" class="warning" /><span>{{ labelled(row[0].message) }}</span>
          <small v-if="row.length > 1" class="tag">and {{ row.length - 1 }} alike</small>
        </summary>
        <p v-for="{ message, place } in row">
          {{ labelled(message) }} <span class="place">{{ place }}</span>
        </p>
        <p v-if="row[0].hint" class="advice">{{ labelled(row[0].hint) }}</p>
      </details>
    </div>`,
};
