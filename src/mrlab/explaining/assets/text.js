// Shows a user's text, with a sign for each character that would otherwise be invisible.

import { classesIf, el } from "./dom.js";
import { sum } from "./numbers.js";

// detail.py puts this where it shortened a text. It decodes a byte 0xNN that is not UTF-8 to U+DCNN.
export const CUT = "\udfff";
// One space between words needs no sign. Several spaces do, and so does one at either end of a field.
const INVISIBLE = /( {2,}|(?<=^|\t) | (?=\t|$)|(?! )[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{DI}])/u;

/** @type {(value: number, digits: number) => string} */
const hex = (value, digits) => value.toString(16).toUpperCase().padStart(digits, "0");

/** @param {string} character */
function signFor(character) {
  const point = character.codePointAt(0) ?? 0;
  if (character === "\t") return "→";
  if (character === CUT) return "…";
  if (point >= 0xdc80 && point <= 0xdcff) return `\\x${hex(point - 0xdc00, 2)}`;
  return point < 0x80 ? `\\x${hex(point, 2)}` : `U+${hex(point, 4)}`;
}

/** @type {(text: string) => Content} */
export function visible(text) {
  const parts = text.split(INVISIBLE);
  return parts.map((part, at) => {
    if (at % 2 === 0) return part;
    const spaces = part[0] === " ";
    const trailing = spaces && !parts[at + 1] && (parts[at + 2] ?? "\t") === "\t";
    const sign = spaces ? "·".repeat(part.length) : signFor(part);
    return el(`i.sign${classesIf({ trailing, code: !spaces && sign.length > 1 })}`, { "data-sign": sign });
  });
}

/** Like `visible`, but returns a string, for a tooltip or a list of choices. @param {string} text */
export const spelledOut = (text) =>
  text.replace(/[\p{Cc}\p{Cf}\p{Cs}]/gu, signFor).replace(/ +$/, (spaces) => "·".repeat(spaces.length));

/** @param {string} text */
export const code = (text) => el("code", null, visible(text));

/** @param {string} text */
export const keyText = (text) => (text ? visible(text) : el("i.sign.code", { "data-sign": "empty" }));

/** Returns what a key in JSON, as mrjob writes it, stands for. Any other key is returned as it is. @param {string} text */
export function withoutJson(text) {
  try {
    const value = JSON.parse(text);
    if (Array.isArray(value)) return JSON.stringify(value);
    return typeof value === "string" ? value : text;
  } catch {
    return text;
  }
}

/** Estimates a text's width, in characters of a fixed-width font. @param {string} text */
export const textWidth = (text) =>
  sum([...spelledOut(text)], (character) => {
    if (character === "→") return 1.4;
    return character > "\u2e7f" ? 1.7 : 1;
  });
