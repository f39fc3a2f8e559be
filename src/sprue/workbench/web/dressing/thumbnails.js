// Pictures of parts. The session is asked only for those in view, and for the last to come into view first.
import { computed, onMounted, onUnmounted, ref, shallowReactive, watch } from "vue";
import { listen, sendLatest, store } from "../connection.js";
import { Icon } from "../widgets.js";

/** How long the files must have been left alone, as after the drag of a tint, before they are looked at. */
const QUIET_MS = 250;

/** For each path: `{ url, version, fault, note }`. */
const known = shallowReactive(new Map());
/** The paths that have been answered since any file last changed. */
const fresh = new Set();
/** The elements in view, the latest first. */
let inView = [];
let asked = "[]";
let timer;

function ask() {
  const paths = new Set(inView.map(({ dataset }) => dataset.path).filter((path) => !fresh.has(path)));
  const wanted = [...paths].map((path) => [path, known.get(path)?.version ?? ""]);
  if (asked !== (asked = JSON.stringify(wanted))) sendLatest("thumbnails.want", { paths: wanted });
}

const observer = new IntersectionObserver((changes) => {
  const now = new Map(changes.map(({ target, isIntersecting }) => [target, isIntersecting]));
  const [come, stay] = [
    [...now.keys()].filter((each) => now.get(each)),
    inView.filter((each) => !now.has(each)),
  ];
  inView = [...come, ...stay].filter(({ isConnected }) => isConnected);
  ask();
});

watch(
  () => store.thumbnails,
  () => {
    fresh.clear();
    asked = null;
    clearTimeout(timer);
    timer = setTimeout(() => inView.length && ask(), QUIET_MS);
  },
  { flush: "sync" },
);

listen(({ thumbnails = [] }) => {
  for (const { path, png, ...rest } of thumbnails) {
    const old = known.get(path);
    fresh.add(path);
    if (old?.version === rest.version) continue;
    if (old?.url) URL.revokeObjectURL(old.url);
    known.set(path, { ...rest, url: png && URL.createObjectURL(new Blob([png], { type: "image/png" })) });
  }
});

/** Returns why a file has no picture, if that is known. */
export const troubleWith = (path) => known.get(path)?.fault || known.get(path)?.note;

/** A square picture of a mesh file or a description, as wide as its box. */
export const Thumbnail = {
  components: { Icon },
  props: ["path"],
  setup(props) {
    const element = ref();
    let observed;
    function forget() {
      observer.unobserve(observed);
      inView = inView.filter((each) => each !== observed);
    }
    onMounted(() => observer.observe((observed = element.value)));
    onUnmounted(forget);
    watch(
      () => props.path,
      () => (forget(), observer.observe(observed)),
      { flush: "post" },
    );
    return { element, made: computed(() => known.get(props.path)) };
  },
  template: `
    <span ref="element" class="thumbnail" :class="{ waiting: !made }" :data-path="path"
      :title="made?.fault || made?.note || null">
      <img v-if="made?.url" :src="made.url" alt="" draggable="false">
      <Icon v-else-if="made" :name="made.fault ? 'broken_image' : 'movie'" :class="{ error: made.fault }" />
    </span>`,
};
