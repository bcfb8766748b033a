// Below the flow: the reducers' load, the heaviest keys, the combiner's saving, times, counters and logs.

const panel = (name, title, ...children) => el(`section.panel${name}`, null, el("h2", null, title), children);
const share = (part, whole) => `${whole ? (100 * part) / whole : 0}%`;
const bar = (part, whole, classes = "") => part > 0 && el(`span.bar${classes}`, { "--size": share(part, whole) });
const barRow = (name, colour, slices, amount) =>
  [name, el("span.track", { "--colour": colour }, slices), el("span", null, amount)];
const bars = (rows) => el(`div.bars${flags({ dense: rows.length > 12 })}`, null, rows);
const label = (text) => el("span", null, text);

function drawCharts() {
  const step = story();
  const written = records(step.mappers, "output");
  fill($("charts"),
    step.reducers.length > 0 && loadChart(step),
    written > 0 && heaviestChart(step, written),
    written > 0 && step.programs.combiner && combinerChart(step, written),
    timeChart(step), counterTables(step), step.logs.length > 0 && logList(step));
}

function loadChart(step) {
  const own = step.reducers.filter((lane) => lane.number !== null);
  const total = records(step.reducers, "input");
  const busiest = own.reduce((most, lane) => (lane.input.count > most.input.count ? lane : most));
  const most = busiest.input.count;
  // A family's records are known as the mappers wrote them, which is what its reducer gets if nothing combines.
  const received = (heavy, lane) => step.programs.combiner
    ? (step.partition.length ? 0 : (lane.input.tally[heavy.key] ?? 0))
    : (step.keys[heavy.key].reducer === lane.number ? heavy.records : 0);
  const row = (lane) => {
    if (lane.number === null) {
      const mean = lane.input.count / lane.tasks;
      return barRow(label(`${number(lane.tasks)} others, mean`), NEUTRAL, bar(mean, most), number(Math.round(mean * 10) / 10));
    }
    const slices = step.heaviest.map((heavy) => ({ heavy, size: received(heavy, lane) })).filter(({ size }) => size > most / 50);
    const slice = ({ heavy, size }) => el(
      "button.bar.data",
      { "--size": share(size, most), title: `${spelled(heavyText(heavy))}: ${number(size)}`, onclick: () => show({ key: heavy.key }) },
      size / most > Math.min(0.3, 0.035 * (textWidth(heavyText(heavy)) + 1)) && visible(heavyText(heavy)),
    );
    const rest = bar(lane.input.count - sum(slices, ({ size }) => size), most, ".pale");
    return barRow(label(laneName(lane, "Reducer")), colourOf(lane.number), [slices.map(slice), rest], number(lane.input.count));
  };
  const [reducers, idle] = [taskCount(step.reducers), own.filter((lane) => !lane.input.count).length];
  return panel(".load", "Reducer load",
    line("The records that each reducer read. ",
      reducers > 1 && total > 0 && `Reducer ${busiest.number} got ${percent(most, total)}, or ${(most * reducers / total).toFixed(1)} times an even share. `,
      idle > 0 && own.length === reducers && `Idle: ${number(idle)} of ${reducers}.`),
    bars(step.reducers.map(row)));
}

function heaviestChart(step, written) {
  const row = (heavy) => barRow(
    keyButton(heavy.key, heavyText(heavy)), colourOf(step.keys[heavy.key].reducer),
    bar(heavy.records, step.heaviest[0].records), number(heavy.records));
  const what = step.partition.length ? `Keys that agree in ${hashedWords(step)} count as one. ` : "";
  return panel(".heaviest", "Heaviest keys",
    line(`The records that the mappers wrote. ${what}The first has ${percent(step.heaviest[0].records, written)} of them.`),
    bars(step.heaviest.map(row)));
}

function combinerChart(step, written) {
  const sent = sentRecords(step.mappers);
  const most = Math.max(...step.reducers.flatMap((lane) => [lane.uncombined, lane.input.count]));
  const row = (lane) => barRow(
    label(laneName(lane, "Reducer")), colourOf(lane.number),
    [bar(lane.input.count, most), bar(lane.uncombined - lane.input.count, most, ".pale")],
    `${number(lane.uncombined)} → ${number(lane.input.count)}`);
  return panel(".saving", "What the combiner saved",
    el("p.figure", null, sent < written ? percent(written - sent, written) : "Nothing"),
    line(`The mappers wrote ${count(written, "record")}, and ${number(sent)} crossed the network.`),
    bars(step.reducers.map(row)));
}

function timeChart(step) {
  const mappers = [...step.mappers].sort((a, b) => (a.number ?? Infinity) - (b.number ?? Infinity));
  const end = Math.max(0, ...[...step.mappers, ...step.reducers].map((lane) => lane.ended));
  const row = (noun, colour) => (lane) => barRow(
    label(laneName(lane, noun)), colour(lane),
    el("span.bar", { "--from": share(lane.started, end), "--size": share(lane.ended - lane.started, end) }),
    seconds(lane.ended - lane.started));
  return panel(".times", "Time of each task",
    line(`${seconds(end)} in all on the local engine, which runs one task at a time on each core.`),
    bars([...mappers.map(row("Mapper", () => NEUTRAL)), ...step.reducers.map(row("Reducer", (lane) => colourOf(lane.number)))]));
}

function counterTables(step) {
  const table = (group) => el("table", null,
    el("tr", null, el("th", { colspan: 2 }, visible(group))),
    step.counters.filter(([own]) => own === group).map(([, name, value]) => el("tr", null, el("td", null, visible(name)), el("td", null, value))));
  return panel(".wide", "Counters",
    el("div.counters", null, [...new Set(step.counters.map(([group]) => group))].map(table)),
    step.counters_left_out > 0 && line(`${count(step.counters_left_out, "more counter")} did not fit the page.`));
}

function logList(step) {
  const log = ([task, text]) => [el("h3", null, task), el("pre", null, joined(text.trimEnd().split("\n").map((each) => visible(each)), "\n"))];
  return panel(".wide.logs", "Standard error", step.logs.map(log),
    line("The end of what each task wrote. ", data("mrlab logs"), " has more", step.logs_left_out > 0 && `, and ${count(step.logs_left_out, "other task")}`, "."));
}
