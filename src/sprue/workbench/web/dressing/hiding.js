// Clicks in the viewport. One unfolds the layer of what it hits, or hides that drawable while hiding is on.
import { computed } from "vue";
import { send, store } from "../connection.js";
import { useViewportTool } from "../viewport/tools.js";
import { widgets } from "../widgets.js";

const MARK = "#f5a94b";

/** Returns the unfolded layer with its worn value, or nothing if the body's changes hold always. */
function scope() {
  const layer = store.dress.layers.find(({ index }) => index === store.dress.chosen);
  const worn = layer?.options.find(({ value }) => value && value === store.view.layers[layer.index]);
  return worn && { layer: layer.index, title: `${layer.name} = ${worn.label}` };
}

export default {
  components: widgets,
  props: ["isOn"],
  setup(props) {
    const hidden = computed(() =>
      store.dress.outfit.flatMap(({ name: owner, drawables }, part) =>
        drawables.map((each, drawable) => ({ ...each, owner, part, drawable })).filter((each) => each.hidden),
      ),
    );
    const when = computed(() => (scope() ? `while ${scope().title}` : "in every outfit"));
    useViewportTool({
      hint: () => props.isOn && `Click what to hide. The body's drawables are hidden ${when.value}.`,
      draw(pen, at) {
        const hit = props.isOn && at.hit;
        const drawable = hit && store.dress.outfit[hit.rig]?.drawables[hit.drawable];
        if (drawable) pen.label(hit.point, drawable.name, MARK);
      },
      click({ hit }) {
        if (!hit || !store.dress.outfit[hit.rig]) return;
        if (props.isOn)
          send("modifiers.hide", { part: hit.rig, drawable: hit.drawable, layer: scope()?.layer });
        else send("dress.choose", { layer: store.dress.outfit[hit.rig].layer });
      },
    });
    const show = ({ part, drawable }) => send("modifiers.show", { part, drawable });
    return { hidden, show };
  },
  template: `
    <section v-if="isOn" class="hidden-list" aria-label="Hidden drawables">
      <p v-if="!hidden.length" class="hint">Nothing is hidden in this outfit. Click a piece of the model.</p>
      <div v-for="each in hidden" class="setting drawable off">
        <Tool icon="visibility_off" :label="'Show ' + each.name" @click="show(each)" />
        <span :title="each.name + ' of ' + each.owner + ', ' + each.hidden">
          {{ each.name }} <small>{{ each.part ? "of " + each.owner : each.hidden }}</small>
        </span>
      </div>
    </section>`,
};
