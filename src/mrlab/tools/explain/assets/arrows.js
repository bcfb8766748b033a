// The arrows between the cards, as wide as their records are many, and the threads of the followed key.

const WIDEST_ARROW = 1.3; // rem

function edges(element) {
  const [own, flow] = [element.getBoundingClientRect(), $("flow").getBoundingClientRect()];
  return { left: own.left - flow.left, right: own.right - flow.left, middle: (own.top + own.bottom) / 2 - flow.top };
}

const curve = (x1, y1, x2, y2) => `C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;

/** Each arrow: the elements at its ends, its records, and the stage that it leads to. */
function connections(stages, units) {
  const found = [];
  for (const unit of [...units.mappers, ...units.reducers]) {
    unit.cells.forEach((from, at) => {
      const to = unit.cells[at + 1];
      // What goes into a part file may be less than the reducer printed.
      const amount = Number((stages[at + 1]?.name === "output" ? to : from).dataset.amount);
      if (to) found.push({ from, to, amount, stage: at + 1, colour: unit.colour ?? NEUTRAL });
    });
  }
  const sort = stages.findIndex(({ name }) => name === "sort");
  units.reducers.forEach((reducer, share) => {
    for (const mapper of units.mappers) {
      const from = mapper.cells[sort - 1].querySelector(`[data-share="${share}"]`) ?? mapper.cells[sort - 1];
      const sent = mapper.lanes.flatMap((lane) => reducer.lanes.map((to) => story().mappers[lane].sent[to]?.count ?? 0));
      found.push({ from, to: reducer.cells[sort], amount: sum(sent, (n) => n), stage: sort, colour: reducer.colour, shuffled: true });
    }
  });
  return found;
}

function drawArrows(stages, units) {
  const unit = rem();
  const all = connections(stages, units);
  const most = Math.max(...all.map(({ amount }) => amount));
  const thickness = ({ amount }) => (amount ? Math.max(1.5, (amount / most) * WIDEST_ARROW * unit) : 0);
  const shapes = [];
  // The arrows that end at one card lie side by side, under one head.
  for (const to of new Set(all.map((arrow) => arrow.to))) {
    const arrows = all.filter((arrow) => arrow.to === to && arrow.amount);
    if (!arrows.length) continue;
    const { left, middle } = edges(to);
    const [total, neck] = [sum(arrows, thickness), left - 0.65 * unit];
    const ahead = flags({ ahead: isAhead(arrows[0].stage) });
    const shape = (d, amount) => el(`path.arrow${ahead}`, { d, "--colour": arrows[0].colour, "data-amount": amount });
    let top = middle - total / 2;
    for (const arrow of arrows) {
      const [from, width] = [edges(arrow.from), thickness(arrow)];
      const [x, y] = [from.right, from.middle - width / 2];
      shapes.push(shape(`M${x} ${y}${curve(x, y, neck, top)}v${width}${curve(neck, top + width, x, y + width)}z`, arrow.amount));
      top += width;
      if (!arrow.shuffled && view.key === null) {
        shapes.push(el(`text.amount${ahead}`, { x: (x + left) / 2, y: y - 0.5 * unit }, brief(arrow.amount)));
      }
    }
    const wing = total / 2 + 0.28 * unit;
    shapes.push(shape(`M${neck} ${middle - wing}L${left - 1} ${middle}L${neck} ${middle + wing}z`));
  }
  if ($("stage-sort")) {
    const [before, after] = [edges($("stage-partition")), edges($("stage-sort"))];
    shapes.push(el("text.shuffle", { x: (before.right + after.left) / 2, y: after.middle }, "SHUFFLE"));
  }
  $("flow").querySelector(":scope > svg")?.remove();
  $("flow").prepend(el("svg", { "aria-hidden": true }, shapes, all.map((arrow) => threads(arrow, stages))));
}

/** Joins the followed key's rows in two cards: one to one where they are as many, else to the nearest in order. */
function threads({ from, to, stage, amount }, stages) {
  const rowsIn = (cell) => [...cell.querySelectorAll(".row.followed")].flatMap((row) => {
    const list = row.closest(".rows");
    const reach = list.clientHeight / 2; // a row may be scrolled out of sight
    const y = Math.min(Math.max(edges(row).middle, edges(list).middle - reach), edges(list).middle + reach);
    // A line of input may hold a one-word key several times.
    const mentions = cell.dataset.stage === "split" && followed().pieces.length === 1 ? row.querySelectorAll("mark").length : 1;
    return Array(mentions || 1).fill(y);
  });
  const [starts, ends] = [rowsIn(from), rowsIn(to)];
  if (!amount || !starts.length || !ends.length) return [];
  const [x1, x2] = [edges(from).right, edges(to).left];
  const lines = { sort: starts.length, map: ends.length }[stages[stage].name] ?? Math.max(starts.length, ends.length);
  const classes = flags({ ahead: isAhead(stage), inferred: ["map", "reduce"].includes(stages[stage].name) });
  return Array.from({ length: lines }, (_, at) => {
    const [y1, y2] = [starts, ends].map((rows) => rows[Math.floor((at * rows.length) / lines)]);
    return el(`path.thread${classes}`, { d: `M${x1} ${y1}${curve(x1, y1, x2, y2)}` });
  });
}
