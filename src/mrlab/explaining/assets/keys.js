// Draws keys in their reducers' colours.

import { classesIf, el } from "./dom.js";
import { steps } from "./steps.js";
import { keyText, spelledOut } from "./text.js";
import { currentStep, show, view } from "./view.js";

export const NEUTRAL = "var(--arrow)";

/** @param {number | null} reducer */
export const colourOf = (reducer) => (reducer === null ? "var(--soft)" : `var(--c${reducer % 8})`);

/**
 * Two keys are related if the step partitions by some fields only, and the keys are equal in those fields.
 * In a Java job they are related if they are in one group.
 * @type {(one: number, other: number | null | undefined) => boolean}
 */
export function areRelated(one, other) {
  const { java, partition, keys } = currentStep();
  if (typeof other !== "number") return false;
  const [here, there] = [keys[one].position, keys[other].position];
  if (java) return here !== null && here.reducer === there?.reducer && here.group === there.group;
  return partition.length > 0 && keys[one].hashed === keys[other].hashed;
}

/** @type {(key: number, text: string, tab?: number) => HTMLElement} */
export function keyButton(key, text, tab = view.tab) {
  const chosen = tab === view.tab && key === view.key;
  const properties = {
    "--colour": colourOf(steps[tab].keys[key].reducer),
    title: spelledOut(text),
    onclick: () => show({ tab, key }),
  };
  return el(`button.key.data${classesIf({ chosen })}`, properties, keyText(text));
}
