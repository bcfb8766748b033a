// The panel of the followed key: its way through the stages, why it went to its reducer, and why it sorts there.

const line = (...children) => el("p", null, children);
const aside = (...children) => el("p.soft", null, children);

function drawFollow() {
  const panel = $("follow");
  panel.hidden = view.key === null;
  if (panel.hidden) return;
  panel.style.setProperty("--colour", colourOf(followed().reducer));
  const close = el("button.close", { onclick: () => show({ key: null }), "aria-label": "Stop following" }, "✕");
  const shuffled = story().reducers.length > 0;
  fill(panel, journey(), shuffled ? [whyThisReducer(), whyThisPlace()] : noShuffle(), close);
}

function journey() {
  const stop = (stage, at) => {
    const boxes = story()[stage.side].flatMap(stage.boxes);
    // Only records are counted in full. Of lines, a sample knows the first few.
    const lines = sum(boxes, (box) => box.rows.filter(isFollowed).length);
    const atLeast = boxes.some((box) => box.rows.length < box.count && box.rows.filter(isFollowed).length >= story().per_key);
    const amount = stage.lines ? number(lines) + (atLeast ? "+" : "") : number(tallied(boxes));
    const properties = { "aria-current": at === view.stage, "data-stage": stage.name, onclick: () => show({ stage: at }) };
    return el("button", properties, bold(amount), el("span", null, stage.name));
  };
  return el("section", null,
    el("h2", null, "Following ", el("span.key.data.chosen", null, keyText(followed().text))),
    el("div.journey", null, stagesOf(story()).map(stop)),
    aside(evidence()), onward());
}

const tallied = (boxes) => sum(boxes, (box) => box.tally[view.key] ?? 0);
const writtenRecords = () => tallied(story().mappers.map((lane) => lane.output));

function evidence() {
  const { mappers, reducers } = story();
  const links = [...mappers.map((lane) => lane.input), ...reducers.map((lane) => lane.output)].map((box) => box.links[view.key]);
  const how = [
    links.includes("key") && "start with the key",
    links.includes("text") && "hold the key's text",
    links.includes("position") && "stand at the record's position",
  ].filter(Boolean);
  const lost = reducers.length > 0 && !reducers.some((lane) => holds(lane.output, view.key));
  return [
    how.length > 0 && `Dotted threads are inferred: those lines ${how.join(" or ")}. `,
    !mappers.some((lane) => holds(lane.input, view.key)) && (writtenRecords() ? "No line of input was traced to it. " : "No mapper wrote it: the combiner did. "),
    lost && "No line of its reducer was traced to it.",
  ];
}

/** The keys that the next step makes of the followed key's lines. */
function onward() {
  const next = stories[view.step + 1];
  if (!next || story().side_output) return null;
  const lines = new Set(lastLanes(story()).flatMap((lane) => lane.part.rows.filter(isFollowed)).map(([, text]) => text));
  const rows = next.mappers.flatMap((lane) => lane.input.rows).filter(([, text]) => lines.has(text));
  const keys = [...new Set(rows.flatMap((row) => row[2]))].slice(0, 4);
  const buttons = keys.map((key) => keyButton(key, next.keys[key].text, view.step + 1));
  return keys.length > 0 && line(`In step ${view.step + 2}: `, joined(buttons, " "));
}

function whyThisReducer() {
  const step = story();
  const { hashed, hash, reducer, standing } = followed();
  const reducers = taskCount(step.reducers);
  const title = el("h2", null, `Why reducer ${standing?.reducer ?? reducer}?`);
  if (reducers === 1) return el("section", null, title, line("It is the only one, so Hadoop does not work out a hash."));
  const recipe = {
    hash: "HashPartitioner starts at 1, and for each byte of the key multiplies by 31 and adds the byte, keeping 31 bits.",
    fields: step.partition.length
      ? [`KeyFieldBasedPartitioner hashes only ${hashedWords(step)} (`, data(step.partition.map((rule) => rule.option).join(" ")),
        "), so every key with ", data(hashed), " comes here."]
      : "KeyFieldBasedPartitioner with no options takes Java's hash of the whole key as a string.",
    offset: "The key is the line's offset in its file, and a number is its own hash.",
  }[step.partitioner];
  return el("section", null, title,
    el("div.sum", null,
      el("span", null, "hash(", el("span.key", null, keyText(hashed)), `) = ${hash}`),
      el("span", null, `${hash} mod ${reducers} = `, bold(String(reducer)))),
    aside(recipe),
    standing && standing.reducer !== reducer
      && el("p.warning", null, "The combiner changed a key into this one, and Hadoop does not partition a second time."));
}

function whyThisPlace() {
  const { standing } = followed();
  if (!standing) {
    return el("section", null, el("h2", null, "No reducer got it"), line("The combiner dropped its records, or changed their key."));
  }
  return el("section", null,
    el("h2", null, `Why group ${number(standing.group)} of ${number(standing.groups)}?`),
    standing.before ? comparison("After", standing.before) : line("No key at this reducer sorts before it."),
    standing.after ? comparison("Before", standing.after) : line("No key at this reducer sorts after it."),
    aside(`Keys sort ${sortWords(story())}.`));
}

function comparison(side, neighbour) {
  const known = neighbour.text.includes(CUT) ? -1 : story().keys.findIndex(({ text }) => text === neighbour.text);
  const key = known < 0 ? el("span.key.data", null, keyText(neighbour.text)) : keyButton(known);
  return line(bold(side), " ", key, ": ", difference(neighbour, side === "After"), ".");
}

function difference({ rule: at, own, other, characters, codes }, comesLater) {
  if (at === null) return "the two tie in every sorted field, so their order is chance";
  const rule = story().sort[at];
  if (own === null || other === null) return `a key lacks ${rule.fields}, so Hadoop's order is not reliable`;
  const tied = story().sort.slice(0, at).map((earlier) => earlier.fields).join(" and ");
  const place = rule && [tied && `they tie in ${tied}, and `, `in ${rule.fields}, `];
  const greater = comesLater !== Boolean(rule?.reverse);
  const reversed = rule?.reverse && (rule.numeric ? ", and the largest goes first" : ", and the order is reversed");
  if (!characters) return [place, data(own), greater ? " > " : " < ", data(other), reversed];
  if (characters.includes("")) return [place, "one is the start of the other, and the shorter is less", reversed];
  const character = (side) => [data(characters[side]), el("span.soft", null, ` (hex ${codes[side]})`)];
  return [place, "at the first difference, ", character(0), greater ? " > " : " < ", character(1), reversed];
}

function noShuffle() {
  return el("section", null, el("h2", null, "No shuffle"),
    line("This step has no reducer. Its records are not partitioned, sorted or grouped: each stays where its mapper wrote it."));
}
