// Colours, marks and the server's shaded pictures.

import { html, svg } from "./dom.js";

// Okabe and Ito's palette, which colour-blind readers can tell apart. Classes differ in shape too.
const PALETTE = [
  [230, 159, 0], [0, 114, 178], [0, 158, 115], [204, 121, 167],
  [213, 94, 0], [86, 180, 233], [240, 228, 66], [136, 136, 136],
];
const BLUE_ON_DARK = [58, 150, 221];
// The corners of each class's mark, and the turn of the first.
const SHAPES = [[24, 0], [4, 0.125], [3, 0], [4, 0], [3, 0.5], [5, 0], [3, 0.25], [3, 0.75]];

const channels = (index) =>
  index === 1 && document.documentElement.dataset.theme === "dark" ? BLUE_ON_DARK : PALETTE[index];

export const colour = (index, alpha = 1) => `rgb(${channels(index).join(" ")} / ${alpha})`;
export const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
export const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

export function markPath(index, x, y, radius) {
  const [corners, first] = SHAPES[index];
  const reach = radius * (1 + 3.5 / corners ** 2);
  const points = Array.from({ length: corners }, (_, corner) => {
    const angle = 2 * Math.PI * (first + corner / corners);
    return `${x + reach * Math.sin(angle)},${y - reach * Math.cos(angle)}`;
  });
  return `M${points.join("L")}Z`;
}

export function mark(index, [x, y], radius) {
  return svg("path", { class: "mark", d: markPath(index, x, y, radius), fill: colour(index) });
}

export function key(symbol, text) {
  const icon = svg("svg", { viewBox: "-8 -8 16 16", "aria-hidden": true }, symbol);
  return html("span", { class: "key" }, icon, html("span", {}, text));
}

export const classKey = (index, text) => key(mark(index, [0, 0], 5.5), text);

export function paint(canvas, { width, height, cells }, strength = 1) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const source = atob(cells);
  const image = new ImageData(width, height);
  const { data } = image;
  const colours = PALETTE.map((_, index) => channels(index));
  for (let cell = 0; cell < width * height; cell++) {
    const tint = colours[source.charCodeAt(2 * cell)];
    for (let channel = 0; channel < 3; channel++) data[4 * cell + channel] = tint[channel];
    data[4 * cell + 3] = strength * source.charCodeAt(2 * cell + 1);
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
