// The stages of a step: each one's heading, boxes, and the sentence that explains it.

const program = (step, role) => el("code", { title: spelled(step.programs[role][1]) }, visible(step.programs[role][0]));
const separatorName = (text) => (text === "\t" ? "tab" : data(text));
const ruleWords = (rule) =>
  rule.numeric ? `as a number, ${rule.reverse ? "largest" : "smallest"} first` : `as text${rule.reverse ? ", backwards" : ""}`;
const hashedWords = (step) => step.partition.map((rule) => rule.fields).join(" and ") || "the key";
const sortWords = (step) => step.sort.map((rule) => `by ${rule.fields} ${ruleWords(rule)}`).join(", then ") || "by their bytes";

/** `side` names the lanes that a stage belongs to. `lines` marks what a script reads or writes, as against records. */
function stagesOf(step) {
  const { mappers, reducers } = step;
  const lastSide = reducers.length ? "reducers" : "mappers";
  return [
    {
      name: "split", title: "Splits", side: "mappers", lines: true, boxes: (lane) => [lane.input],
      summary: count(records(mappers, "input"), "line"), caption: splitCaption,
    },
    {
      name: "map", title: "Map", side: "mappers", boxes: (lane) => [lane.output],
      summary: count(records(mappers, "output"), "record"), caption: mapCaption,
    },
    step.programs.combiner && {
      name: "combine", title: "Combine", side: "mappers", boxes: sentBoxes,
      summary: count(sentRecords(mappers), "record"), caption: combineCaption,
    },
    reducers.length && {
      name: "partition", title: "Partition", side: "mappers", boxes: sentBoxes,
      summary: `for ${count(taskCount(reducers), "reducer")}`, caption: partitionCaption,
    },
    reducers.length && {
      name: "sort", title: "Sort & group", side: "reducers", boxes: (lane) => [lane.input],
      summary: count(sum(reducers, (lane) => lane.groups), "group"), caption: sortCaption,
    },
    reducers.length && {
      name: "reduce", title: "Reduce", side: "reducers", lines: true, boxes: (lane) => [lane.output],
      summary: count(records(reducers, "output"), "line"), caption: reduceCaption,
    },
    {
      name: "output", title: "Part files", side: lastSide, lines: true, boxes: (lane) => [lane.part],
      summary: count(records(step[lastSide], "part"), "line"), caption: outputCaption,
    },
  ].filter(Boolean);
}

function overviewCaption(step) {
  const { mappers, reducers } = step;
  const [read, written] = [records(mappers, "input"), records(mappers, "output")];
  const result = bold(count(records(lastLanes(step), "part"), "line"));
  return [
    `${count(taskCount(mappers), "mapper")} turned `, bold(count(read, "line")), " into ", bold(count(written, "record")),
    written > 0 && [" with ", bold(count(step.distinct_keys, "key"))], ". ",
    step.programs.combiner && written > 0 && ["The combiner left ", bold(number(sentRecords(mappers))), ". "],
    reducers.length ? [`${count(taskCount(reducers), "reducer")} wrote `, result, ". "] : "There is no reducer, so no shuffle. ",
    el("span.soft", null, written ? (view.key === null && "Click any key to follow it.") : read ? "The mappers wrote nothing." : "The input is empty."),
  ];
}

function splitCaption(step) {
  const source = stories.findLastIndex((earlier, at) => at < view.step && !earlier.side_output);
  const sideFiles = stories.slice(0, view.step).filter((earlier) => earlier.side_output);
  return [
    `${source < 0 ? "The input" : `The result of step ${source + 1}`} is cut into `, bold(count(taskCount(step.mappers), "split")),
    " by size, never inside a line. Each split gets a mapper of its own, which sees nothing of the others.",
    step.mappers.some((lane, at) => lane.number !== at) && " The longest split gets mapper 0.",
    sideFiles.length > 0 && [" Every task can also open ", joined(sideFiles.map((each) => data(each.side_output)), ", "), "."],
  ];
}

function mapCaption(step) {
  const separator = separatorName(step.map_separator);
  const rows = step.mappers.flatMap((lane) => lane.output.rows);
  const valueless = step.reducers.length > 0 && rows.length > 0 && rows.every(([, value]) => !value);
  return [
    "Each mapper pipes its lines through ", program(step, "mapper"), ". Every line that it prints is a record: ",
    step.key_fields === 1 ? ["the text before the first ", separator, " is the "] : step.key_fields > 99 ? "the whole line is the " : `the first ${step.key_fields} fields are the `,
    bold("key"), step.key_fields > 99 ? "." : [", and the rest is the ", bold("value"), "."],
    valueless && step.key_fields <= 99 && " Here the key takes the whole line, and the value is empty.",
  ];
}

function combineCaption(step) {
  return [
    "Before anything crosses the network, each mapper sorts its own records and runs ", program(step, "combiner"), " on them: ",
    bold(count(records(step.mappers, "output"), "record")), " in, ", bold(number(sentRecords(step.mappers))),
    " out. Hadoop may run a combiner any number of times, or not at all.",
  ];
}

function partitionCaption(step) {
  const reducers = taskCount(step.reducers);
  if (reducers === 1) {
    return ["With one reducer there is one partition, and every key goes to it.",
      !step.fixed_reducers && [" Draw the job with ", data("--reducers 3"), " to see the keys part ways."]];
  }
  return [
    `Each mapper deals its records into ${number(reducers)} partitions by `, bold(`hash(${hashedWords(step)}) mod ${reducers}`),
    `. All mappers use the same hash, so records that agree in ${hashedWords(step)} meet at one reducer.`,
  ];
}

function sortCaption(step) {
  return [
    "In the ", bold("shuffle"), `, each reducer fetches its partition from every mapper. Keys sort ${sortWords(step)}. `,
    step.partition.length && step.key_fields > 1
      ? "Values are never sorted, so all that must come in order is in the key."
      : ["Equal keys are now neighbours: a ", bold("group"), ". Values are never sorted."],
  ];
}

function reduceCaption(step) {
  if (["cat", "identity"].includes(step.programs.reducer[0])) {
    return "This step's reducer passes every record on as it is: the shuffle has done the work.";
  }
  return ["Each reducer pipes its sorted records through ", program(step, "reducer"),
    ", one line at a time. Nothing marks the end of a group: the script must notice that the key has changed."];
}

function outputCaption(step) {
  const next = `step ${view.step + 2}`;
  return [
    `Each ${step.reducers.length ? "reducer" : "mapper"} writes one part file, and a line with no separator gains one at its end. `,
    step.side_output
      ? ["Later steps get these files as one, ", data(step.side_output), `, and ${next} reads the same input as this step.`]
      : stories[view.step + 1] ? `These files are the input of ${next}.` : "Together, these files are the job's result.",
  ];
}
