// Lays out the stages from left to right, with a track for each mapper and each reducer.

import { drawArrows } from "./arrows.js";
import { CARDS, foldedCard } from "./cards.js";
import { columnsFor } from "./columns.js";
import { bold, byId, classesIf, el, fill, rem } from "./dom.js";
import { colourOf } from "./keys.js";
import { sum } from "./numbers.js";
import { stagesOf } from "./stages.js";
import { currentStep, followedKey, hasFollowedKey, isAhead, show, view } from "./view.js";

// A layout is a number of tracks, and the number of rows that they share. Each side gets the first that fits.
const LAYOUTS = [
  { tracks: 6, rows: 30 },
  { tracks: 5, rows: 24 },
  ...[20, 16, 13, 11, 9, 7].map((rows) => ({ tracks: 4, rows })),
  ...[10, 8, 7, 6, 5, 4].map((rows) => ({ tracks: 3, rows })),
  ...[6, 4].map((rows) => ({ tracks: 2, rows })),
];
/** @type {Side[]} */
const SIDES = ["mappers", "reducers"];
// These heights are in rem.
const ROW_HEIGHT = 1.3;
const LOWEST_FLOW = 18;
const LOWEST_FLOW_ON_PHONE = 34;

const phone = matchMedia("(max-width: 56rem)");
// These are positions in LAYOUTS.
const chosen = { mappers: 0, reducers: 0 };

/** Chooses the lanes that get a track of their own, and folds the rest into the last. @type {(side: Side, most: number) => Track[]} */
function tracksOf(side, most) {
  /** @type {Lane[]} */
  const lanes = currentStep()[side];
  const all = [...lanes.keys()];
  const busy = all.filter((at) => lanes[at].input.count && lanes[at].number !== null);
  const withKey = all.filter((at) => hasFollowedKey(lanes[at]));
  const wanted = [
    ...view.picked[side],
    ...oneForEachSource(side, withKey),
    ...withKey,
    ...oneForEachSource(side, busy),
    ...busy,
    ...all,
  ];
  const shown = new Set([...new Set(wanted)].slice(0, all.length > most ? most - 1 : most));
  /** @param {number | null} task */
  const colour = (task) => (side === "reducers" ? colourOf(task) : undefined);
  const tracks = all
    .filter((at) => shown.has(at))
    .map((at) => ({ lanes: [at], folded: false, colour: colour(lanes[at].number), cells: [] }));
  const rest = all.filter((at) => !shown.has(at));
  return rest.length ? [...tracks, { lanes: rest, folded: true, colour: colour(null), cells: [] }] : tracks;
}

/** A join is easier to see if each of its inputs has a mapper on show. @type {(side: Side, lanes: number[]) => number[]} */
function oneForEachSource(side, lanes) {
  if (side === "reducers") return [];
  const sources = lanes.map((at) => currentStep().mappers[at].source);
  return lanes.filter((_, at) => sources.indexOf(sources[at]) === at);
}

export function drawFlow() {
  const [flow, viewport, stages] = [byId("flow"), byId("viewport"), stagesOf(currentStep())];
  const scrolled = new Map(
    [...flow.querySelectorAll(".rows")].map((rows) => [rows.getAttribute("data-card"), rows.scrollTop]),
  );
  const top = viewport.getBoundingClientRect().top + scrollY;
  const free = document.documentElement.clientHeight - top - byId("follow").offsetHeight - rem() / 2;
  const height = Math.max(free, (phone.matches ? LOWEST_FLOW_ON_PHONE : LOWEST_FLOW) * rem());
  // A flow that is still too high scrolls, so that the key's panel never covers it.
  viewport.style.setProperty("--height", view.key === null ? "none" : `${Math.ceil(height) + 1}px`);
  flow.classList.toggle("following", view.key !== null);
  flow.style.setProperty("--followed", colourOf(followedKey()?.reducer ?? 0));
  // Expanding a card keeps the layouts, so that the other cards stay as they are.
  const tracks = view.opened.size ? drawCards(stages) : drawCardsToFit(stages, height);
  for (const rows of flow.querySelectorAll(".rows.open")) {
    rows.scrollTop = scrolled.get(rows.getAttribute("data-card")) ?? 0;
    rows.addEventListener("scroll", () => drawArrows(stages, tracks));
  }
  drawArrows(stages, tracks);
}

