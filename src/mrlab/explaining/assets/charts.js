// Draws the panels below the flow: a loop's rounds, the reducers' load, the heaviest keys, times, counters and logs.

import { partitionFields } from "./captions.js";
import { byId, classesIf, el, fill, joined, paragraph } from "./dom.js";
import { colourOf, keyButton, NEUTRAL } from "./keys.js";
import { count, number, percent, seconds, sum } from "./numbers.js";
import { heavyKeyText, laneName, sentRecords, steps, taskCount, total } from "./steps.js";
import { code, spelledOut, textWidth, visible } from "./text.js";
import { currentStep, show } from "./view.js";

/** @type {(classes: string, title: string, ...children: Content[]) => HTMLElement} */
const panel = (classes, title, ...children) => el(`section.panel${classes}`, null, el("h2", null, title), children);

/** @type {(part: number, whole: number) => string} */
const share = (part, whole) => `${whole ? (100 * part) / whole : 0}%`;

/** @type {(part: number, whole: number, classes?: string) => Content} */
const bar = (part, whole, classes = "") => part > 0 && el(`span.bar${classes}`, { "--size": share(part, whole) });

/** @type {(name: Content, colour: string, bars: Content, amount: string) => Content} */
const barRow = (name, colour, bars, amount) => [
  el("span", null, name),
  el("span.scale", { "--colour": colour }, bars),
  el("span", null, amount),
];

/** @param {Content[]} rows */
const barChart = (rows) => el(`div.bars${classesIf({ dense: rows.length > 12 })}`, null, rows);

export function drawCharts() {
  const step = currentStep();
  const written = total(step.mappers, "output");
  fill(
    byId("charts"),
    step.loop?.counter && roundsChart(step, step.loop),
    step.reducers.length > 0 && loadChart(step),
    written > 0 && heaviestChart(step, written),
    written > 0 && step.programs.combiner && combinerChart(step, written),
    timeChart(step),
    counterTables(step),
    step.logs.length > 0 && logList(step),
  );
}

/** @type {(step: StepData, loop: Loop) => HTMLElement} */
function roundsChart(step, { counter, values }) {
  const sizes = values.map((value) => Math.abs(Number(value.replaceAll(",", "")) || 0));
  const most = sizes.reduce((a, b) => Math.max(a, b));
  const rows = values.map((value, at) => {
    const tab = steps.findIndex((other) => other.number === step.number && other.round === at + 1);
    const name = `Round ${at + 1}`;
    const label =
      tab < 0 ? name : el("button.link", { "aria-current": steps[tab] === step, onclick: () => show({ tab }) }, name);
    return barRow(label, "var(--accent)", bar(sizes[at], most, classesIf({ pale: tab < 0 })), value);
  });
  return panel(
    ".rounds",
    "The loop's counter",
    paragraph(code(counter ?? ""), " after each round. The rounds that are drawn are links."),
    barChart(rows),
  );
}

/** Draws a reducer's bar, with a slice for each of its heaviest keys. @type {(step: StepData, lane: ReduceLane, most: number) => Content} */
function loadRow(step, lane, most) {
  if (lane.number === null) {
    const mean = lane.input.count / lane.tasks;
    return barRow(`${number(lane.tasks)} others, mean`, NEUTRAL, bar(mean, most), number(Math.round(mean * 10) / 10));
  }
  /** @param {HeavyKey} heavy */
  function received(heavy) {
    if (!step.programs.combiner) return step.keys[heavy.key].reducer === lane.number ? heavy.records : 0;
    // Related keys are counted together only before the combiner, so their total after it is not known.
    return step.partition.length ? 0 : (lane.input.tally[heavy.key] ?? 0);
  }
  /** @param {HeavyKey} heavy */
  function slice(heavy) {
    const [text, size] = [heavyKeyText(step, heavy), received(heavy)];
    const textFits = size / most > Math.min(0.3, 0.04 * (textWidth(text) + 1));
    const properties = {
      "--size": share(size, most),
      title: `${spelledOut(text)}: ${number(size)}`,
      onclick: () => show({ key: heavy.key }),
    };
    return el("button.bar.data", properties, textFits && visible(text));
  }
  const heavyKeys = step.heaviest.filter((heavy) => received(heavy) > most / 50);
  const rest = bar(lane.input.count - sum(heavyKeys, received), most, ".pale");
  return barRow(
    laneName(lane, "Reducer"),
    colourOf(lane.number),
    [heavyKeys.map(slice), rest],
    number(lane.input.count),
  );
}

