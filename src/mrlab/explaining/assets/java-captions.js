// The sentences that explain each stage of a Java job, where they differ from those of a streaming step.

import { bold, el, joined } from "./dom.js";
import { count, number } from "./numbers.js";
import { lastLanes, taskCount } from "./steps.js";
import { code, visible } from "./text.js";

/** @typedef {(step: StepData, java: JavaJob) => Content} JavaCaption */

const NULL = "(null)";
const IDENTITY = /^(Identity)?(Mapper|Reducer)$/;
const MOST_NAMES = 3;
const NUMBERS = /^(Byte|Short|V?Int|V?Long|Float|Double)Writable\.Comparator$/;

/** Names a method, with its place in the user's code. @param {Method} method */
export const methodName = ({ class_name, name, place, is_hadoops }) => [
  is_hadoops ? ["Hadoop's ", code(class_name)] : code(`${class_name}.${name}()`),
  place && el("span.soft", null, " (", visible(place), ")"),
];

/** @type {(java: JavaJob, role: string) => Content} */
export const methodOf = (java, role) =>
  java.code[role]?.length ? joined(java.code[role].map(methodName), " or ") : `the ${role}`;

/** The older mapred interface has other names for these two. @param {JavaJob} java */
export const setupName = (java) => (java.new_api ? "setup()" : "configure()");

/** @param {JavaJob} java */
export const cleanupName = (java) => (java.new_api ? "cleanup()" : "close()");

/** Completes "Keys sort …". @type {(java: JavaJob) => Content} */
export function javaSortOrder(java) {
  const [{ class_name, is_hadoops }] = java.code.sort;
  if (is_hadoops && class_name === "Text.Comparator" && java.key_class === "Text") return "by their bytes";
  if (is_hadoops && NUMBERS.test(class_name) && class_name.startsWith(`${java.key_class}.`))
    return "as numbers, smallest first";
  return ["by ", methodOf(java, "sort")];
}

/** @type {(step: StepData, java: JavaJob, role: string, unit: string) => Content} */
function calls(step, java, role, unit) {
  const methods = java.code[role];
  const [title] = step.programs[role];
  if (methods.length === 1 && methods[0].is_hadoops && IDENTITY.test(methods[0].class_name)) {
    const passesOn = `Hadoop's own ${role} passes every record on as it is.`;
    return IDENTITY.test(title) ? passesOn : [code(title), ` does not override ${methods[0].name}(), so `, passesOn];
  }
  if (methods.some(({ name }) => name === "run"))
    return [`Each ${role} takes its ${unit}s through `, methodOf(java, role), "."];
  return [`Each ${role} calls `, methodOf(java, role), ` once for each ${unit}.`];
}

/** @type {(lanes: Lane[], java: JavaJob, unit: string) => Content} */
function outsideCalls(lanes, java, unit) {
  const notes = lanes.flatMap((lane) => Object.values(lane.output.notes));
  /** @param {string} name */
  const has = (name) => notes.some((note) => note.startsWith(name));
  return [
    has(setupName(java)) && [" A row marked ", code(setupName(java)), ` was written before the first ${unit}.`],
    has(cleanupName(java)) && [" A row marked ", code(cleanupName(java)), ` was written after the last ${unit}.`],
  ];
}

/** @param {Lane[]} lanes */
const sideFiles = (lanes) => lanes.flatMap((lane) => lane.files).filter((file) => !file.is_main);

/** @param {PartFile[]} files */
const fileNames = (files) => [
  joined(
    files.slice(0, MOST_NAMES).map(({ name }) => code(name)),
    ", ",
  ),
  files.length > MOST_NAMES && ` and ${number(files.length - MOST_NAMES)} more`,
];

/** @type {JavaCaption} */
export function split(step, java) {
  return [
    "Hadoop divides the data into ",
    bold(count(taskCount(step.mappers), "split")),
    ".",
    java.other_formats.length > 0 && [
      " ",
      joined(java.other_formats.map(code), " and "),
      " makes the records. Each row has a record's key and its value.",
    ],
  ];
}

/** @type {JavaCaption} */
export function map(step, java) {
  const rows = step.mappers.flatMap((lane) => lane.output.rows);
  const hasNull = rows.some(([, value, [key]]) => value === NULL || step.keys[key].text === NULL);
  const [key, value] = [bold("key"), bold("value")];
  return [
    [calls(step, java, "mapper", "input record"), " "],
    step.reducers.length
      ? ["What it writes has a ", key, " of class ", code(java.key_class), " and a ", value, " of class "]
      : ["What it writes has a ", key, " and a ", value],
    [step.reducers.length > 0 && code(java.value_class), "."],
    hasNull && [" A NullWritable shows as ", code(NULL), "."],
    outsideCalls(step.mappers, java, "input record"),
    !step.reducers.length &&
      sideFiles(step.mappers).length > 0 &&
      " A row marked with a file's name is a line of that file, cut at its first tab.",
  ];
}

/** @type {JavaCaption} */
export function partition(step, java) {
  const reducers = taskCount(step.reducers);
  const start = `Each mapper divides its records into ${number(reducers)} partitions`;
  if (step.partitioner === "class")
    return [start, ". For each record, ", methodOf(java, "partitioner"), " chooses one."];
  return [
    [start, " by ", bold(`key.hashCode() mod ${reducers}`), ". "],
    step.partitioner === "identity"
      ? el(
          "span.warning",
          null,
          code(java.key_class),
          " has no hashCode(), so equal keys may go to different reducers.",
        )
      : "Keys with the same hash meet at one reducer.",
  ];
}

/** @type {JavaCaption} */
export function grouping(_, java) {
  const neighbours = java.code.grouping
    ? ["Neighbours that ", methodOf(java, "grouping"), " finds equal are one "]
    : "Neighbours that sort as equal are one ";
  return [neighbours, bold("group"), ". Values are never sorted."];
}

/** @type {JavaCaption} */
export function reduce(step, java) {
  return [
    calls(step, java, "reducer", "group"),
    java.new_api && java.code.grouping && " The key moves on with each value that it takes.",
    outsideCalls(step.reducers, java, "group"),
    sideFiles(step.reducers).length > 0 &&
      " A row marked with a file's name went straight to that file, as those of MultipleOutputs do. Such rows are listed last.",
  ];
}

/** @type {JavaCaption} */
export function output(step) {
  const files = lastLanes(step).flatMap((lane) => lane.files);
  const ofMappers = step.reducers.length ? step.mappers.flatMap((lane) => lane.files) : [];
  return [
    `The ${step.reducers.length ? "reducers" : "mappers"} wrote ${count(files.length, "file")}. `,
    files.some((file) => !file.is_text) && "A SequenceFile or a compressed file is shown as text. ",
    ofMappers.length > 0 && ["The mappers also wrote ", fileNames(ofMappers), ", which the Map stage shows. "],
  ];
}
