// A menu for each setting, and a setting's value in words.

import { server } from "../connection.js";
import { field, select } from "../controls.js";
import { exact, known, percent, say } from "../text.js";

const USUAL = {
  noise: [0, 0.05, 0.1, 0.2, 0.3, 0.5],
  test: [0.1, 0.2, 0.3, 0.5, 0.7, 0.9],
  learning_rate: [0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10],
  batch_size: [1, 4, 8, 16, 32, 64, 128, "all"],
  l2: [0, 0.00001, 0.0001, 0.001, 0.01, 0.1],
  dropout: [0, 0.05, 0.1, 0.2, 0.3, 0.5],
};

export function worded(name, value) {
  if (known(`${name}.${value}`)) return say(`${name}.${value}`);
  if (!value) return "–";
  if (!Number.isFinite(Number(value)) || name === "columns") return value.replaceAll(",", ", ");
  return ["test", "dropout"].includes(name) ? percent(Number(value), 0) : exact(Number(value));
}

// An address or a fix can hold a value that is not among the usual ones.
export function menu(run, name, attributes = {}) {
  const current = run.settings[name];
  const values = new Set([...(server.choices[name] ?? USUAL[name]).map(String), current]);
  const options = [...values].map((value) => [value, worded(name, value)]);
  const control = select(options, current, (value) => run.change({ [name]: value }), { id: name, ...attributes });
  return field(say(`setting.${name}`), control);
}

export const listed = (text) => (text ? text.split(",") : []);
