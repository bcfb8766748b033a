// Builds elements. Nothing on the page is ever parsed as HTML, so a user's text always stays text.

const SVG_TAGS = ["svg", "path", "text"];

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** The size of 1rem in pixels. */
export const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

/**
 * Makes an element.
 * @param {string} selector The tag and the classes, as in "div.card.folded".
 * @param {Record<string, unknown> | null} [properties] CSS variables (--name), listeners (onname) and attributes.
 * @param {...Content} children
 */
export function el(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const namespace = SVG_TAGS.includes(tag) ? "http://www.w3.org/2000/svg" : "http://www.w3.org/1999/xhtml";
  const element = /** @type {HTMLElement} */ (document.createElementNS(namespace, tag));
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (value === undefined) continue;
    if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else element.setAttribute(name, String(value));
  }
  return fill(element, children);
}

/** Replaces an element's children. @type {(element: HTMLElement, ...children: Content[]) => HTMLElement} */
export function fill(element, ...children) {
  element.replaceChildren(...flatten(children));
  return element;
}

/** @type {(content: Content) => (Node | string)[]} */
function flatten(content) {
  if (Array.isArray(content)) return content.flatMap(flatten);
  return content ? [content] : [];
}

/** Returns ".a.b" for the names whose value is true. @param {Record<string, unknown>} conditions */
export const classesIf = (conditions) =>
  Object.keys(conditions)
    .filter((name) => conditions[name])
    .map((name) => `.${name}`)
    .join("");

/** @param {...Content} children */
export const bold = (...children) => el("b", null, children);

/** @param {...Content} children */
export const paragraph = (...children) => el("p", null, children);

/** @type {(items: Content[], separator: string) => Content[]} */
export const joined = (items, separator) => items.map((item, at) => (at ? [separator, item] : item));
