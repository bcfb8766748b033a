// For a Java job, says which lines belong to the followed key, and which of the job's code decided its way.

import { bold, el, paragraph } from "./dom.js";
import { cleanupName, methodOf, setupName } from "./java-captions.js";
import { count, number, sum } from "./numbers.js";
import { inputNoun, lastLanes, taskCount } from "./steps.js";
import { code } from "./text.js";
import { currentStep, findingsIn, followedIn } from "./view.js";

/** @typedef {import("./evidence.js").Evidence} Evidence */

const list = new Intl.ListFormat("en-GB");

/** Where some rows cannot be tied to a key, the count of the others is only a lower bound. @type {(tied: number, inDoubt: boolean) => string} */
function amountOf(tied, inDoubt) {
  if (!tied) return inDoubt ? "?" : "none";
  return number(tied) + (inDoubt ? "+" : "");
}

/** @param {(string | false)[]} sentences */
const prose = (...sentences) => sentences.filter(Boolean).join(" ");

/** @type {(java: JavaJob) => Evidence} */
export function javaInputEvidence(java) {
  const step = currentStep();
  const findings = step.mappers.flatMap((lane) => findingsIn(lane.input));
  const noun = inputNoun(step);
  const [late, untraced] = [findings.includes("cleanup"), findings.includes("untraced")];
  return {
    amount: amountOf(
      sum(step.mappers, (lane) => followedIn(lane.input)),
      late || untraced,
    ),
    reason: prose(
      !findings.length && "No mapper wrote this key: the combiner did.",
      findings.includes("observed") && `map() wrote it during its call for each highlighted ${noun}.`,
      findings.includes("setup") && `${setupName(java)} wrote it before the first ${noun}.`,
      late && `${cleanupName(java)} wrote it after the last ${noun}, so mrlab cannot tell from which ${noun}s.`,
      untraced && `It was written outside map() or through a buffer, so mrlab cannot tell from which ${noun}s.`,
    ),
  };
}

/** @type {(java: JavaJob, excerpt: "output" | "part") => Evidence} */
export function javaOutputEvidence(java, excerpt) {
  const step = currentStep();
  const lanes = lastLanes(step);
  const findings = lanes.flatMap((lane) => [...findingsIn(lane.output), ...findingsIn(lane[excerpt])]);
  const [late, untraced] = [findings.includes("cleanup"), findings.includes("untraced")];
  const [called, buffered] = [findings.includes("observed"), findings.includes("buffered")];
  const written = sum(lanes, (lane) => followedIn(lane.output));
  const unread = findings.includes("unread") && !called;
  return {
    amount: amountOf(
      sum(lanes, (lane) => followedIn(lane[excerpt])),
      late || untraced || (buffered && written > 0),
    ),
    reason: prose(
      called && written > 0 && "reduce() wrote the highlighted rows during its call for this key's group.",
      called && !written && !untraced && "reduce() wrote nothing during its call for this key's group.",
      unread && !untraced && "The reducer's own run() never asked for this group.",
      late && `${cleanupName(java)} wrote rows after the last group, and mrlab cannot tell from which groups.`,
      untraced && "Rows were written outside reduce() or through a buffer, and mrlab cannot tell for which groups.",
      buffered && written > 0 && "mrlab cannot tell which rows became some lines of the file.",
    ),
  };
}

/** @type {(key: Key, java: JavaJob) => Content} */
export function javaPartitionReason({ hash, reducer, other_reducers, by_combiner }, java) {
  const step = currentStep();
  const reducers = taskCount(step.reducers);
  if (reducers === 1) return paragraph("It is the only one, so Hadoop does not ask the partitioner.");
  if (by_combiner)
    return el(
      "p.warning",
      null,
      "The combiner changed a key into this one, and Hadoop does not partition a second time.",
    );
  const others = list.format(other_reducers.slice(0, 8).map(String));
  const elsewhere =
    other_reducers.length > 0 &&
    el(
      "p.warning",
      null,
      `Other records with this key went to reducer${other_reducers.length > 1 ? "s" : ""} ${others}`,
      other_reducers.length > 8 && ", among others",
      ". They are followed apart.",
    );
  if (step.partitioner === "class")
    return [paragraph(methodOf(java, "partitioner"), " returned ", bold(String(reducer)), "."), elsewhere];
  if (step.partitioner === "identity") {
    const reason =
      " has no hashCode(), so each object gets a number of the JVM's choice, which changes from run to run.";
    return [paragraph("By chance. ", code(java.key_class), reason), elsewhere];
  }
  const positive = hash & 0x7fffffff;
  return [
    el(
      "div.sum",
      null,
      el("span", null, `hashCode() = ${hash}`),
      hash < 0 && el("span", null, `without its sign bit, ${positive}`),
      el("span", null, `${positive} mod ${reducers} = `, bold(String(reducer))),
    ),
    el("p.soft", null, "HashPartitioner takes the hash from ", methodOf(java, "hash"), "."),
    elsewhere,
  ];
}

/** Says what the comparator made of the followed key and its neighbour. @type {(neighbour: Neighbour, comesLater: boolean) => Content} */
export function comparatorsAnswer({ order, same_group }, comesLater) {
  const group = same_group ? ", in the same group" : "";
  if (order === null) return `the comparator fails on the two${group}`;
  if (order === 0) return `the comparator returns 0, so their order is chance${group}`;
  const answer = `the comparator returns ${order}`;
  return order > 0 === comesLater ? answer + group : `${answer}, and yet Hadoop has them in this order${group}`;
}

/** @type {(position: SortPosition, java: JavaJob) => Content} */
export function javaGroupReason({ before, after, group_records, own_groups }, java) {
  if (own_groups > 1) {
    const comparator = java.code.grouping ? methodOf(java, "grouping") : "that comparator";
    return [
      ` Its records are in ${number(own_groups)} groups, since `,
      comparator,
      " does not find the key equal to itself.",
    ];
  }
  const sharesGroup = Boolean(before?.same_group || after?.same_group);
  if (!sharesGroup) return Boolean(java.code.grouping) && [" Groups are made by ", methodOf(java, "grouping"), "."];
  return [
    ` The group has ${count(group_records, "record")}, since `,
    java.code.grouping ? methodOf(java, "grouping") : "that comparator",
    " finds their keys equal.",
  ];
}
