// Draws the panel of the followed key: its count at each stage, why it went to its reducer, and why it sorts there.

import { partitionFields, sortOrder } from "./captions.js";
import { bold, byId, el, fill, joined, paragraph } from "./dom.js";
import { inputEvidence, outputEvidence } from "./evidence.js";
import {
  comparatorsAnswer,
  javaGroupReason,
  javaInputEvidence,
  javaOutputEvidence,
  javaPartitionReason,
} from "./java-follow.js";
import { colourOf, keyButton } from "./keys.js";
import { number, sum } from "./numbers.js";
import { stagesOf } from "./stages.js";
import { fileExcerpts, lastLanes, stepName, steps, taskCount } from "./steps.js";
import { CUT, code, keyText, withoutJson } from "./text.js";
import { currentStep, followedIn, followedKey, isFollowed, keysWithText, show, view } from "./view.js";

/** @param {...Content} children */
const aside = (...children) => el("p.soft", null, children);

/** @type {(title: Content, ...children: Content[]) => HTMLElement} */
const section = (title, ...children) => el("section", null, el("h2", null, title), children);

export function drawFollow() {
  const [panel, key] = [byId("follow"), followedKey()];
  panel.hidden = !key;
  if (!key) return;
  panel.style.setProperty("--colour", colourOf(key.reducer));
  const close = el("button.close", { onclick: () => show({ key: null }), "aria-label": "Stop following" }, "✕");
  fill(
    panel,
    journey(key),
    currentStep().reducers.length ? [whyThisReducer(key), whyThisGroup(key)] : noShuffle(),
    close,
  );
}

/** @param {Key} key */
function journey({ text, reducer }) {
  const { java, keys } = currentStep();
  const input = java ? javaInputEvidence(java) : inputEvidence();
  const output = java ? javaOutputEvidence(java, "part") : outputEvidence();
  /** @type {Partial<Record<StageName, import("./evidence.js").Evidence>>} */
  const ofLines = { split: input, reduce: java ? javaOutputEvidence(java, "output") : output, output };
  const isAmbiguous = java && keysWithText(text).some((other) => other !== view.key && keys[other].reducer === reducer);
  /** @type {(stage: Stage, at: number) => HTMLElement} */
  function stop(stage, at) {
    const records = sum(stage.excerpts.flat(), followedIn);
    const amount = ofLines[stage.name]?.amount ?? (records ? number(records) : "none");
    const properties = {
      "aria-current": at === view.stage,
      "data-stage": stage.name,
      onclick: () => show({ stage: at }),
    };
    return el("button", properties, bold(amount), el("span", null, stage.name));
  }
  const meaning = text.includes("\\u") && withoutJson(text) !== text && [", JSON for ", code(withoutJson(text))];
  return section(
    ["Following ", el("span.key.data.chosen", null, keyText(text)), meaning],
    el("div.journey", null, stagesOf(currentStep()).map(stop)),
    el("p.soft.evidence", null, `${input.reason} ${output.reason}`),
    isAmbiguous && aside("Other keys have the same text, and differ in what it does not show."),
    steps.map(laterKeys),
  );
}

/** Lists the keys that a later step makes from the followed key's lines. @type {(later: StepData, tab: number) => Content} */
function laterKeys(later, tab) {
  const lanes = later.mappers.filter(({ source }) => source !== null && later.reads[source].tab === view.tab);
  const keys = lastLanes(currentStep())
    .flatMap(fileExcerpts)
    .flatMap(({ name, rows }) => {
      // Lines are numbered from 1 in a split, and from 0 in a part file.
      const lineNumbers = new Set(rows.filter(isFollowed).map(([position]) => position + 1));
      return lanes
        .filter(({ file }) => file === name)
        .flatMap(({ input, first_line }) =>
          input.rows.filter(([position]) => first_line && lineNumbers.has(first_line + position)),
        )
        .flatMap(([, , rowKeys]) => rowKeys);
    });
  const distinct = [...new Set(keys)];
  const buttons = distinct.slice(0, 3).map((key) => keyButton(key, later.keys[key].text, tab));
  const rest = distinct.length - buttons.length;
  return (
    buttons.length > 0 &&
    paragraph(`In ${stepName(later)}: `, joined(buttons, " "), rest > 0 && ` and ${number(rest)} more`)
  );
}

