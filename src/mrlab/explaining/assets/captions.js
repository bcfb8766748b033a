// The sentences that explain the whole run and each stage.

import { bold, el, joined } from "./dom.js";
import * as java from "./java-captions.js";
import { count, number } from "./numbers.js";
import { inputNoun, lastLanes, sentRecords, steps, taskCount, total } from "./steps.js";
import { code, spelledOut, visible } from "./text.js";

/** @typedef {(step: StepData) => Content} Caption */

// With more key fields than this, the job means the whole line to be the key.
const MOST_KEY_FIELDS = 99;

const list = new Intl.ListFormat("en-GB");

/** @type {(step: StepData, role: string) => HTMLElement} */
export function programName(step, role) {
  const [title, command] = step.programs[role];
  return el("code", { title: spelledOut(command) }, visible(title));
}

/** @param {StepData} step */
export const partitionFields = (step) => step.partition.map((rule) => rule.fields).join(" and ") || "the key";

/** @param {StepData} step */
export const sortOrder = (step) =>
  step.java ? java.javaSortOrder(step.java) : step.sort.map(ruleOrder).join(", then ") || "by their bytes";

/** @param {Rule} rule */
function ruleOrder({ fields, numeric, reverse }) {
  if (numeric) return `by ${fields} as a number, ${reverse ? "largest" : "smallest"} first`;
  return `by ${fields} as text${reverse ? ", backwards" : ""}`;
}

/** @type {(step: StepData, following: boolean) => Content} */
export function overview(step, following) {
  const { mappers, reducers } = step;
  const [read, written] = [total(mappers, "input"), total(mappers, "output")];
  const result = bold(count(total(lastLanes(step), "part"), "line"));
  const nothingWritten = read ? "The mappers wrote nothing." : "The input is empty.";
  return [
    step.round !== null && bold(`Round ${step.round} of ${step.rounds}. `),
    [
      `${count(taskCount(mappers), "mapper")} turned `,
      bold(count(read, inputNoun(step))),
      " into ",
      bold(count(written, "record")),
    ],
    written > 0 && [" with ", bold(count(step.distinct_keys, "key"))],
    ". ",
    step.programs.combiner && written > 0 && ["The combiner left ", bold(number(sentRecords(mappers))), ". "],
    reducers.length
      ? [`${count(taskCount(reducers), "reducer")} wrote `, result, ". "]
      : "There is no reducer, so no shuffle. ",
    el("span.soft", null, written ? !following && "Click any key to follow it." : nothingWritten),
  ];
}

/** @type {Caption} */
export function split(step) {
  const sources = list.format(step.reads.map(({ label }) => label)) || "the input";
  const sideFiles = step.side_files.map(([name, label]) => [code(name), ` from ${label}`]);
  return [
    `This ${step.java ? "job" : "step"} reads from ${sources}. `,
    step.java
      ? java.split(step, step.java)
      : ["Hadoop cuts the data into ", bold(count(taskCount(step.mappers), "split")), " by size, never inside a line."],
    " Each split gets a mapper of its own, which sees nothing of the others.",
    step.mappers.some((lane, at) => lane.number !== at) && " The longest split gets mapper 0.",
    sideFiles.length > 0 && [" Every task can also open ", joined(sideFiles, " and "), "."],
  ];
}

/** @type {Caption} */
export function map(step) {
  if (step.java) return java.map(step, step.java);
  const start = [
    "Each mapper pipes its lines through ",
    programName(step, "mapper"),
    ". Every line that it prints is a record: ",
  ];
  if (step.key_fields > MOST_KEY_FIELDS) return [start, "the whole line is the ", bold("key"), "."];
  const separator = step.map_separator === "\t" ? "tab" : code(step.map_separator);
  const rows = step.mappers.flatMap((lane) => lane.output.rows);
  const noValues = step.reducers.length > 0 && rows.length > 0 && rows.every(([, value]) => !value);
  return [
    start,
    step.key_fields === 1
      ? ["the text before the first ", separator, " is the "]
      : `the first ${step.key_fields} fields are the `,
    [bold("key"), ", and the rest is the ", bold("value"), "."],
    noValues && " Here the key takes the whole line, and the value is empty.",
  ];
}

