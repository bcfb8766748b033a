// The cards of the flow: one task at one stage, with its records.

const FOLLOWED_ROWS = 6;
const LONG_ROW = 60; // characters

function card(title, amount, body, { colour, folded } = {}) {
  const heading = el("h3", null, el("span", null, title),
    amount !== null && el("span.soft", { title: number(amount) }, short(amount)));
  return el(`div.card${flags({ coloured: colour, folded })}`, { "--colour": colour }, heading, body);
}

const remark = (text, warning) => el(`p.remark${flags({ warning })}`, null, text);
const isFollowed = ([, , keys]) => keys.includes(view.key);

/** The first rows, but always some of the followed key's. */
function rowsOnShow(rows, most) {
  if (rows.length <= most + 1) return rows;
  const own = rows.filter(isFollowed).slice(0, Math.min(most, FOLLOWED_ROWS));
  const kin = view.key === null ? [] : rows.filter(([, , keys]) => keys.some(isKin));
  const chosen = new Set([...new Set([...own, ...kin, ...rows])].slice(0, most));
  return rows.filter((row) => chosen.has(row));
}

/** A box's rows, with a line for each run that is left out. */
function rowList(box, name, most, drawRow, { grouped, gaps = true } = {}) {
  const open = view.opened.has(name);
  const rows = open ? box.rows : rowsOnShow(box.rows, most);
  const toggle = () => {
    view.opened[open ? "delete" : "add"](name);
    draw();
  };
  const gap = (size) => size > 0 && (rows.length < box.rows.length
    ? el("button.gap", { onclick: toggle, title: "Show the rest" }, `⋮ ${number(size)} more`)
    : el("span.gap", { title: "Not in the sample" }, `⋮ ${number(size)} more`));
  const children = [];
  let next = 0;
  let group = null;
  // Where a sample's rows are scattered, one line at the end stands for all the gaps.
  gaps &&= open || rows.filter(([place], at) => place !== (rows[at - 1]?.[0] ?? -1) + 1).length <= Math.min(3, most / 2);
  for (const [at, row] of rows.entries()) {
    const [place, , keys] = row;
    if (gaps) children.push(gap(place - next));
    const previous = rows[at - 1]?.[2][0];
    if (grouped && (keys[0] !== previous || (gaps && place > next))) {
      children.push((group = el(`div.group${flags({ kindred: place === next && areKin(keys[0], previous) })}`)));
    }
    if (grouped) group.append(drawRow(row));
    else children.push(drawRow(row));
    next = place + 1;
  }
  const cutShort = rows.length === box.rows.length && rows.some(([, text]) => text.length > LONG_ROW);
  children.push(gap(box.count - (gaps ? next : rows.length)));
  if (open || cutShort) children.push(el("button.gap", { onclick: toggle }, open ? "Show less" : "Show in full"));
  return el(`div.rows${flags({ open })}`, { "data-box": name }, children, !box.count && remark("nothing"));
}

function rowElement(row, whole, ...children) {
  const keys = row[2];
  const kin = view.key !== null && keys.some(isKin);
  // A line may hold several keys: each click takes the next, and a click after the last lets go.
  const onclick = () => getSelection().isCollapsed && show({ key: keys[keys.indexOf(view.key) + 1] ?? null });
  const link = keys.length ? { "data-keys": keys.join(" "), onclick } : {};
  return el(`div.row${flags({ followed: isFollowed(row), kin })}`, { title: spelled(whole), ...link }, children);
}

function recordRow(row, separator, note) {
  const { text, reducer } = story().keys[row[2][0]];
  const key = el("span.key", { "--colour": colourOf(reducer) }, keyText(text));
  return rowElement(row, text + separator + row[1], key, visible(separator + row[1]), note && el("span.from", null, note));
}

function lineRow(row, label) {
  const lineNumber = label && el("span.number", null, label);
  const pieces = isFollowed(row) ? followed().pieces : [];
  // A followed line shows only its first few dozen characters, and the key should be among them.
  const at = pieces.length && !view.opened.size ? row[1].toLowerCase().indexOf(pieces[0].toLowerCase()) : -1;
  const text = at > LONG_ROW / 2 && row[1].length > LONG_ROW ? CUT + row[1].slice(at - 12).replace(/^\p{Cs}/u, "") : row[1];
  return rowElement(row, row[1], lineNumber, visible(text, pieces), !text && "\u00a0");
}

/** What a mapper's combiner wrote for all reducers, as one box. */
function combinedBox(lane) {
  const box = { count: 0, rows: [] };
  for (const share of sentBoxes(lane)) {
    box.rows.push(...share.rows.map(([place, ...rest]) => [box.count + place, ...rest]));
    box.count += share.count;
  }
  return box;
}

