// Draws a tab for each step, and says which rounds of a loop are left out and how the loop ended.

import { programName } from "./captions.js";
import { bold, byId, el, fill, joined } from "./dom.js";
import { count, number } from "./numbers.js";
import { inputNoun, lastLanes, stepName, steps, total } from "./steps.js";
import { code, visible } from "./text.js";
import { currentStep, show, view } from "./view.js";

const MOST_VALUES = 12;

export function drawTabs() {
  const step = currentStep();
  fill(byId("steps"), steps.length > 1 && steps.map((each, tab) => [tab > 0 && connector(tab), tabButton(each, tab)]));
  fill(byId("loop"), step.loop && loopSummary(step, step.loop), step.java && driverSummary(step, step.java));
}

/** @type {(step: StepData, tab: number) => HTMLElement} */
function tabButton(step, tab) {
  const { mapper, reducer } = step.programs;
  const roles = reducer && reducer[0] !== mapper[0] ? ["mapper", "reducer"] : ["mapper"];
  const programs = joined(
    roles.map((role) => programName(step, role)),
    " | ",
  );
  const sizes = el(
    "span.soft",
    null,
    `${count(total(step.mappers, "input"), inputNoun(step))} in, ${number(total(lastLanes(step), "part"))} out`,
  );
  const title = bold(`${stepName(step).replace(/./, (first) => first.toUpperCase())} `);
  // The later rounds of a step run the same programs, so their tabs can be narrower.
  const [first, second] =
    (step.round ?? 1) > 1
      ? [title, sizes]
      : [[title, sizes], step.name && (step.java?.jobs ?? 1) === 1 ? visible(step.name) : programs];
  const properties = { id: `tab-${tab}`, "aria-current": tab === view.tab, onclick: () => show({ tab }) };
  return el("button", properties, el("span", null, first), el("small", null, second));
}

/** @type {(noun: string, before: number | null, after: number | null) => Content} */
function skipped(noun, before, after) {
  if (before === null || after === null || after <= before + 1) return null;
  const which = after === before + 2 ? `${noun} ${before + 1}` : `${noun}s ${before + 1} to ${after - 1}`;
  return el("span.skipped", null, which, el("br"), "not drawn");
}

/** Draws what lies between a tab and the one before it. An arrow means that data passes. @param {number} tab */
function connector(tab) {
  const [before, step] = [steps[tab - 1], steps[tab]];
  const inOneDriver = before.number === step.number && before.round === step.round;
  const gap = inOneDriver ? skipped("job", before.job, step.job) : skipped("round", before.round, step.round);
  if (gap) return gap;
  if (before.side_output && !inOneDriver) return el("span", null, "side file →", el("br"), code(before.side_output));
  const earlier = step.reads.flatMap((source) => (source.tab === null ? [] : steps[source.tab]));
  if (earlier.length > 1) {
    const areJobs = earlier.every((other) => other.number === step.number && other.round === step.round);
    const numbers = new Set(earlier.map((other) => (areJobs ? other.job : other.number)));
    return el("span", null, `${areJobs ? "jobs" : "steps"} ${[...numbers].join(" + ")} →`);
  }
  return step.reads.some((source) => source.tab === tab - 1) && el("span", null, "→");
}

/** @type {(step: StepData, java: JavaJob) => Content} */
function driverSummary({ number, round }, { jobs }) {
  const drawn = steps.filter((other) => other.number === number && other.round === round).map(({ job }) => String(job));
  const which = new Intl.ListFormat("en-GB").format(drawn);
  return drawn.length < jobs && [" ", bold("Driver"), `It ran ${count(jobs, "job")}, of which ${which} are drawn.`];
}

/** @type {(step: StepData, loop: Loop) => Content} */
function loopSummary(step, { counter, values, converged }) {
  const drawn = [...new Set(steps.filter((other) => other.number === step.number).map((other) => String(other.round)))];
  const rounds = step.rounds ?? 1;
  const which = drawn.length < rounds ? `, of which ${new Intl.ListFormat("en-GB").format(drawn)} are drawn` : "";
  const start = [bold("Loop"), `It ran ${count(rounds, "round")}${which}. `];
  if (counter === null) return start;
  const course = values.length > MOST_VALUES ? [...values.slice(0, MOST_VALUES - 4), "…", ...values.slice(-3)] : values;
  const ending = converged
    ? "That ended the loop."
    : el("span.warning", null, `It never reached 0: the limit of ${count(rounds, "round")} ended the loop.`);
  return [start, code(counter), ` went ${course.join(" → ")}. `, ending];
}
