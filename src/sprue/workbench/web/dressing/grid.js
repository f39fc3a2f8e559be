// A scrolling grid of equal cells that holds only the rows in view, however long its list is.
import { computed, onMounted, onUnmounted, ref, watch } from "vue";

const LEAST_CELL = 68;
const CAPTION = 26;
const SPARE_ROWS = 1;

export default {
  /** `items` are strings. A change of `topic` scrolls back to the top. */
  props: ["items", "topic"],
  setup(props) {
    const [element, top, size] = [ref(), ref(0), ref({ width: 0, height: 0 })];
    const observer = new ResizeObserver(([{ contentRect }]) => (size.value = contentRect));
    onMounted(() => observer.observe(element.value));
    onUnmounted(() => observer.disconnect());
    watch(
      () => props.topic,
      () => (element.value.scrollTop = top.value = 0),
    );
    const layout = computed(() => {
      const { width, height } = size.value;
      const columns = Math.max(1, Math.floor(width / LEAST_CELL));
      const row = Math.floor(width / columns) + CAPTION;
      const first = Math.max(0, Math.floor(top.value / row) - SPARE_ROWS);
      const end = Math.ceil((top.value + height) / row) + SPARE_ROWS;
      return {
        shown: width ? props.items.slice(first * columns, end * columns) : [],
        style: {
          height: `${Math.ceil(props.items.length / columns) * row}px`,
          paddingTop: `${first * row}px`,
          gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))`,
          gridAutoRows: `${row}px`,
        },
      };
    });
    return { element, top, layout };
  },
  template: `
    <div ref="element" class="windowed scroll" @scroll.passive="top = $event.target.scrollTop">
      <div :style="layout.style">
        <template v-for="item in layout.shown" :key="item"><slot :item="item" /></template>
      </div>
    </div>`,
};