/** The followed key's tracks get most of the rows, and idle ones get few. @type {(side: Side, track: Track) => number} */
function weightOf(side, track) {
  const lane = currentStep()[side][track.lanes[0]];
  if (track.folded || !lane.input.count) return 0.5;
  return hasFollowedKey(lane) ? 3 : 1;
}

/** @type {(stages: Stage[], height: number) => Tracks} */
function drawCardsToFit(stages, height) {
  const first = LAYOUTS.findIndex(({ rows }) => rows * ROW_HEIGHT * rem() < height);
  Object.assign(chosen, { mappers: first, reducers: first });
  while (true) {
    const tracks = drawCards(stages);
    const room = height - (byId("flow").offsetHeight - byId("sides").offsetHeight);
    const tooHigh = SIDES.filter((side) => byId(side).offsetHeight > room && chosen[side] < LAYOUTS.length - 1);
    if (!tooHigh.length) return tracks;
    for (const side of tooHigh) chosen[side] += 1;
  }
}

/** Draws the headings and the cards, and returns the tracks with their cells. @type {(stages: Stage[]) => Tracks} */
function drawCards(stages) {
  const layouts = { mappers: LAYOUTS[chosen.mappers], reducers: LAYOUTS[chosen.reducers] };
  // Each mapper has a partition card for each reducer on show, so the mappers' layout limits the reducers too.
  const reducerTracks = Math.min(layouts.reducers.tracks, Math.max(3, layouts.mappers.tracks));
  const tracks = {
    mappers: tracksOf("mappers", layouts.mappers.tracks),
    reducers: tracksOf("reducers", reducerTracks),
  };
  const columns = columnsFor(stages);

  /** @type {(stage: Stage, at: number) => HTMLElement} */
  function heading(stage, at) {
    const current = at === view.stage;
    const properties = {
      ...columns[at].style,
      id: `stage-${stage.name}`,
      "aria-current": current,
      onclick: () => show({ stage: current ? null : at }),
    };
    return el(
      `button.cell.stage${classesIf({ ahead: isAhead(at) })}`,
      properties,
      bold(stage.title),
      el("span", null, stage.summary),
    );
  }

  /** @type {(stage: Stage, at: number, track: Track) => HTMLElement} */
  function cell(stage, at, track) {
    const share = weightOf(stage.side, track) / sum(tracks[stage.side], (other) => weightOf(stage.side, other));
    const space = {
      rows: Math.max(1, Math.round(layouts[stage.side].rows * share)),
      reducers: tracks.reducers,
      colour: track.colour,
    };
    const [lane] = track.lanes;
    const content = track.folded ? foldedCard(stage, track) : CARDS[stage.name](lane, `${stage.name}-${lane}`, space);
    const classes = classesIf({ ahead: isAhead(at), current: at === view.stage, wraps: columns[at].wraps });
    track.cells[at] = el(`div.cell${classes}`, { ...columns[at].style, "data-stage": stage.name }, content);
    return track.cells[at];
  }

  /** @param {Side} side */
  const drawSide = (side) =>
    el(
      "div.side",
      { id: side },
      tracks[side].map((track) =>
        el(
          "div.track",
          null,
          stages.map((stage, at) => stage.side === side && cell(stage, at, track)),
        ),
      ),
    );

  fill(
    byId("flow"),
    el("div.stages", null, stages.map(heading)),
    el("div.sides", { id: "sides" }, SIDES.map(drawSide)),
  );
  return tracks;
}
