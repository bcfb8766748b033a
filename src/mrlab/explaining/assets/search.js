// The box in which the reader types a key to follow.

import { byId, el, fill } from "./dom.js";
import { keysInOrder } from "./steps.js";
import { spelledOut, withoutJson } from "./text.js";
import { currentStep, show } from "./view.js";

export const searchBox = /** @type {HTMLInputElement} */ (byId("search"));

/** A tab cannot be typed in the box, so a space, `\t` or `→` may stand for it. @param {string} text */
const asTyped = (text) => text.replace(/(?:\s|\\t|→)+/g, " ").trim();

/**
 * Finds the key that was typed, or else the first key in sort order that starts with the typed fields.
 * A key that only contains the text is never chosen, since the reader would take it for the one that they asked for.
 * @type {(step: StepData, typed: string) => number | undefined}
 */
function findKey(step, typed) {
  /** @type {((key: Key) => boolean)[]} */
  const tests = [
    ({ text }) => text === typed || spelledOut(text) === typed,
    ({ text }) => asTyped(text) === asTyped(typed) || withoutJson(text) === withoutJson(typed),
    ({ hashed }) => asTyped(hashed) === asTyped(typed),
    ({ text }) =>
      text
        .split(step.map_separator)
        .some((_, at, fields) => asTyped(fields.slice(0, at + 1).join("\t")) === asTyped(typed)),
  ];
  const keys = keysInOrder(step);
  return tests.flatMap((test) => keys.filter((key) => test(step.keys[key])))[0];
}

function followTypedKey() {
  if (!searchBox.value) return;
  const key = findKey(currentStep(), searchBox.value);
  if (key === undefined) {
    const inSample = "That key is not in the sample. Run mrlab explain again with --key.";
    searchBox.setCustomValidity(currentStep().sampled ? inSample : "This step has no such key.");
    searchBox.reportValidity();
    return;
  }
  searchBox.value = "";
  searchBox.blur();
  show({ key });
}

export function listenToSearch() {
  searchBox.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) followTypedKey();
    if (event.key === "Escape") searchBox.blur();
  });
  searchBox.addEventListener("focus", () => {
    fill(
      byId("all-keys"),
      currentStep().keys.map(({ text }) => el("option", { value: spelledOut(text) })),
    );
  });
  searchBox.addEventListener("input", (event) => {
    searchBox.setCustomValidity("");
    const pickedFromList = !(event instanceof InputEvent) || event.inputType === "insertReplacementText";
    if (pickedFromList) followTypedKey();
  });
}
