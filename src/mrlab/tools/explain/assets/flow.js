// Lays the stages out from left to right, with a row for each mapper and each reducer.

// From the roomiest: the lanes on each side, and the rows that they share. The first that fits the window is drawn.
const LAYOUTS = [[6, 30], [5, 24], [4, 20], [4, 16], [4, 13], [4, 10], [3, 10], [3, 8], [3, 6]];
// In rem.
const CHARACTER = 0.54;
const NARROWEST = 8;
const WIDEST = 26;
const SHORTEST = 22;
const LOWEST_ROW = 1.1;
const GAP = 2.3;
const SHUFFLE_GAP = 6.5;

const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

/** The rows of one side: a lane each, and last the lanes that are folded together. */
function unitsOf(side, most) {
  const lanes = story()[side];
  const all = [...lanes.keys()];
  const busy = all.filter((at) => lanes[at].input.count && lanes[at].number !== null);
  const wanted = [...view.picked[side], ...all.filter((at) => laneHolds(lanes[at])), ...busy, ...all];
  const shown = new Set([...new Set(wanted)].slice(0, all.length > most ? most - 1 : most));
  const colour = (task) => (side === "reducers" ? colourOf(task) : undefined);
  const units = all.filter((at) => shown.has(at)).map((at) => ({ lanes: [at], colour: colour(lanes[at].number) }));
  const rest = all.filter((at) => !shown.has(at));
  return rest.length ? [...units, { lanes: rest, folded: true, colour: colour(null) }] : units;
}

/** The width that would show most of a stage's rows whole. */
function naturalWidth(stage) {
  const boxes = story()[stage.side].flatMap(stage.boxes);
  const rows = boxes.slice(0, 12).flatMap((box) => box.rows.slice(0, 12));
  const widths = rows
    .map(([, text, keys]) => textWidth(text) + (stage.lines ? 0 : 3 + textWidth(story().keys[keys[0]].text)))
    .sort((a, b) => a - b);
  const extra = { split: 1.3, combine: 2.6, sort: 0.4 }[stage.name] ?? 0;
  const width = (widths[Math.floor(widths.length * (story().sampled ? 0.7 : 0.9))] ?? 0) * CHARACTER + 1.2 + extra;
  const largest = Math.max(0, ...boxes.map((box) => box.count));
  const heading = 7 + 0.6 * (short(largest).length + (taskCount(story().reducers) > 10));
  return Math.min(WIDEST, Math.max(NARROWEST, heading, width));
}

/** Where the screen is too narrow, the widest columns give way first, and the current stage last. */
function columnWidths(stages, gaps) {
  const screen = ($("viewport").clientWidth - 5) / rem();
  const room = screen - sum(gaps, (gap) => gap);
  const wanted = stages.map(naturalWidth);
  const spare = room - sum(wanted, (width) => width);
  if (spare >= 0) return wanted.map((width) => width + spare / stages.length);
  const forOne = room - NARROWEST * (stages.length - 1);
  // Not even the narrowest columns fit: the flow scrolls sideways, so each may have its own width.
  if (forOne < NARROWEST) return wanted.map((width) => Math.min(width, screen * 0.8));
  const capped = (cap) => wanted.map((width, at) => Math.min(width, at === view.stage ? forOne : cap));
  let cap = WIDEST;
  while (cap > NARROWEST && sum(capped(cap), (width) => width) > room) cap = Math.max(NARROWEST, cap - 0.05);
  return capped(cap);
}

const isAhead = (stage) => view.stage !== null && stage > view.stage;

function drawFlow() {
  const [flow, stages] = [$("flow"), stagesOf(story())];
  const scrolled = new Map([...flow.querySelectorAll(".rows")].map((rows) => [rows.dataset.box, rows.scrollTop]));
  const top = $("viewport").getBoundingClientRect().top + scrollY;
  const room = Math.max(document.documentElement.clientHeight - top - $("follow").offsetHeight - rem() / 2, SHORTEST * rem());
  flow.classList.toggle("following", view.key !== null);
  flow.style.setProperty("--followed", colourOf(followed()?.reducer ?? 0));
  const gaps = stages.map(({ name }) => ({ partition: SHUFFLE_GAP, output: 0 })[name] ?? GAP);
  const sizes = columnWidths(stages, gaps).map((width, at) => ({ "--width": `${width}rem`, "--gap": `${gaps[at]}rem` }));
  // Opening a card must not close up the others.
  const layouts = view.opened.size ? [view.layout] : LAYOUTS.filter(([, rows]) => rows * LOWEST_ROW * rem() < room);
  let units;
  for (view.layout of layouts) {
    units = drawCards(stages, sizes, ...view.layout);
    if (flow.offsetHeight <= room) break;
  }
  for (const rows of flow.querySelectorAll(".rows.open")) {
    rows.scrollTop = scrolled.get(rows.dataset.box) ?? 0;
    rows.addEventListener("scroll", () => drawArrows(stages, units));
  }
  drawArrows(stages, units);
}

/** Returns the units of both sides, each with its cells by stage. */
function drawCards(stages, sizes, mostLanes, rows) {
  const units = { mappers: unitsOf("mappers", mostLanes), reducers: unitsOf("reducers", mostLanes) };
  // The followed key's lanes get most of the room, and idle ones need none.
  const claim = (name, unit) => {
    const lane = story()[name][unit.lanes[0]];
    return unit.folded || !lane.input.count ? 0.5 : laneHolds(lane) ? 3 : 1;
  };
  const rowsFor = (name, unit) => Math.max(1, Math.round((rows * claim(name, unit)) / sum(units[name], (each) => claim(name, each))));

  const heading = (stage, at) => el(
    `button.cell.stage${flags({ ahead: isAhead(at) })}`,
    { ...sizes[at], id: `stage-${stage.name}`, "aria-current": at === view.stage, onclick: () => show({ stage: at === view.stage ? null : at }) },
    bold(stage.title), el("span", null, stage.summary),
  );

  const cell = (stage, at, unit) => {
    const lanes = unit.lanes.map((lane) => story()[stage.side][lane]);
    const room = { rows: rowsFor(stage.side, unit), reducers: units.reducers, colour: unit.colour };
    const content = unit.folded ? foldedCard(stage, unit) : CARDS[stage.name](lanes[0], `${stage.name}-${unit.lanes[0]}`, room);
    const properties = { ...sizes[at], "data-stage": stage.name, "data-amount": sum(lanes.flatMap(stage.boxes), (box) => box.count) };
    return (unit.cells[at] = el(`div.cell${flags({ ahead: isAhead(at), current: at === view.stage })}`, properties, content));
  };

  const side = (name) => el("div.side", null, units[name].map((unit) => {
    unit.cells = [];
    return el("div.lane", null, stages.map((stage, at) => stage.side === name && cell(stage, at, unit)));
  }));

  fill($("flow"), el("div.stages", null, stages.map(heading)), el("div.sides", null, side("mappers"), side("reducers")));
  return units;
}
