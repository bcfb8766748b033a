// What is on show, and what follows from the stories that story.py describes.

const stories = JSON.parse($("stories").textContent);

const view = {
  step: 0,
  stage: null, // null shows the whole run
  key: null,
  // For each side, the lanes that were picked from the folded ones, the latest first.
  picked: { mappers: [], reducers: [] },
  // The boxes that show all the rows that the page has for them.
  opened: new Set(),
  layout: null, // the one of flow.js's LAYOUTS that fits the window
};

const story = () => stories[view.step];
const followed = () => story().keys[view.key];
const taskCount = (lanes) => sum(lanes, (lane) => lane.tasks);
const records = (lanes, box) => sum(lanes, (lane) => lane[box].count);
const sentBoxes = (lane) => Object.values(lane.sent);
const sentRecords = (lanes) => sum(lanes.flatMap(sentBoxes), (box) => box.count);
const lastLanes = (step) => (step.reducers.length ? step.reducers : step.mappers);
const holds = (box, key) => key in box.tally || key in box.links;
const laneName = (lane, noun) => (lane.number === null ? `${number(lane.tasks)} other ${noun.toLowerCase()}s` : `${noun} ${lane.number}`);

const NEUTRAL = "var(--arrow)";
const colourOf = (reducer) => (reducer === null ? "var(--soft)" : `var(--c${reducer % 8})`);

/** Keys that agree in the fields that choose the reducer are kin. */
const areKin = (one, other) => story().partition.length > 0 && story().keys[one].hashed === story().keys[other]?.hashed;
const isKin = (key) => areKin(key, view.key);
const keyText = (text) => (text ? visible(text) : el("i.sign.code", { "data-sign": "empty" }));

function keyButton(key, text = story().keys[key].text, step = view.step) {
  const chosen = step === view.step && key === view.key;
  return el(
    `button.key.data${flags({ chosen })}`,
    { "--colour": colourOf(stories[step].keys[key].reducer), title: spelled(text), onclick: () => show({ step, key }) },
    keyText(text),
  );
}

/** A heavy key's name: where fields choose the reducer, the family's. */
const heavyText = ({ key }) => story().keys[key][story().partition.length ? "hashed" : "text"];

/** The keys in the order that the reducers get them. */
function keysInOrder() {
  const order = (key) => story().keys[key].standing ?? { reducer: Infinity, group: key };
  return [...story().keys.keys()].sort((a, b) => order(a).reducer - order(b).reducer || order(a).group - order(b).group);
}

function show(change) {
  if ((change.step ?? view.step) !== view.step) {
    const same = stories[change.step].keys.findIndex((key) => key.text === followed()?.text);
    Object.assign(view, { stage: null, key: same < 0 ? null : same });
    view.opened.clear();
  }
  if ("step" in change || "key" in change) view.picked = { mappers: [], reducers: [] };
  Object.assign(view, change);
  draw();
  saveAddress();
}

// The address keeps the view, so that a slide can link to one key at one stage.
function saveAddress() {
  const address = new URLSearchParams();
  if (view.step) address.set("step", view.step + 1);
  if (view.stage !== null) address.set("stage", stagesOf(story())[view.stage].name);
  if (view.key !== null) address.set("key", followed().text);
  history.replaceState(null, "", `#${address}`);
}

function loadAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const step = address.size ? address.get("step") - 1 : stories.findIndex((each) => each.asked.length);
  view.step = stories[step] ? step : 0;
  const stage = stagesOf(story()).findIndex(({ name }) => name === address.get("stage"));
  const key = story().keys.findIndex(({ text }) => text === address.get("key"));
  view.stage = stage < 0 ? null : stage;
  view.key = key < 0 ? ((address.size ? null : story().asked[0]) ?? null) : key;
}
