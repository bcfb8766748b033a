// Draws the cards of the flow. A card shows one task at one stage.

import { classesIf, el } from "./dom.js";
import { compact, count, number, short, sum } from "./numbers.js";
import { chooseRows, lineRow, recordRow, remark, rowList, toggleCard } from "./rows.js";
import { fileExcerpts, inputNoun, laneName, sentExcerpts, taskCount } from "./steps.js";
import { visible } from "./text.js";
import { currentStep, hasFollowedKey, isFollowed, redraw, view } from "./view.js";

const MOST_FILES = 3;

/** @typedef {(lane: number, name: string, space: CardSpace) => HTMLElement} DrawCard */

/** @type {(title: Content, corner: Content, body: Content, look?: { colour?: string, folded?: boolean }) => HTMLElement} */
function card(title, corner, body, { colour, folded } = {}) {
  const heading = el("h3", null, el("span", null, title), corner);
  return el(`div.card${classesIf({ coloured: colour, folded })}`, { "--colour": colour }, heading, body);
}

/** @param {number} value */
const amount = (value) => el("span.soft", { title: number(value) }, short(value));

/** @param {Row} row */
const shuffledRow = (row) => recordRow(row, currentStep().reduce_separator);

/** @type {DrawCard} */
function split(at, name, space) {
  const { mappers, reads, round, job } = currentStep();
  const lane = mappers[at];
  const first = lane.number === null || !lane.input.count ? null : lane.first_line;
  const remarks = [];
  if (lane.source !== null && (reads.length > 1 || round !== null || (job ?? 1) > 1))
    remarks.push(remark(`from ${reads[lane.source].label}`));
  /** @param {Row} row */
  let drawRow = (row) => lineRow(row);
  if (first !== null) {
    const last = first + lane.input.count - 1;
    const digits = String(Math.min(last, first + space.rows - 1)).length;
    drawRow = (row) => lineRow(row, String(first + row[0]).padStart(digits, "\u00a0"));
    remarks.push(remark(last > first ? `lines ${number(first)}–${number(last)}` : `line ${number(first)}`));
  }
  const rows = rowList(lane.input, name, Math.max(space.rows - remarks.length, 1), drawRow);
  return card(lane.number === null ? laneName(lane, "split") : visible(lane.file), null, [remarks, rows]);
}

/** @type {DrawCard} */
function map(at, name, space) {
  const { mappers, reducers, map_separator } = currentStep();
  const lane = mappers[at];
  const program = mappers.some((other) => other.program !== lane.program) && lane.program;
  /** @param {Row} row */
  function drawRow(row) {
    const note = lane.output.notes[row[0]];
    // A line that went straight to a file has no value if it has no tab.
    if (row[1] === "(null)" && note?.includes("to ")) return recordRow([row[0], "", row[2]], "", note);
    return recordRow(row, map_separator, note);
  }
  const rows = rowList(lane.output, name, space.rows, drawRow);
  const files = reducers.length > 0 && lane.files.length > 0 && fileList(lane, `${name}-files`, 1);
  return card(laneName(lane, "Mapper"), amount(lane.output.count), [program && remark(visible(program)), rows, files]);
}

/** @type {DrawCard} */
function combine(at, name, space) {
  const lane = currentStep().mappers[at];
  const partitions = sentExcerpts(lane);
  /** @type {Pick<Excerpt, "count" | "rows" | "notes">} */
  const excerpt = { count: 0, rows: [], notes: {} };
  for (const partition of partitions) {
    for (const [position, text, keys] of partition.rows) {
      excerpt.rows.push([excerpt.count + position, text, keys]);
      excerpt.notes[excerpt.count + position] = partition.notes[position];
    }
    excerpt.count += partition.count;
  }
  /** @param {Row} row */
  function drawRow(row) {
    if (currentStep().java) return recordRow(row, currentStep().reduce_separator, excerpt.notes[row[0]]);
    const [key] = row[2];
    const [before, after] = [lane.output.tally[key] ?? 0, sum(partitions, ({ tally }) => tally[key] ?? 0)];
    return recordRow(row, currentStep().reduce_separator, after === 1 && before > 1 && `from ${compact(before)}`);
  }
  const order = partitions.length > 1 && remark("by reducer, then key");
  const title = lane.number === null ? "Combiners" : `Combiner ${lane.number}`;
  return card(title, amount(excerpt.count), [order, rowList(excerpt, name, space.rows, drawRow)]);
}

