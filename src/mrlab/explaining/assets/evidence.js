// Says how many lines belong to the followed key, and how that is known. Where it is not known, it says so.

import { number, sum } from "./numbers.js";
import { currentStep, findingsIn, followedIn } from "./view.js";

/** @typedef {{ amount: string, reason: string }} Evidence */

/** @type {[Finding, string][]} */
const MAP_PROOFS = [
  ["copied", "The mapper copies each line."],
  ["alone", "Given a highlighted line alone, the mapper writes the same record."],
  ["same key", "Given a highlighted line alone, the mapper writes this key."],
  ["needed", "Without any one highlighted line, the mapper loses or changes a record."],
];

/** @type {[Finding, string][]} */
const REDUCE_PROOFS = [
  ["copied", "The reducer is built in, so its lines are known."],
  ["alone", "Given this group alone, the reducer writes the same lines."],
  ["same key", "Given this group alone, the reducer writes a line with the same key."],
  ["needed", "Without this group, the reducer loses or changes highlighted lines."],
];

/** @type {(proofs: [Finding, string][], findings: Finding[]) => string} */
const sentences = (proofs, findings) =>
  proofs
    .filter(([proof]) => findings.includes(proof))
    .map(([, text]) => text)
    .join(" ");

/** @type {(question: string, role: string, findings: Finding[]) => Evidence} */
function cannotTell(question, role, findings) {
  let cause = `rerunning the ${role} on parts of its input proved nothing`;
  if (findings.includes("time")) cause = "the time for reruns ran out. --key puts a key first";
  if (findings.includes("unrepeatable")) cause = `the ${role} writes something else when it runs again`;
  return { amount: "?", reason: `mrlab cannot tell ${question}: ${cause}.` };
}

/** @returns {Evidence} */
export function inputEvidence() {
  const lanes = currentStep().mappers.filter((lane) => followedIn(lane.output));
  const findings = lanes.flatMap((lane) => findingsIn(lane.input));
  const lines = sum(lanes, (lane) => followedIn(lane.input));
  if (!lanes.length) return { amount: "none", reason: "No mapper wrote this key: the combiner did." };
  const untraced = lanes.some(({ input }) => !followedIn(input) && !findingsIn(input).includes("constant"));
  if (!lines && !untraced) return { amount: "none", reason: "The mapper writes this key even with no input." };
  if (!lines) return cannotTell("which lines gave this key", "mapper", findings);
  const more = findings.includes("more") || untraced;
  const proofs = sentences(MAP_PROOFS, findings);
  const reason = findings.includes("heading")
    ? proofs.replaceAll("a highlighted line alone", "only the split's first line and a highlighted one")
    : proofs;
  return {
    amount: number(lines) + (more ? "+" : ""),
    reason: more ? `${reason} Other lines may give it too.` : reason,
  };
}

/** @returns {Evidence} */
export function outputEvidence() {
  const { mappers, reducers } = currentStep();
  if (!reducers.length) return { amount: number(sum(mappers, (lane) => followedIn(lane.output))), reason: "" };
  const lanes = reducers.filter((lane) => followedIn(lane.input));
  const findings = lanes.flatMap((lane) => findingsIn(lane.output));
  const lines = sum(lanes, (lane) => followedIn(lane.output));
  if (!lanes.length) return { amount: "none", reason: "" };
  if (lines) return { amount: number(lines), reason: sentences(REDUCE_PROOFS, findings) };
  if (findings.includes("nothing"))
    return {
      amount: "none",
      reason: "The reducer wrote nothing for it: reruns account for all its lines without this group.",
    };
  return cannotTell("what the reducer wrote for it", "reducer", findings);
}