/** @param {StepData} step */
function loadChart(step) {
  const single = step.reducers.filter((lane) => lane.number !== null);
  const [records, reducers] = [total(step.reducers, "input"), taskCount(step.reducers)];
  const busiest = single.reduce((best, lane) => (lane.input.count > best.input.count ? lane : best));
  const most = busiest.input.count;
  const idle = single.filter((lane) => !lane.input.count).length;
  const summary = paragraph(
    "The records that each reducer read. ",
    reducers > 1 &&
      records > 0 &&
      `Reducer ${busiest.number} got ${percent(most, records)}, or ${((most * reducers) / records).toFixed(1)} times an even share. `,
    idle > 0 && single.length === reducers && `Idle: ${number(idle)} of ${reducers}.`,
  );
  return panel(".load", "Reducer load", summary, barChart(step.reducers.map((lane) => loadRow(step, lane, most))));
}

/** @type {(step: StepData, written: number) => HTMLElement} */
function heaviestChart(step, written) {
  const most = step.heaviest[0]?.records ?? 0;
  const rows = step.heaviest.map((heavy) => {
    const button = keyButton(heavy.key, heavyKeyText(step, heavy));
    return barRow(button, colourOf(step.keys[heavy.key].reducer), bar(heavy.records, most), number(heavy.records));
  });
  let related = step.partition.length ? `Keys that agree in ${partitionFields(step)} count as one. ` : "";
  if (step.java?.heaviest_are_groups) related = "The keys of one group count as one, under the first of them. ";
  if (step.keys.some((key) => key.other_reducers.length)) related += "A key counts apart for each of its reducers. ";
  const summary = paragraph(
    `The records that the mappers wrote. ${related}The first has ${percent(most, written)} of them.`,
  );
  return panel(".heaviest", "Heaviest keys", summary, barChart(rows));
}

/** @type {(step: StepData, written: number) => HTMLElement} */
function combinerChart(step, written) {
  const sent = sentRecords(step.mappers);
  const most = Math.max(...step.reducers.flatMap((lane) => [lane.uncombined, lane.input.count]));
  const rows = step.reducers.map((lane) => {
    const bars = [bar(lane.input.count, most), bar(lane.uncombined - lane.input.count, most, ".pale")];
    return barRow(
      laneName(lane, "Reducer"),
      colourOf(lane.number),
      bars,
      `${number(lane.uncombined)} → ${number(lane.input.count)}`,
    );
  });
  return panel(
    ".saving",
    "What the combiner saved",
    el("p.figure", null, sent < written ? percent(written - sent, written) : "Nothing"),
    paragraph(`The mappers wrote ${count(written, "record")}, and ${number(sent)} crossed the network.`),
    barChart(rows),
  );
}

/** @param {StepData} step */
function timeChart(step) {
  const mappers = [...step.mappers].sort((a, b) => (a.number ?? Infinity) - (b.number ?? Infinity));
  const end = Math.max(0, ...[...step.mappers, ...step.reducers].map((lane) => lane.ended));
  /** @type {(lane: Lane, noun: string, colour: string) => Content} */
  function row(lane, noun, colour) {
    const duration = lane.ended - lane.started;
    const span = el("span.bar", { "--from": share(lane.started, end), "--size": share(duration, end) });
    return barRow(laneName(lane, noun), colour, span, seconds(duration));
  }
  const rows = [
    ...mappers.map((lane) => row(lane, "Mapper", NEUTRAL)),
    ...step.reducers.map((lane) => row(lane, "Reducer", colourOf(lane.number))),
  ];
  const summary = paragraph(
    `${seconds(end)} in all `,
    step.java
      ? "in one JVM, which runs one task at a time."
      : "on the local engine, which runs one task at a time on each core.",
  );
  return panel(".times", "Time of each task", summary, barChart(rows));
}

/** @param {StepData} step */
function counterTables(step) {
  const tables = [...new Set(step.counters.map(([group]) => group))].map((group) => {
    const rows = step.counters
      .filter(([own]) => own === group)
      .map(([, name, value]) => el("tr", null, el("td", null, visible(name)), el("td", null, value)));
    return el("table", null, el("tr", null, el("th", { colspan: 2 }, visible(group))), rows);
  });
  const leftOut =
    step.counters_left_out > 0 && paragraph(`${count(step.counters_left_out, "more counter")} did not fit the page.`);
  return panel(".wide", "Counters", el("div.counters", null, tables), leftOut);
}

/** @param {StepData} step */
function logList(step) {
  const logs = step.logs.map(([task, text]) => [
    el("h3", null, task),
    el("pre", null, joined(text.trimEnd().split("\n").map(visible), "\n")),
  ]);
  const others = step.logs_left_out > 0 && `, and ${count(step.logs_left_out, "other task")}`;
  return panel(
    ".wide.logs",
    step.java ? "System.out and System.err" : "Standard error",
    logs,
    paragraph(
      "The end of what each task wrote. ",
      step.java
        ? step.logs_left_out > 0 && `${count(step.logs_left_out, "other task")} did not fit the page.`
        : [code("mrlab logs"), " has more", others, "."],
    ),
  );
}
