// Adds up and formats numbers.

/** @type {<T>(items: T[], measure: (item: T) => number) => number} */
export const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);

export const number = new Intl.NumberFormat("en").format;
export const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;

/** @param {number} value */
export const short = (value) => (value < 10000 ? number(value) : compact(value));

/** @type {(value: number, noun: string) => string} */
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {number} value */
export const seconds = (value) => (value < 1 ? `${Math.round(value * 1000)} ms` : `${value.toFixed(2)} s`);

/** Never rounds to 100% or to 0%. @type {(part: number, whole: number) => string} */
export function percent(part, whole) {
  const share = (100 * part) / whole;
  if (share > 99 && share < 100) return `${Math.floor(share * 10) / 10}%`;
  return share > 0 && share < 1 ? "under 1%" : `${Math.round(share)}%`;
}
