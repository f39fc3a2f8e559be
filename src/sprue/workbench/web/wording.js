// How the panels word numbers and paths, and match what is typed into a search box.

export const count = (number) => number.toLocaleString("en");

/** Returns a number with its noun, as in "1 clip" and "2,000 clips". */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const fileName = (path) => path.split("/").at(-1);

/** Returns a test of whether a text holds every word of a search, in any order and letter case. */
export function matcher(search) {
  const words = search.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}
