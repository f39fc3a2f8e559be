// What the builders' pickers offer.
import { store } from "../connection.js";

export const namesOf = (section) => store.shelf[section].map(({ name }) => name);

export const fileName = (path) => path.split("/").at(-1);

/** Mesh files and then descriptions, each under its folder. The `chosen` one is there even if missing. */
export function meshOptions(chosen = null) {
  const paths = new Set([...namesOf("meshes"), ...namesOf("descriptions"), ...(chosen ? [chosen] : [])]);
  return [...paths].map((path) => ({
    value: path,
    label: fileName(path),
    group: path.slice(0, -fileName(path).length) || "/",
  }));
}
