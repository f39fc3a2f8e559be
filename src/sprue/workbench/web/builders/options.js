// The options of the builders' pickers.
import { store } from "../connection.js";
import { fileName } from "../wording.js";

export const namesOf = (section) => store.browser[section].map(({ name }) => name);

/** Returns the mesh files and then the descriptions, by folder. `chosen` is listed even if it is missing. */
export function meshOptions(chosen = null) {
  const paths = new Set([...namesOf("meshes"), ...namesOf("descriptions"), ...(chosen ? [chosen] : [])]);
  return [...paths].map((path) => ({
    value: path,
    label: fileName(path),
    group: path.slice(0, -fileName(path).length) || "/",
  }));
}