/** @type {Caption} */
export function combine(step) {
  const order = taskCount(step.reducers) > 1 ? "by reducer and then by key," : "by key";
  return [
    [
      `Each mapper sorts its own records ${order} and runs `,
      step.java?.code.combiner ? java.methodOf(step.java, "combiner") : programName(step, "combiner"),
      " on them before they cross the network: ",
    ],
    [bold(count(total(step.mappers, "output"), "record")), " in, ", bold(number(sentRecords(step.mappers))), " out."],
    " Hadoop may run a combiner any number of times, or not at all.",
  ];
}

/** @type {Caption} */
export function partition(step) {
  const [reducers, fields] = [taskCount(step.reducers), partitionFields(step)];
  if (reducers === 1) {
    return [
      "With one reducer there is one partition, and every key goes to it.",
      !step.fixed_reducers && [" Draw the job with ", code("--reducers 3"), " to see how the keys are divided."],
    ];
  }
  if (step.java) return java.partition(step, step.java);
  return [
    [
      `Each mapper divides its records into ${number(reducers)} partitions by `,
      bold(`hash(${fields}) mod ${reducers}`),
    ],
    `. All mappers use the same hash, so records that agree in ${fields} meet at one reducer.`,
  ];
}

/** @type {Caption} */
export function sort(step) {
  const start = [
    "In the ",
    bold("shuffle"),
    ", each reducer fetches its partition from every mapper. Keys sort ",
    sortOrder(step),
    ". ",
  ];
  if (step.java) return [start, java.grouping(step, step.java)];
  return [
    start,
    step.partition.length && step.key_fields > 1
      ? "Values are never sorted, so all that must come in order is in the key."
      : ["Equal keys are now neighbours: a ", bold("group"), ". Values are never sorted."],
  ];
}

/** @type {Caption} */
export function reduce(step) {
  if (step.java) return java.reduce(step, step.java);
  const [title] = step.programs.reducer;
  if (["cat", "identity"].includes(title))
    return "This step's reducer passes every record on as it is: the shuffle has done the work.";
  if (title === "aggregate")
    return "Hadoop's built-in reducer writes one line for each group. The start of the key names its function.";
  return [
    ["Each reducer pipes its sorted records through ", programName(step, "reducer"), ", one line at a time."],
    " Nothing marks the end of a group: the script must notice that the key has changed.",
  ];
}

/** @type {Caption} */
export function output(step) {
  const isResult = step.java ? step.java.in_result : step === steps.at(-1);
  const isLastJob = !step.java || step.job === step.java.jobs;
  return [
    step.java
      ? java.output(step, step.java)
      : [
          `Each ${step.reducers.length ? "reducer" : "mapper"} writes one part file. `,
          gainedSeparator(step) && "A line that had no separator has gained one at its end. ",
        ],
    step.side_output &&
      isLastJob &&
      !isResult && ["Later tasks can open these files as one, ", code(step.side_output), ". "],
    step.read_by.length > 0 &&
      `${step.java ? "They are read by" : "These files are the input of"} ${list.format(step.read_by)}. `,
    isResult && (step.java ? "The run's result has files from here." : "Together, these files are the job's result."),
  ];
}

/** @param {StepData} step */
function gainedSeparator(step) {
  // A mapper's rows hold only the values, and its part file holds whole lines.
  if (!step.reducers.length) return step.mappers.some((lane) => lane.output.rows.some(([, value]) => !value));
  return step.reducers.some((lane) => {
    const printed = new Map(lane.output.rows.map(([position, text]) => [position, text]));
    return lane.part.rows.some(([position, text]) => printed.get(position) === text.slice(0, -1));
  });
}
