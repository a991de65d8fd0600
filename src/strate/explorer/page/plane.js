// A square plot: a shaded map, a drawing clipped to it, and two axes.

import { html, svg } from "./dom.js";
import { colour } from "./paint.js";
import { brief } from "./text.js";

export const SIDE = 400;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Plane {
  constructor(label, extent, names, ticks) {
    this.extent = extent;
    this.map = html("canvas", { "aria-hidden": true });
    this.drawing = svg("svg", { viewBox: `0 0 ${SIDE} ${SIDE}`, role: "group", "aria-label": label });
    this.area = html("div", { class: "area" }, this.map, this.drawing);
    const axis = (index, side) =>
      html(
        "div",
        { class: `axis ${side}` },
        html("b", {}, names[index]),
        ticks[index].map((tick) =>
          html("span", { style: { [side]: `${100 * this.share(index, tick)}%` } }, brief(tick)),
        ),
      );
    const digits = Math.max(2, ...ticks[1].map((tick) => brief(tick).length));
    const style = { gridTemplateColumns: `${1.4 + 0.52 * digits}rem minmax(0, 1fr)` };
    this.element = html("div", { class: "plane", style }, axis(1, "bottom"), this.area, axis(0, "left"));
  }

  share(axis, value) {
    const [low, high] = this.extent[axis];
    return (value - low) / (high - low);
  }

  place([x, y]) {
    return [SIDE * this.share(0, x), SIDE * (1 - this.share(1, y))];
  }

  // For the `points` of a polyline or a polygon.
  trace(points) {
    return points.map((point) => this.place(point)).join(" ");
  }

  pointed({ clientX, clientY }) {
    const box = this.drawing.getBoundingClientRect();
    const shares = [(clientX - box.left) / box.width, (box.bottom - clientY) / box.height];
    return this.extent.map(([low, high], axis) => low + shares[axis] * (high - low));
  }

  // The two sides of a line, in the colours of the two classes.
  halves({ line, side }) {
    return [
      svg("rect", { width: SIDE, height: SIDE, fill: colour(0, 0.25) }),
      ["var(--card)", colour(1, 0.3)].map((fill) => svg("polygon", { points: this.trace(side), fill })),
      svg("polyline", { class: "boundary", points: this.trace(line) }),
    ];
  }

  ring(point, kind, r) {
    const [cx, cy] = this.place(point);
    return svg("circle", { class: kind, cx, cy, r });
  }

  layer(attributes = {}) {
    return this.drawing.appendChild(svg("g", attributes));
  }
}

// The move that an arrow key asks for, if the event is one.
export function arrow(event, step) {
  if (!ARROWS[event.key]) return null;
  event.preventDefault();
  return ARROWS[event.key].map((sign) => sign * step);
}

export function roundTicks([low, high]) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (power * factor) <= 6);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => (first + n) * step);
}
