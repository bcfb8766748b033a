// Draws the page, and listens to the keyboard.

function draw() {
  const focused = document.activeElement.id;
  const stage = stagesOf(story())[view.stage];
  fill($("caption"), stage ? [bold(`${stage.title}. `), stage.caption(story())] : overviewCaption(story()));
  fill($("forward"), stage ? (tourStop(1).stage === null ? "Whole run" : "Next →") : "Step through →");
  $("back").disabled = !tourStop(-1);
  fill($("sample"), story().sampled && [
    bold("Sample"),
    `All totals are exact. The records are a sample: a few for each of ${count(story().keys.length, "key")}, with the heaviest among them. Add a key with `,
    data("--key"), ".",
  ]);
  fill($("suggestions"), story().heaviest.slice(0, 4).map((heavy) => keyButton(heavy.key, heavyText(heavy))));
  drawSteps();
  drawFollow();
  drawCharts();
  drawFlow();
  $(focused)?.focus({ preventScroll: true });
  if (stage) centre($(`stage-${stage.name}`), $("viewport"));
  if (stories.length > 1) centre($(`step-${view.step}`), $("steps"));
}

/** Sideways only: the page itself stays where the reader put it. */
function centre(element, scroller) {
  const [own, frame] = [element.getBoundingClientRect(), scroller.getBoundingClientRect()];
  scroller.scrollLeft += (own.left + own.right - frame.left - frame.right) / 2;
}

function drawSteps() {
  const roles = ({ programs: { mapper, reducer } }) => (reducer && reducer[0] !== mapper[0] ? ["mapper", "reducer"] : ["mapper"]);
  const tab = (step, at) => [
    el("button", { id: `step-${at}`, "aria-current": at === view.step, onclick: () => show({ step: at }) },
      el("span", null, bold(`Step ${at + 1} `), el("span.soft", null,
        `${count(records(step.mappers, "input"), "line")} in, ${number(records(lastLanes(step), "part"))} out`)),
      el("small", null, joined(roles(step).map((role) => program(step, role)), " | "))),
    stories[at + 1] && el("span", null, step.side_output ? ["side file ", data(step.side_output), " →"] : "→"),
  ];
  fill($("steps"), stories.length > 1 && stories.map(tab));
}

/** The tour goes through every stage of every step, and ends at the whole run. */
function tourStop(direction) {
  const last = (step) => stagesOf(stories[step]).length - 1;
  const { step, stage } = view;
  if (direction > 0) {
    if (stage !== last(step)) return { stage: (stage ?? -1) + 1 };
    return stories[step + 1] ? { step: step + 1, stage: 0 } : { stage: null };
  }
  if (stage > 0) return { stage: stage - 1 };
  if (step > 0) return { step: step - 1, stage: last(step - 1) };
  return stage === 0 && { stage: null };
}

function tour(direction) {
  const stop = tourStop(direction);
  if (stop) show(stop);
}

function nextKey(direction) {
  const keys = keysInOrder();
  const at = view.key === null ? Math.min(direction, 0) : keys.indexOf(view.key) + direction;
  if (keys.length) show({ key: keys.at(at % keys.length) });
}

function findKey() {
  const search = $("search");
  if (!search.value) return;
  const texts = story().keys.map(({ text }) => spelled(text));
  const lower = search.value.toLowerCase();
  const tests = [
    (text) => text === search.value,
    (text, key) => story().keys[key].pieces.includes(search.value),
    (text) => text.toLowerCase().includes(lower),
  ];
  const key = tests.map((test) => texts.findIndex(test)).find((found) => found >= 0);
  if (key === undefined) {
    search.setCustomValidity(story().sampled ? "That key is not in the sample. Run mrlab explain again with --key." : "This step has no such key.");
    search.reportValidity();
    return;
  }
  search.value = "";
  search.blur();
  show({ key });
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const setTheme = (dark) => { document.documentElement.dataset.theme = dark ? "dark" : "light"; };
const switchTheme = () => setTheme(document.documentElement.dataset.theme !== "dark");

function shortcut(name) {
  if (/^[1-9]$/.test(name)) return stories[name - 1] && (() => show({ step: name - 1 }));
  // A presenter's remote sends the page keys. Outside the tour they scroll as usual.
  const touring = view.stage !== null;
  return {
    arrowright: () => tour(1),
    arrowleft: () => tour(-1),
    pagedown: touring && (() => tour(1)),
    pageup: touring && (() => tour(-1)),
    j: () => nextKey(1),
    k: () => nextKey(-1),
    t: switchTheme,
    "/": () => $("search").focus(),
    escape: () => show({ stage: null, key: null }),
  }[name];
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target === $("search")) {
    if (event.key === "Enter") findKey();
    if (event.key === "Escape") $("search").blur();
    return;
  }
  const action = shortcut(event.key.toLowerCase());
  if (action) {
    event.preventDefault();
    action();
  }
});
$("search").addEventListener("focus", () => {
  fill($("all-keys"), story().keys.map(({ text }) => el("option", { value: spelled(text) })));
});
$("search").addEventListener("input", (event) => {
  $("search").setCustomValidity("");
  const pickedFromList = (event.inputType ?? "insertReplacementText") === "insertReplacementText";
  if (pickedFromList) findKey();
});
$("forward").addEventListener("click", () => tour(1));
$("back").addEventListener("click", () => tour(-1));
$("theme").addEventListener("click", switchTheme);
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
for (const name of ["resize", "beforeprint", "afterprint"]) addEventListener(name, drawFlow);
addEventListener("hashchange", () => {
  loadAddress();
  draw();
});

setTheme(prefersDark.matches);
loadAddress();
draw();