/** For each stage, the card of one lane. `room` has the rows that a card may take, and the reducers on show. */
const CARDS = {
  split(lane, name, room) {
    const { input, first_line: first, number: task } = lane;
    const numbered = task !== null && first !== null;
    const span = numbered && (input.count > 1 ? `lines ${number(first)}–${number(first + input.count - 1)}` : `line ${number(first)}`);
    const digits = String(first + Math.min(input.count, room.rows) - 1).length;
    const label = ([place]) => numbered && String(first + place).padStart(digits, "\u00a0");
    return card(task === null ? laneName(lane, "split") : visible(lane.file), null, [
      numbered && input.count > 0 && remark(span),
      rowList(input, name, Math.max(room.rows - 1, 1), (row) => lineRow(row, label(row))),
    ]);
  },

  map(lane, name, room) {
    const rows = rowList(lane.output, name, room.rows, (row) => recordRow(row, story().map_separator));
    return card(laneName(lane, "Mapper"), lane.output.count, rows);
  },

  combine(lane, name, room) {
    const box = combinedBox(lane);
    const origin = ([, , [key]]) => {
      const [before, after] = [lane.output.tally[key] ?? 0, sum(sentBoxes(lane), (share) => share.tally[key] ?? 0)];
      return after === 1 && before > 1 && `from ${brief(before)}`;
    };
    const rows = rowList(box, name, room.rows, (row) => recordRow(row, story().reduce_separator, origin(row)));
    return card(lane.number === null ? "Combiners" : `Combiner ${lane.number}`, box.count, rows);
  },

  partition(lane, name, room) {
    const most = Math.floor(room.rows / room.reducers.length) - 1;
    const shares = room.reducers.map((unit, at) => {
      const boxes = unit.lanes.map((reducer) => lane.sent[reducer]).filter(Boolean);
      const amount = sum(boxes, (box) => box.count);
      const reducer = story().reducers[unit.lanes[0]];
      const drawRow = (row) => recordRow(row, story().reduce_separator);
      const rows = !unit.folded && boxes[0]?.rows.length > 0 && (most > 0 || holds(boxes[0], view.key))
        && rowList(boxes[0], `${name}-${unit.lanes[0]}`, Math.max(most, 1), drawRow, { gaps: false });
      const title = unit.folded || reducer.number === null ? "for others" : `for reducer ${reducer.number}`;
      const share = card(title, amount, rows, { colour: unit.colour, folded: unit.folded });
      Object.assign(share.dataset, { share: at, amount });
      return share;
    });
    return el("div.shares", null, shares);
  },

  sort(lane, name, room) {
    const rows = rowList(lane.input, name, room.rows, (row) => recordRow(row, story().reduce_separator), { grouped: true });
    return card(lane.number === null ? laneName(lane, "Reducer") : `To reducer ${lane.number}`, lane.input.count, rows, room);
  },

  reduce(lane, name, room) {
    const dropped = lane.output.count > lane.part.count && remark("Hadoop drops what a reducer with no input prints.", true);
    const rows = rowList(lane.output, name, room.rows, (row) => lineRow(row));
    return card(laneName(lane, "Reducer"), lane.output.count, [rows, dropped], room);
  },

  output(lane, name, room) {
    const title = lane.number === null ? laneName(lane, "file") : lane.part_name || "no file";
    return card(title, lane.part.count, rowList(lane.part, name, room.rows, (row) => lineRow(row)), room);
  },
};

/** One card for all the tasks that have no room. At a side's first stage it has a button for each. */
function foldedCard(stage, unit) {
  const lanes = story()[stage.side];
  const boxes = unit.lanes.flatMap((at) => stage.boxes(lanes[at]));
  const title = `${number(taskCount(unit.lanes.map((at) => lanes[at])))} more`;
  const button = (at) => el(
    `button${flags({ holds: laneHolds(lanes[at]) })}`,
    { title: `Show ${laneName(lanes[at], stage.side.slice(0, -1))}`, onclick: () => pickLane(stage.side, at) },
    String(lanes[at].number ?? "rest"),
  );
  const buttons = ["split", "sort"].includes(stage.name) && el("div.tasks", null, unit.lanes.map(button));
  const noun = stage.lines ? "line" : "record";
  return card(title, null, [remark(count(sum(boxes, (box) => box.count), noun)), buttons], { folded: true });
}

const laneHolds = (lane) => holds(lane.input, view.key) || holds(lane.output, view.key);

function pickLane(side, at) {
  view.picked[side].unshift(at);
  draw();
}
