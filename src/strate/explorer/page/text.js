// Words and numbers in the reader's language.

import * as address from "./address.js";

const catalogue = await (await fetch("messages.json")).json();
export const LANGUAGES = { en: "English", fr: "Français" };
const formats = new Map();

export function chooseLanguage() {
  const asked = address.read("lang", navigator.language.slice(0, 2));
  document.documentElement.lang = Object.hasOwn(LANGUAGES, asked) ? asked : "en";
  formats.clear();
}

export const language = () => document.documentElement.lang;
export const known = (key) => Object.hasOwn(catalogue, key);

export function say(key, values = {}) {
  return catalogue[key][language()].replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? exact(values[name]) : values[name],
  );
}

// The server sends null for a number that has overflowed.
function format(value, options) {
  if (value === null) return "∞";
  const key = JSON.stringify(options);
  if (!formats.has(key)) formats.set(key, new Intl.NumberFormat(language(), options));
  return formats.get(key).format(value || 0).replace("E", "e").replaceAll("-", "−");
}

export const exact = (value) => format(value, { maximumFractionDigits: 6 });
export const percent = (value, digits = 1) =>
  format(value, { style: "percent", minimumFractionDigits: digits, maximumFractionDigits: digits });

export function brief(value) {
  const size = Math.abs(value);
  const notation = size >= 1e4 ? "compact" : size > 0 && size < 1e-3 ? "scientific" : "standard";
  return format(value, { notation, maximumSignificantDigits: 6, useGrouping: false });
}

export function fixed(value, digits = 3) {
  const size = Math.abs(value);
  if (size >= 10 ** (6 - digits) || (size > 0 && size < 10 ** -digits)) {
    return format(value, { notation: "scientific", maximumSignificantDigits: 2 });
  }
  return format(value, { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

export const tuple = (texts) => `(${texts.join(say("separator"))})`;
