// Elements, numbers, and users' text. Nothing on the page is ever parsed as HTML.

const $ = (id) => document.getElementById(id);
const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);
const present = (child) => child instanceof Node || typeof child === "string";

/** `spec` is "tag.class.class". A property is a CSS variable (--x), a listener (onx) or an attribute. */
function el(spec, properties, ...children) {
  const [tag, ...classes] = spec.split(".");
  const drawn = ["svg", "path", "text"].includes(tag);
  const element = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (value === undefined) continue;
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(present));
  return element;
}

/** Classes for `el`, from the names whose value is true. */
const flags = (names) => Object.keys(names).filter((name) => names[name]).map((name) => `.${name}`).join("");

const number = new Intl.NumberFormat("en").format;
const brief = new Intl.NumberFormat("en", { notation: "compact" }).format;
const short = (value) => (value < 10000 ? number(value) : brief(value));
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const seconds = (value) => (value < 1 ? `${Math.round(value * 1000)} ms` : `${value.toFixed(2)} s`);
const joined = (items, between) => items.flatMap((item, at) => (at ? [between, item] : [item]));
const bold = (...children) => el("b", null, children);

function percent(part, whole) {
  const share = (100 * part) / whole;
  // Never "100%" or "0%" for what is only nearly so.
  if (share > 99 && share < 100) return `${Math.floor(share * 10) / 10}%`;
  return share > 0 && share < 1 ? "under 1%" : `${Math.round(share)}%`;
}

// detail.py puts this where it shortened a text, and decodes the byte 0xNN to U+DCNN if it is not UTF-8.
const CUT = "\udfff";
// One space between words needs no sign. Several do, and so does one at either end of a field.
const UNSEEN = /( {2,}|(?<=^|\t) | (?=\t|$)|(?! )[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{DI}])/u;

function signFor(character) {
  const code = character.codePointAt(0);
  const hex = (value, digits) => value.toString(16).toUpperCase().padStart(digits, "0");
  if (character === "\t") return "→";
  if (character === CUT) return "…";
  if (code >= 0xdc80 && code <= 0xdcff) return `\\x${hex(code - 0xdc00, 2)}`;
  return code < 0x80 ? `\\x${hex(code, 2)}` : `U+${hex(code, 4)}`;
}

/** Users' text as nodes, with a sign for all that cannot be seen, and a highlight on each of `marked`. */
function visible(text, marked = []) {
  const parts = text.split(UNSEEN);
  return parts.map((part, at) => {
    if (at % 2 === 0) return part ? highlighted(part, marked) : null;
    const spaces = part[0] === " ";
    const stray = spaces && !parts[at + 1] && (parts[at + 2] ?? "\t") === "\t";
    const sign = spaces ? "·".repeat(part.length) : signFor(part);
    return el(`i.sign${flags({ stray, code: !spaces && sign.length > 1 })}`, { "data-sign": sign });
  });
}

function highlighted(text, marked) {
  const escaped = marked.filter(Boolean).map((piece) => {
    const edge = (character) => (/\d/.test(character) ? "\\d" : /[a-z]/i.test(character) ? "[a-zA-Z]" : "(?!)");
    return `(?<!${edge(piece[0])})${piece.replace(/[^\w\u0080-\uffff]/g, "\\$&")}(?!${edge(piece.at(-1))})`;
  });
  if (!escaped.length) return text;
  const pattern = new RegExp(`(${escaped.sort((a, b) => b.length - a.length).join("|")})`, story().ignore_case ? "i" : "");
  return text.split(pattern).map((part, at) => (at % 2 ? el("mark", null, part) : part));
}

/** The same for a tooltip or a list of choices, which take no elements. */
const spelled = (text) => text.replace(/[\p{Cc}\p{Cf}\p{Cs}]/gu, signFor).replace(/ +$/, (run) => "·".repeat(run.length));
const data = (text) => el("code", null, visible(text));

/** In characters of a fixed-width font. */
const textWidth = (text) => sum([...spelled(text)], (character) => (character > "\u2e7f" ? 1.7 : character === "→" ? 1.5 : 1));
