// Draws the rows of a card: the records or lines that fit, and a marker wherever some are left out.

import { classesIf, el } from "./dom.js";
import { areRelated, colourOf } from "./keys.js";
import { number } from "./numbers.js";
import { keyText, spelledOut, visible } from "./text.js";
import { currentStep, isFollowed, redraw, show, view } from "./view.js";

const MOST_FOLLOWED_ROWS = 6;
// A row with more characters than this may be cut off, so its card offers to show it in full.
const LONG_ROW = 60;

/** @type {(text: Content, warning?: boolean) => HTMLElement} */
export const remark = (text, warning) => el(`p.remark${classesIf({ warning })}`, null, text);

/** Expands the named card, or collapses it again. @param {string} name */
export function toggleCard(name) {
  if (!view.opened.delete(name)) view.opened.add(name);
  redraw();
}

/** @param {Row} row */
const isRelated = ([, , keys]) => keys.some((key) => areRelated(key, view.key));

/** Prefers the followed key's rows, then those of related keys, then the first. @type {(rows: Row[], most: number) => Row[]} */
export function chooseRows(rows, most) {
  const followed = rows.filter(isFollowed).slice(0, MOST_FOLLOWED_ROWS);
  const chosen = new Set([...new Set([...followed, ...rows.filter(isRelated), ...rows])].slice(0, most));
  return rows.filter((row) => chosen.has(row));
}

/**
 * @param {Pick<Excerpt, "count" | "rows"> & Partial<Excerpt>} excerpt
 * @param {string} name Identifies the card among those that are expanded.
 * @param {number} most The number of rows that fit.
 * @param {(row: Row) => HTMLElement} drawRow
 * @param {boolean} [grouped] Draws a frame round the rows of each group.
 */
export function rowList(excerpt, name, most, drawRow, grouped = false) {
  const open = view.opened.has(name);
  // A marker is as high as a row, so it never stands for just one.
  const rows = open || excerpt.rows.length <= most + 1 ? excerpt.rows : chooseRows(excerpt.rows, most);
  const onclick = () => toggleCard(name);

  /** @param {number} size */
  function gap(size) {
    if (size <= 0) return null;
    const text = `⋮ ${number(size)} more`;
    if (rows.length < excerpt.rows.length) return el("button.gap", { onclick, title: "Show the rest" }, text);
    return el("span.gap", { title: "Not in the sample" }, text);
  }

  // If the rows are widely scattered, one marker at the end stands for all the gaps.
  const gapCount = rows.filter(([position], at) => position !== (rows[at - 1]?.[0] ?? -1) + 1).length;
  const markEachGap = open || gapCount <= Math.min(3, most / 2);
  const children = [];
  let next = 0;
  let group = null;
  for (const [at, row] of rows.entries()) {
    const [position, , [key]] = row;
    const previousKey = rows[at - 1]?.[2][0];
    if (markEachGap) children.push(gap(position - next));
    const javaGroup = excerpt.groups?.[position];
    const startsGroup =
      javaGroup === undefined ? key !== previousKey : javaGroup !== excerpt.groups?.[rows[at - 1]?.[0]];
    if (grouped && (startsGroup || (markEachGap && position > next))) {
      group = el(
        `div.group${classesIf({ related: javaGroup === undefined && position === next && areRelated(key, previousKey) })}`,
      );
      children.push(group);
    }
    if (group) group.append(drawRow(row));
    else children.push(drawRow(row));
    next = position + 1;
  }
  children.push(gap(excerpt.count - (markEachGap ? next : rows.length)));
  const hasLongRows = rows.length === excerpt.rows.length && rows.some(([, text]) => text.length > LONG_ROW);
  if (open || hasLongRows) children.push(el("button.gap", { onclick }, open ? "Show less" : "Show in full"));
  return el(`div.rows${classesIf({ open })}`, { "data-card": name }, children, !excerpt.count && remark("nothing"));
}

/** @type {(row: Row, wholeText: string, ...children: Content[]) => HTMLElement} */
function rowElement(row, wholeText, ...children) {
  const [, , keys] = row;
  // A line may belong to several keys. Each click follows the next one, and the last click stops following.
  const nextKey = keys[keys.indexOf(view.key ?? -1) + 1] ?? null;
  const onclick = () => getSelection()?.isCollapsed && show({ key: nextKey });
  const link = keys.length ? { "data-keys": keys.join(" "), onclick } : {};
  const classes = classesIf({ followed: isFollowed(row), related: isRelated(row) });
  return el(`div.row${classes}`, { title: spelledOut(wholeText), ...link }, children);
}

/** @param {string | false} [note] */
const noteOn = (note) => note && el("span.from", null, visible(note));

/** @type {(row: Row, separator: string, note?: string | false) => HTMLElement} */
export function recordRow(row, separator, note) {
  const [, value, keys] = row;
  const { text, reducer } = currentStep().keys[keys[0]];
  const key = el("span.key", { "--colour": colourOf(reducer) }, keyText(text));
  return rowElement(row, text + separator + value, key, visible(separator + value), noteOn(note));
}

/** @type {(row: Row, lineNumber?: Content, note?: string) => HTMLElement} */
export function lineRow(row, lineNumber, note) {
  const [, text] = row;
  return rowElement(
    row,
    text,
    lineNumber && el("span.number", null, lineNumber),
    text ? visible(text) : "\u00a0",
    noteOn(note),
  );
}
