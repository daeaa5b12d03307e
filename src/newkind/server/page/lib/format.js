// Numbers, times and names as people read them.

export const count = (number) => number.toLocaleString("en");
export const percent = (share, digits = 0) => `${(share * 100).toFixed(digits)}%`;
export const sentence = (text) =>
  text.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1));
export const shorten = (text, most = 600) =>
  text.length > most ? `${text.slice(0, most)}…` : text;

export function counted(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

export function day(time) {
  return new Date(time).toLocaleDateString("en", {
    month: "short",
    day: "numeric",
    timeZone: "UTC",
  });
}

export function moment(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** Whether a name has these words, however it joins them. */
export function matches(name, search) {
  const loose = (text) =>
    String(text)
      .toLowerCase()
      .replace(/[_\s-]+/g, " ");
  const words = loose(name);
  return loose(search)
    .split(" ")
    .every((word) => words.includes(word));
}
