// Draws the page, and listens to the keyboard.

import { overview } from "./captions.js";
import { drawCharts } from "./charts.js";
import { bold, byId, fill } from "./dom.js";
import { drawFlow } from "./flow.js";
import { drawFollow } from "./follow.js";
import { keyButton } from "./keys.js";
import { count } from "./numbers.js";
import { listenToSearch, searchBox } from "./search.js";
import { stagesOf } from "./stages.js";
import { heavyKeyText, keysInOrder, steps } from "./steps.js";
import { drawTabs } from "./tabs.js";
import { code } from "./text.js";
import { currentStep, loadAddress, show, view } from "./view.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const currentTheme = () => view.theme ?? (prefersDark.matches ? "dark" : "light");
const switchTheme = () => show({ theme: currentTheme() === "dark" ? "light" : "dark" });

function draw() {
  const focused = document.activeElement?.id;
  const step = currentStep();
  const stage = view.stage === null ? null : stagesOf(step)[view.stage];
  document.documentElement.dataset.theme = currentTheme();
  fill(byId("caption"), stage ? [bold(`${stage.title}. `), stage.caption(step)] : overview(step, view.key !== null));
  const onward = nextStop().stage === null ? "Whole run" : "Next →";
  fill(byId("forward"), stage ? onward : "Step through →");
  byId("back").toggleAttribute("disabled", !previousStop());
  fill(byId("sample"), step.sampled && sampleNotice(step));
  fill(
    byId("suggestions"),
    step.heaviest.slice(0, 4).map((heavy) => keyButton(heavy.key, heavyKeyText(step, heavy))),
  );
  drawTabs();
  drawFollow();
  drawCharts();
  drawFlow();
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  if (stage) centre(byId(`stage-${stage.name}`), byId("viewport"));
  if (steps.length > 1) centre(byId(`tab-${view.tab}`), byId("steps"));
}

/** @param {StepData} step */
function sampleNotice(step) {
  const records = `The records are a sample: a few for each of ${count(step.keys.length, "key")}, with the heaviest among them.`;
  return [bold("Sample"), `All totals are exact. ${records} Add a key with `, code("--key"), "."];
}

/** Scrolls sideways only, so the page stays where the reader put it. @type {(element: Element, scroller: Element) => void} */
function centre(element, scroller) {
  const [own, frame] = [element.getBoundingClientRect(), scroller.getBoundingClientRect()];
  scroller.scrollLeft += (own.left + own.right - frame.left - frame.right) / 2;
}

/** @param {number} tab */
const lastStage = (tab) => stagesOf(steps[tab]).length - 1;

/** The tour goes through every stage of every tab, and ends at the whole run. @returns {Choice} */
function nextStop() {
  const { tab, stage } = view;
  if (stage !== lastStage(tab)) return { stage: (stage ?? -1) + 1 };
  return steps[tab + 1] ? { tab: tab + 1, stage: 0 } : { stage: null };
}

/** @returns {Choice | null} */
function previousStop() {
  const { tab, stage } = view;
  if (stage) return { stage: stage - 1 };
  if (tab > 0) return { tab: tab - 1, stage: lastStage(tab - 1) };
  return stage === 0 ? { stage: null } : null;
}

const forward = () => show(nextStop());
const back = () => show(previousStop() ?? {});

/** @param {1 | -1} direction */
function followAdjacentKey(direction) {
  const keys = keysInOrder(currentStep());
  const at = view.key === null ? Math.min(direction, 0) : keys.indexOf(view.key) + direction;
  if (keys.length) show({ key: keys.at(at % keys.length) });
}

/** @type {(name: string) => (() => void) | undefined} */
function shortcut(name) {
  const tab = Number(name) - 1;
  if (steps[tab]) return () => show({ tab });
  // A presenter's remote sends the page keys. Outside the tour they scroll as usual.
  const touring = view.stage !== null;
  return {
    arrowright: forward,
    arrowleft: back,
    pagedown: touring ? forward : undefined,
    pageup: touring ? back : undefined,
    j: () => followAdjacentKey(1),
    k: () => followAdjacentKey(-1),
    t: switchTheme,
    "/": () => searchBox.focus(),
    escape: () => show({ stage: null, key: null }),
  }[name];
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.target === searchBox) return;
  const action = shortcut(event.key.toLowerCase());
  if (action) {
    event.preventDefault();
    action();
  }
});
listenToSearch();
byId("forward").addEventListener("click", forward);
byId("back").addEventListener("click", back);
byId("theme").addEventListener("click", switchTheme);
prefersDark.addEventListener("change", draw);
addEventListener("redraw", draw);
for (const name of ["resize", "beforeprint", "afterprint"]) addEventListener(name, drawFlow);
addEventListener("hashchange", () => {
  loadAddress();
  draw();
});

loadAddress();
draw();
