// Labelled controls and the boxes that hold them. All are native elements, for the keyboard.

import { html } from "./dom.js";
import { say } from "./text.js";

export function button(key, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, say(key));
}

// A sign on screen, and words for those who point at it or cannot see it.
export function signButton(sign, label, onclick, attributes = {}) {
  const named = { "aria-label": label, title: label };
  return html("button", { type: "button", class: "sign", onclick, ...named, ...attributes }, sign);
}

// `options` are [value, text] pairs.
export function select(options, current, onchange, attributes = {}) {
  return html(
    "select",
    { onchange: (event) => onchange(event.target.value), ...attributes },
    options.map(([value, text]) => html("option", { value, selected: String(value) === current }, text)),
  );
}

export function field(label, control) {
  return html("label", { class: "field" }, html("span", {}, label), control);
}

export function checkbox(text, checked, onchange, attributes = {}) {
  const changed = (event) => onchange(event.target.checked);
  const box = html("input", { type: "checkbox", checked, onchange: changed, ...attributes });
  return html("label", { class: "chip" }, box, html("span", {}, text));
}

export function card(key, ...children) {
  return html("section", { class: `card ${key.split(".").pop()}` }, html("h2", {}, say(key)), children);
}

export function row(...children) {
  return html("div", { class: "row" }, children);
}

export function figure(key, output) {
  return html("div", { class: "figure" }, html("span", {}, say(key)), output);
}

export function introduction(view) {
  const title = html("h1", {}, say(`${view}.title`));
  return html("div", { class: "introduction" }, title, html("p", {}, say(`${view}.introduction`)));
}

// The first cell of each row names it.
export function table(header, rows) {
  const line = ([name, ...cells]) =>
    html("tr", {}, html("th", { scope: "row" }, name), cells.map((cell) => html("td", {}, cell)));
  return html(
    "table",
    {},
    html("thead", {}, html("tr", {}, header.map((name) => html("th", { scope: "col" }, name)))),
    html("tbody", {}, rows.map(line)),
  );
}

// Rebuilds a panel, and leaves the keyboard on the control of the same id.
export function keepingFocus(rebuild) {
  const { id } = document.activeElement;
  rebuild();
  if (id) document.getElementById(id)?.focus();
}
