// Chooses the width of each stage's column. All sizes are in rem.

import { byId, rem } from "./dom.js";
import { short, sum } from "./numbers.js";
import { taskCount } from "./steps.js";
import { textWidth } from "./text.js";
import { currentStep, view } from "./view.js";

const CHARACTER = 0.54;
const NARROWEST = 8.4;
const WIDEST = 26;
const GAP = 1.8;
const SHUFFLE_GAP = 5.6;
/** The room for line numbers, notes and frames. @type {Partial<Record<StageName, number>>} */
const EXTRA = { split: 2.1, combine: 3, sort: 0.4 };

/** Returns the width that would show most of a stage's rows whole. @param {Stage} stage */
function naturalWidth(stage) {
  const step = currentStep();
  const excerpts = stage.excerpts.flat();
  const widths = excerpts
    .slice(0, 12)
    .flatMap(({ rows, notes }) =>
      rows.slice(0, 12).map(([position, text, [key]]) => {
        const note = stage.name === "map" || stage.name === "reduce" ? (notes[position] ?? "") : "";
        return textWidth(text + note) + (stage.lines ? 0 : 2.3 + textWidth(step.keys[key].text));
      }),
    )
    .sort((a, b) => a - b);
  const characters = widths[Math.floor(widths.length * (step.sampled ? 0.7 : 0.95))] ?? 0;
  const largestCount = Math.max(0, ...excerpts.map((excerpt) => excerpt.count));
  const title = (stage.name === "partition" ? 8.8 : 7.8) + (taskCount(step.reducers) > 10 ? 0.6 : 0);
  const heading = title + 0.6 * short(largestCount).length;
  return Math.min(WIDEST, Math.max(NARROWEST, heading, characters * CHARACTER + 1.2 + (EXTRA[stage.name] ?? 0)));
}

/**
 * Fits the wanted widths to the screen. The widest columns shrink first, and the current stage shrinks last.
 * @type {(wanted: number[], gaps: number) => number[]}
 */
function fit(wanted, gaps) {
  const screen = (byId("viewport").clientWidth - 5) / rem();
  const room = screen - gaps;
  const spare = room - sum(wanted, (width) => width);
  if (spare >= 0) return wanted.map((width) => width + spare / wanted.length);
  const forCurrent = room - NARROWEST * (wanted.length - 1);
  // If even the narrowest columns do not fit, the flow scrolls sideways, and no column needs to shrink.
  if (forCurrent < NARROWEST) return wanted.map((width) => Math.min(width, screen * 0.8));
  /** @param {number} limit */
  const limited = (limit) => wanted.map((width, at) => Math.min(width, at === view.stage ? forCurrent : limit));
  let limit = WIDEST;
  while (limit > NARROWEST && sum(limited(limit), (width) => width) > room) limit = Math.max(NARROWEST, limit - 0.05);
  return limited(limit);
}

/** A column wraps its rows if that is enough to show them whole. @param {Stage[]} stages */
export function columnsFor(stages) {
  const gaps = stages.map(({ name }, at) => {
    if (at === stages.length - 1) return 0;
    return name === "partition" ? SHUFFLE_GAP : GAP;
  });
  const wanted = stages.map(naturalWidth);
  return fit(
    wanted,
    sum(gaps, (gap) => gap),
  ).map((width, at) => ({
    style: { "--width": `${width}rem`, "--gap": `${gaps[at]}rem` },
    wraps: wanted[at] < WIDEST && wanted[at] < 2 * width,
  }));
}
