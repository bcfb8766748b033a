// Reads the page data, and works out totals and names from it.

import { byId } from "./dom.js";
import { number, sum } from "./numbers.js";

/** One entry for each tab: a step, or one round of a step in a loop. @type {StepData[]} */
export const steps = JSON.parse(byId("page-data").textContent);

/** @param {Lane[]} lanes */
export const taskCount = (lanes) => sum(lanes, (lane) => lane.tasks);

/** @type {(lanes: Lane[], excerpt: "input" | "output" | "part") => number} */
export const total = (lanes, excerpt) => sum(lanes, (lane) => lane[excerpt].count);

/** @param {MapLane} lane */
export const sentExcerpts = (lane) => Object.values(lane.sent);

/** @param {MapLane[]} lanes */
export const sentRecords = (lanes) => sum(lanes.flatMap(sentExcerpts), (excerpt) => excerpt.count);

/** Returns the tasks that write the part files. @type {(step: StepData) => Lane[]} */
export const lastLanes = (step) => (step.reducers.length ? step.reducers : step.mappers);

/** @type {(lane: Lane, noun: string) => string} */
export const laneName = (lane, noun) =>
  lane.number === null ? `${number(lane.tasks)} other ${noun.toLowerCase()}s` : `${noun} ${lane.number}`;

/** A driver's jobs are named only if it has several, and then a lone step is not. @param {StepData} step */
export function stepName({ number, round, job, java }) {
  const step = `step ${number}${round === null ? "" : `, round ${round}`}`;
  if (!java || java.jobs === 1) return step;
  return round === null && steps.every((other) => other.number === 1) ? `job ${job}` : `${step}, job ${job}`;
}

/** @param {StepData} step */
export const inputNoun = (step) => (step.java?.other_formats.length ? "record" : "line");

/** Cuts the excerpt of a lane's files into one for each file. @param {Lane} lane */
export function fileExcerpts({ files, part }) {
  let start = 0;
  return files.map(({ name, lines }) => {
    const first = start;
    start += lines;
    /** @type {Row[]} */
    const rows = part.rows.flatMap(([at, text, keys]) => (at >= first && at < start ? [[at - first, text, keys]] : []));
    return { name, count: lines, rows };
  });
}

/** Names a heavy key by its partition fields, if the step has any. @type {(step: StepData, heavy: HeavyKey) => string} */
export const heavyKeyText = (step, { key }) => step.keys[key][step.partition.length ? "hashed" : "text"];

/** Returns the step's keys in the order that the reducers get them. @param {StepData} step */
export function keysInOrder(step) {
  /** @param {number} key */
  const order = (key) => step.keys[key].position ?? { reducer: Infinity, group: key, record: 0 };
  return [...step.keys.keys()].sort(
    (a, b) =>
      order(a).reducer - order(b).reducer || order(a).group - order(b).group || order(a).record - order(b).record,
  );
}
