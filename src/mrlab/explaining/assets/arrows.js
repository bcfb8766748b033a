// Draws the arrows between the cards, and the threads of the followed key. An arrow's width shows its number of records.

import { byId, classesIf, el, rem } from "./dom.js";
import { NEUTRAL } from "./keys.js";
import { compact, sum } from "./numbers.js";
import { lastLanes } from "./steps.js";
import { currentStep, isAhead, view } from "./view.js";

/**
 * `stage` is the position of the stage that the arrow leads to.
 * @typedef {{ from: Element, to: Element, amount: number, stage: number, colour?: string, shuffled: boolean }} Arrow
 */

const WIDEST_ARROW = 1.3; // rem

/** Returns an element's edges, measured from the corner of the flow. @param {Element} element */
function edges(element) {
  const [own, flow] = [element.getBoundingClientRect(), byId("flow").getBoundingClientRect()];
  return { left: own.left - flow.left, right: own.right - flow.left, middle: (own.top + own.bottom) / 2 - flow.top };
}

/** @type {(x1: number, y1: number, x2: number, y2: number) => string} */
const curve = (x1, y1, x2, y2) => `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;

/** @type {(stages: Stage[], tracks: Tracks) => Arrow[]} */
function listArrows(stages, tracks) {
  const arrows = [];
  for (const track of [...tracks.mappers, ...tracks.reducers]) {
    for (const [at, stage] of stages.entries()) {
      const [from, to] = [track.cells[at - 1], track.cells[at]];
      if (!from || !to) continue;
      // A part file may get fewer lines than its reducer printed.
      const { excerpts } = stage.name === "output" ? stage : stages[at - 1];
      const amount = sum(
        track.lanes.flatMap((lane) => excerpts[lane]),
        (excerpt) => excerpt.count,
      );
      arrows.push({ from, to, amount, stage: at, colour: track.colour ?? NEUTRAL, shuffled: false });
    }
  }
  const sort = stages.findIndex(({ name }) => name === "sort");
  for (const [position, reducer] of tracks.reducers.entries()) {
    for (const mapper of tracks.mappers) {
      const from = mapper.cells[sort - 1].querySelector(`[data-partition="${position}"]`) ?? mapper.cells[sort - 1];
      const amount = sum(mapper.lanes, (lane) =>
        sum(reducer.lanes, (to) => currentStep().mappers[lane].sent[to]?.count ?? 0),
      );
      arrows.push({ from, to: reducer.cells[sort], amount, stage: sort, colour: reducer.colour, shuffled: true });
    }
  }
  return arrows.filter(({ amount }) => amount > 0);
}

/** Draws the arrows that end at one card side by side, under one head. @type {(arrows: Arrow[], most: number) => Content} */
function bundle(arrows, most) {
  const unit = rem();
  /** @param {Arrow} arrow */
  const widthOf = ({ amount }) => Math.max(1.5, (amount / most) * WIDEST_ARROW * unit);
  const [{ to, stage, colour }] = arrows;
  const { left, middle } = edges(to);
  const [totalWidth, neck] = [sum(arrows, widthOf), left - 0.65 * unit];
  const ahead = classesIf({ ahead: isAhead(stage) });
  const shapes = [];
  let top = middle - totalWidth / 2;
  for (const arrow of arrows) {
    const [{ right: x, middle: y }, width] = [edges(arrow.from), widthOf(arrow)];
    const d = curve(x, y, neck, top + width / 2);
    shapes.push(
      el(`path.arrow${ahead}`, { d, "stroke-width": width, "data-amount": arrow.amount, "--colour": colour }),
    );
    top += width;
    if (!arrow.shuffled && view.key === null) {
      shapes.push(
        el(`text.amount${ahead}`, { x: (x + left) / 2, y: y - width / 2 - 0.5 * unit }, compact(arrow.amount)),
      );
    }
  }
  const wing = totalWidth / 2 + 0.28 * unit;
  const d = `M${neck} ${middle - wing}L${left - 1} ${middle}L${neck} ${middle + wing}z`;
  return [shapes, el(`path.arrow.head${ahead}`, { d, "--colour": colour })];
}

/** @type {(stages: Stage[], tracks: Tracks) => void} */
export function drawArrows(stages, tracks) {
  const arrows = listArrows(stages, tracks);
  const most = Math.max(...arrows.map(({ amount }) => amount));
  const shapes = [...new Set(arrows.map(({ to }) => to))].map((card) =>
    bundle(
      arrows.filter(({ to }) => to === card),
      most,
    ),
  );
  if (tracks.reducers.length) {
    const [before, after] = [edges(byId("stage-partition")), edges(byId("stage-sort"))];
    shapes.push(el("text.shuffle", { x: (before.right + after.left) / 2, y: after.middle }, "SHUFFLE"));
  }
  const threads = arrows.map((arrow) => threadsAlong(arrow, stages[arrow.stage].name));
  byId("flow").querySelector(":scope > svg")?.remove();
  byId("flow").prepend(el("svg", { "aria-hidden": true }, shapes, threads));
}

/** Returns the heights of a card's followed rows. A row that is scrolled out of sight counts as at the edge. @param {Element} card */
function followedHeights(card) {
  return [...card.querySelectorAll(".rows")].flatMap((list) => {
    const [{ middle }, reach] = [edges(list), list.clientHeight / 2];
    return [...list.querySelectorAll(".row.followed")].map((row) =>
      Math.min(Math.max(edges(row).middle, middle - reach), middle + reach),
    );
  });
}

/**
 * Joins the followed key's rows in two cards. The threads are those of the key, not of single records, so several
 * rows on both sides meet in one strand.
 * @type {(arrow: Arrow, stageName: StageName) => Content}
 */
function threadsAlong({ from, to, stage }, stageName) {
  const [starts, ends] = [followedHeights(from), followedHeights(to)];
  if (!starts.length || !ends.length) return null;
  /** @type {(...points: Parameters<typeof curve>) => HTMLElement} */
  const strand = (...points) => el(`path.thread${classesIf({ ahead: isAhead(stage) })}`, { d: curve(...points) });
  const [left, right] = [edges(from).right, edges(to).left];
  const shuffled = stageName === "sort";
  if (!shuffled && (starts.length === 1 || ends.length === 1))
    return starts.map((y1) => ends.map((y2) => strand(left, y1, right, y2)));
  const inOrder = stageName === "output" && lastLanes(currentStep()).every(({ files }) => files.length < 2);
  if (inOrder && starts.length === ends.length) return starts.map((y, at) => strand(left, y, right, ends[at]));
  const [meanStart, meanEnd] = [starts, ends].map((heights) => sum(heights, (y) => y) / heights.length);
  const between = (meanStart + meanEnd) / 2;
  const [fan, y1, y2] = shuffled ? [rem(), meanStart, meanEnd] : [(right - left) / 2, between, between];
  return [
    starts.map((y) => strand(left, y, left + fan, y1)),
    strand(left + fan, y1, right - fan, y2),
    ends.map((y) => strand(right - fan, y2, right, y)),
  ];
}
