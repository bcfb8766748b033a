// Holds what the reader has selected, and keeps it in the page's address, so that a link or a reload restores it.

import { byId } from "./dom.js";
import { stagesOf } from "./stages.js";
import { steps } from "./steps.js";

/**
 * A null stage shows the whole run, and a null theme follows the system.
 * `picked` has the lanes that were chosen from a folded card, the latest first, and `opened` the expanded cards.
 * @type {Required<Choice> & { picked: Record<Side, number[]>, opened: Set<string> }}
 */
export const view = {
  tab: 0,
  stage: null,
  key: null,
  theme: null,
  picked: { mappers: [], reducers: [] },
  opened: new Set(),
};

export const currentStep = () => steps[view.tab];
export const followedKey = () => (view.key === null ? null : currentStep().keys[view.key]);

/** @param {Row} row */
export const isFollowed = ([, , keys]) => keys.some((key) => key === view.key);

/** Counts the followed key's records or lines in an excerpt. @param {Excerpt} excerpt */
export const followedIn = (excerpt) => (view.key === null ? 0 : (excerpt.tally[view.key] ?? 0));

/** @param {Excerpt} excerpt */
export const findingsIn = (excerpt) => excerpt.findings[view.key ?? -1] ?? [];

/** Several keys of a Java job may have one text. @type {(text: string | null) => number[]} */
export const keysWithText = (text) => currentStep().keys.flatMap((key, at) => (key.text === text ? [at] : []));

/** @param {Lane} lane */
export const hasFollowedKey = (lane) => followedIn(lane.input) + followedIn(lane.output) > 0;

/** True if the tour has not reached this stage yet. @param {number} stage */
export const isAhead = (stage) => view.stage !== null && stage > view.stage;

export const redraw = () => dispatchEvent(new Event("redraw"));

/** @param {Choice} choice */
export function show(choice) {
  if (choice.tab !== undefined && choice.tab !== view.tab) {
    const sameKey = steps[choice.tab].keys.findIndex((key) => key.text === followedKey()?.text);
    Object.assign(view, { stage: null, key: sameKey < 0 ? null : sameKey });
    view.opened.clear();
  }
  if ("tab" in choice || "key" in choice) view.picked = { mappers: [], reducers: [] };
  Object.assign(view, choice);
  redraw();
  saveAddress();
  // The key may have been chosen in a chart, far below its panel.
  if (typeof choice.key === "number") byId("follow").scrollIntoView({ block: "nearest" });
}

function saveAddress() {
  const [address, step, key] = [new URLSearchParams(), currentStep(), followedKey()];
  if (view.tab) address.set("step", String(step.number));
  if (view.tab && step.round !== null) address.set("round", String(step.round));
  if (view.tab && step.job !== null) address.set("job", String(step.job));
  if (view.stage !== null) address.set("stage", stagesOf(step)[view.stage].name);
  if (key) address.set("key", key.text);
  const twin = key ? keysWithText(key.text).indexOf(view.key ?? -1) : 0;
  if (twin) address.set("nth", String(twin + 1));
  if (view.theme) address.set("theme", view.theme);
  history.replaceState(null, "", `#${address}`);
}

export function loadAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  /** @type {(name: string, value: number | null) => boolean} */
  const allows = (name, value) => !address.get(name) || address.get(name) === String(value);
  /** @param {StepData} step */
  const isNamed = (step) => allows("step", step.number) && allows("round", step.round) && allows("job", step.job);
  // With no address, the page opens on the first key that --key named.
  view.tab = Math.max(0, steps.findIndex(address.size ? isNamed : (step) => step.asked.length > 0));
  const { asked } = currentStep();
  const stage = stagesOf(currentStep()).findIndex(({ name }) => name === address.get("stage"));
  const key = address.size ? keysWithText(address.get("key"))[Number(address.get("nth") ?? 1) - 1] : asked[0];
  view.stage = stage < 0 ? null : stage;
  view.key = key ?? null;
  view.theme = ["light", "dark"].find((theme) => theme === address.get("theme")) ?? null;
}
