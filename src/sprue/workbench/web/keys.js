// Keyboard shortcuts. Those without Ctrl are ignored while the user types.

const UNDOING = ["ctrl+z", "ctrl+shift+z", "ctrl+y"];
const TEXT_INPUT = "input:not([type=range], [type=color], [type=checkbox])";
/** Inputs whose text the session does not have. Ctrl+Z in the search box must not take back a save. */
const WITH_OWN_UNDO = `${TEXT_INPUT}:not(.as-in-session)`;

/** Space presses a button only if Tab led to it. After a click, it still plays and pauses. */
let isTabbing = false;
addEventListener("keydown", ({ key }) => (isTabbing ||= key === "Tab"));
addEventListener("pointerdown", () => (isTabbing = false), true);

/** Binds keys such as "f", " " or "ctrl+shift+z" (Cmd counts as Ctrl). Returns a function that unbinds. */
export function onKeys(actions) {
  function listener(event) {
    const control = event.ctrlKey || event.metaKey;
    const held = control ? (event.shiftKey ? "ctrl+shift+" : "ctrl+") : "";
    const name = held + event.key?.toLowerCase();
    const isTyping = event.target.matches(`select, ${TEXT_INPUT}`);
    const isPressing = name === " " && isTabbing && event.target.matches("button, summary, input");
    if (!(name in actions) || event.altKey || isPressing || document.querySelector("dialog[open]")) return;
    if (isTyping && !control && name !== "escape") return;
    if (UNDOING.includes(name) && event.target.matches(WITH_OWN_UNDO)) return;
    event.preventDefault();
    if (isTyping) event.target.blur(); // so that what was typed counts before a save
    actions[name]();
  }
  addEventListener("keydown", listener);
  return () => removeEventListener("keydown", listener);
}