/** @type {(step: StepData, hashed: string) => Content} */
function hashRecipe(step, hashed) {
  const signed = /\P{ASCII}/u.test(hashed) ? " A byte from hex 80 up counts as negative: its value minus 256." : "";
  const perByte = `and for each byte multiplies by 31 and adds the byte, keeping 31 bits.${signed}`;
  if (step.partitioner === "offset") return "The key is the line's offset in its file, and a number is its own hash.";
  if (step.partitioner === "hash") return `HashPartitioner starts at 1, ${perByte}`;
  if (!step.partition.length)
    return "KeyFieldBasedPartitioner with no options takes Java's hash of the whole key as a string.";
  const options = code(step.partition.map((rule) => rule.option).join(" "));
  return [`KeyFieldBasedPartitioner hashes only ${partitionFields(step)} (`, options, `). It starts at 0, ${perByte}`];
}

/** @param {Key} key */
function whyThisReducer(key) {
  const { hashed, hash, reducer, position } = key;
  const [reducers, { java }] = [taskCount(currentStep().reducers), currentStep()];
  const title = `Why reducer ${position?.reducer ?? reducer}?`;
  if (java) return section(title, javaPartitionReason(key, java));
  if (reducers === 1) return section(title, paragraph("It is the only one, so Hadoop does not work out a hash."));
  const hashing = el("span", null, "hash(", el("span.key", null, keyText(hashed)), `) = ${hash}`);
  const remainder = el("span", null, `${hash} mod ${reducers} = `, bold(String(reducer)));
  const moved = position && position.reducer !== reducer;
  return section(
    title,
    el("div.sum", null, hashing, remainder),
    aside(hashRecipe(currentStep(), hashed)),
    moved &&
      el("p.warning", null, "The combiner changed a key into this one, and Hadoop does not partition a second time."),
  );
}

/** @param {Key} key */
function whyThisGroup({ position }) {
  const { java } = currentStep();
  if (!position)
    return section("No reducer got it", paragraph("The combiner dropped its records, or changed their key."));
  return section(
    `Why group ${number(position.group)} of ${number(position.groups)}?`,
    position.before ? comparison("After", position.before) : paragraph("No key at this reducer sorts before it."),
    position.after ? comparison("Before", position.after) : paragraph("No key at this reducer sorts after it."),
    aside("Keys sort ", sortOrder(currentStep()), ".", java && javaGroupReason(position, java)),
  );
}

/** @type {(side: "After" | "Before", neighbour: Neighbour) => HTMLElement} */
function comparison(side, neighbour) {
  const { text } = neighbour;
  const { java } = currentStep();
  const known = java || text.includes(CUT) ? neighbour.key : (keysWithText(text)[0] ?? null);
  const chip = known === null ? el("span.key.data", null, keyText(text)) : keyButton(known, text);
  const reason = java && !neighbour.characters ? comparatorsAnswer : difference;
  return paragraph(bold(side), " ", chip, ": ", reason(neighbour, side === "After"), ".");
}

/** Says what decides the order of the followed key and its neighbour. @type {(neighbour: Neighbour, comesLater: boolean) => Content} */
function difference({ rule: at, own, other, characters, codes }, comesLater) {
  if (at === null) return "the two tie in every sorted field, so their order is chance";
  const rules = currentStep().sort;
  const rule = rules.at(at);
  if (own === null || other === null) return `a key lacks ${rule?.fields}, so Hadoop's order is not reliable`;
  const tied = rules
    .slice(0, at)
    .map(({ fields }) => fields)
    .join(" and ");
  const where = rule && [tied && `they tie in ${tied}, and `, `in ${rule.fields}, `];
  const sign = comesLater === Boolean(rule?.reverse) ? " < " : " > ";
  const reversed = rule?.reverse && (rule.numeric ? ", and the largest goes first" : ", and the order is reversed");
  if (!characters || !codes) return [where, code(own), sign, code(other), reversed];
  if (characters.includes("")) return [where, "one is the start of the other, and the shorter is less", reversed];
  const [here, there] = characters.map((character, side) => [
    code(character),
    el("span.soft", null, ` (hex ${codes[side]})`),
  ]);
  return [where, "at the first difference, ", here, sign, there, reversed];
}

function noShuffle() {
  const text =
    "This step has no reducer. Its records are not partitioned, sorted or grouped: each stays where its mapper wrote it.";
  return section("No shuffle", paragraph(text));
}