/** Draws a small card for each reducer on show. @type {DrawCard} */
function partition(at, name, space) {
  const { mappers, reducers } = currentStep();
  const most = Math.max(1, Math.floor(space.rows / space.reducers.length) - 1);
  const cards = space.reducers.map((track, position) => {
    const excerpts = track.lanes.map((reducer) => mappers[at].sent[reducer]).filter(Boolean);
    const records = sum(excerpts, (excerpt) => excerpt.count);
    const reducer = track.folded ? null : reducers[track.lanes[0]].number;
    const cardName = `${name}-${track.lanes[0]}`;
    let [corner, body] = [amount(records), /** @type {Content} */ (null)];
    if (!track.folded && records > 0) {
      const rows = chooseRows(excerpts[0].rows, most);
      body = view.opened.has(cardName)
        ? rowList(excerpts[0], cardName, most, shuffledRow)
        : el("div.rows", null, rows.map(shuffledRow));
      // These cards are too low for a marker of their own, so the count is the button.
      const properties = { title: `Show more of the ${number(records)}`, onclick: () => toggleCard(cardName) };
      if (rows.length < records) corner = el("button.more", properties, `⋮${short(records)}`);
    }
    const element = card(reducer === null ? "for others" : `for reducer ${reducer}`, corner, body, track);
    element.dataset.partition = String(position);
    return element;
  });
  return el("div.partitions", null, cards);
}

/** @type {DrawCard} */
function sort(at, name, space) {
  const lane = currentStep().reducers[at];
  const title = lane.number === null ? laneName(lane, "Reducer") : `To reducer ${lane.number}`;
  return card(title, amount(lane.input.count), rowList(lane.input, name, space.rows, shuffledRow, true), space);
}

/** @type {DrawCard} */
function reduce(at, name, space) {
  const lane = currentStep().reducers[at];
  const dropped =
    !currentStep().java &&
    lane.output.count > lane.part.count &&
    remark("Hadoop drops what a reducer with no input prints.", true);
  const rows = rowList(lane.output, name, space.rows, (row) => lineRow(row, null, lane.output.notes[row[0]]));
  return card(laneName(lane, "Reducer"), amount(lane.output.count), [rows, dropped], space);
}

/** Draws each of a task's files under its name. Those with the followed key come first. @type {(lane: Lane, name: string, most: number) => Content} */
function fileList(lane, name, most) {
  const files = fileExcerpts(lane);
  const wanted = [
    ...files.filter(({ rows }) => rows.some(isFollowed)),
    ...files.filter((file) => file.count),
    ...files,
  ];
  const open = view.opened.has(name);
  const shown = new Set(open ? files : [...new Set(wanted)].slice(0, Math.min(MOST_FILES, Math.ceil(most / 2))));
  const rowsEach = Math.max(1, Math.floor(most / Math.min(shown.size, MOST_FILES)) - 1);
  const rest = files.length - shown.size;
  return [
    files.map(
      (file, at) =>
        shown.has(file) && [
          el("p.remark.file", null, visible(file.name), !file.count && " is empty"),
          file.count > 0 && rowList(file, `${name}-${at}`, rowsEach, (row) => lineRow(row)),
        ],
    ),
    (rest > 0 || open) &&
      el(
        "button.gap",
        { onclick: () => toggleCard(name) },
        open ? "Show fewer files" : `⋮ ${count(rest, "more file")}`,
      ),
  ];
}

/** @type {DrawCard} */
function output(at, name, space) {
  const lane = currentStep().reducers[at] ?? currentStep().mappers[at];
  if (lane.files.length > 1)
    return card(count(lane.files.length, "file"), amount(lane.part.count), fileList(lane, name, space.rows), space);
  const title = lane.number === null ? laneName(lane, "file") : visible(lane.files[0]?.name ?? "no file");
  return card(
    title,
    amount(lane.part.count),
    rowList(lane.part, name, space.rows, (row) => lineRow(row)),
    space,
  );
}

export const CARDS = { split, map, combine, partition, sort, reduce, output };

/**
 * Draws one card for all the tasks that do not fit. At the first stage of its side, it has a button for each task.
 * @type {(stage: Stage, track: Track) => HTMLElement}
 */
export function foldedCard(stage, track) {
  /** @type {Lane[]} */
  const lanes = currentStep()[stage.side];
  /** @param {number} at */
  function button(at) {
    const onclick = () => {
      view.picked[stage.side].unshift(at);
      redraw();
    };
    const title = `Show ${laneName(lanes[at], stage.side === "mappers" ? "mapper" : "reducer")}`;
    return el(
      `button${classesIf({ followed: hasFollowedKey(lanes[at]) })}`,
      { title, onclick },
      String(lanes[at].number ?? "rest"),
    );
  }
  const buttons = ["split", "sort"].includes(stage.name) && el("div.tasks", null, track.lanes.map(button));
  const records = sum(
    track.lanes.flatMap((at) => stage.excerpts[at]),
    (excerpt) => excerpt.count,
  );
  const title = `${number(taskCount(track.lanes.map((at) => lanes[at])))} more`;
  const lineNoun = stage.name === "split" ? inputNoun(currentStep()) : "line";
  return card(title, null, [remark(count(records, stage.lines ? lineNoun : "record")), buttons], { folded: true });
}
