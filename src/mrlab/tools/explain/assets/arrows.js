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
    const colour = { "--colour": arrows[0].colour };
    let top = middle - total / 2;
    for (const arrow of arrows) {
      const [from, width] = [edges(arrow.from), thickness(arrow)];
      const [x, y] = [from.right, from.middle];
      const d = `M${x} ${y}${curve(x, y, neck, top + width / 2)}`;
      shapes.push(el(`path.arrow${ahead}`, { d, "stroke-width": width, "data-amount": arrow.amount, ...colour }));
      top += width;
      if (!arrow.shuffled && view.key === null) {
        shapes.push(el(`text.amount${ahead}`, { x: (x + left) / 2, y: y - width / 2 - 0.5 * unit }, brief(arrow.amount)));
      }
    }
    const wing = total / 2 + 0.28 * unit;
    const d = `M${neck} ${middle - wing}L${left - 1} ${middle}L${neck} ${middle + wing}z`;
    shapes.push(el(`path.arrow.head${ahead}`, { d, ...colour }));
  }
  if ($("stage-sort")) {
    const [before, after] = [edges($("stage-partition")), edges($("stage-sort"))];
    shapes.push(el("text.shuffle", { x: (before.right + after.left) / 2, y: after.middle }, "SHUFFLE"));
  }
  $("flow").querySelector(":scope > svg")?.remove();
  $("flow").prepend(el("svg", { "aria-hidden": true }, shapes, all.map((arrow) => threads(arrow, stages))));
}

/** Joins the followed key's rows in two cards. Which row became which is not known, so they pass through one strand. */
function threads({ from, to, stage, amount }, stages) {
  const rowsIn = (cell) => [...cell.querySelectorAll(".row.followed")].map((row) => {
    const list = row.closest(".rows");
    const reach = list.clientHeight / 2; // a row may be scrolled out of sight
    return Math.min(Math.max(edges(row).middle, edges(list).middle - reach), edges(list).middle + reach);
  });
  const [starts, ends] = [rowsIn(from), rowsIn(to)];
  if (!amount || !starts.length || !ends.length) return [];
  const { name } = stages[stage];
  const classes = flags({ ahead: isAhead(stage), inferred: name === "map" || name === "reduce" });
  const strand = (x1, y1, x2, y2) => el(`path.thread${classes}`, { d: `M${x1} ${y1}${curve(x1, y1, x2, y2)}` });
  const [left, right] = [edges(from).right, edges(to).left];
  const single = starts.length === 1 || ends.length === 1;
  if (single && name !== "sort") return starts.flatMap((y1) => ends.map((y2) => strand(left, y1, right, y2)));
  if (name === "output" && starts.length === ends.length) return starts.map((y, at) => strand(left, y, right, ends[at]));
  const mean = (rows) => sum(rows, (y) => y) / rows.length;
  const between = (mean(starts) + mean(ends)) / 2;
  const [fan, y1, y2] = name === "sort" ? [rem(), mean(starts), mean(ends)] : [(right - left) / 2, between, between];
  return [
    starts.map((y) => strand(left, y, left + fan, y1)),
    strand(left + fan, y1, right - fan, y2),
    ends.map((y) => strand(right - fan, y2, right, y)),
  ];
}
