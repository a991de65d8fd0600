// Be the hidden layer: two lines to drag over XOR, and what the output makes of them.

import * as address from "../address.js";
import { latest } from "../connection.js";
import { button, card, figure, introduction, row, table } from "../controls.js";
import { fill, html, set, svg, write } from "../dom.js";
import { classKey, mark, paint } from "../paint.js";
import { Plane, SIDE, arrow } from "../plane.js";
import { fixed, say, tuple } from "../text.js";

const PRESETS = {
  parallel: "-0.25,0.75,0.75,-0.25_0.25,1.25,1.25,0.25",
  equal: "-0.25,0.75,0.75,-0.25_0.1,0.4,0.4,0.1",
  crossed: "0.5,1.25,0.5,-0.25_-0.25,0.5,1.25,0.5",
};
const START = "-0.25,0.6,0.7,-0.25_0.3,0.7,1.3,0.9";
const NAMES = ["h₁", "h₂"];
const RANGE = [-0.5, 1.5];
// How far from the centre a handle may go.
const REACH = 0.95;
const TICKS = [[0, 0.5, 1], [0, 0.5, 1]];

export function mount(root) {
  let lines = address.unpacked(address.read("lines", START));
  const inputs = new Plane(say("hidden.inputs"), [RANGE, RANGE], ["x₁", "x₂"], TICKS);
  const space = new Plane(say("hidden.space"), [[-0.25, 1.25], [-0.25, 1.25]], NAMES, TICKS);
  // From the bottom up. No line may lie over the other's handle.
  const [sides, points, strokes, knobs] = Array.from({ length: 4 }, () => inputs.layer());
  const [loss, score] = ["loss", "score"].map((id) => html("output", { id }));
  const [verdict, numbers] = [html("p", { class: "verdict" }), html("div")];
  const remember = () => address.store({ lines: address.packed(lines) }, { lines: START });
  const refit = latest("hidden", show);
  const units = NAMES.map(draggableLine);

  // Moves the handles whose coordinates start at `places`, unless one would leave the plot.
  function move(unit, from, places, shift) {
    const line = [...from];
    for (const place of places) {
      shift.forEach((by, axis) => (line[place + axis] = Number((from[place + axis] + by).toFixed(3))));
    }
    const apart = line[0] !== line[2] || line[1] !== line[3];
    if (!apart || line.some((value) => Math.abs(value - 0.5) > REACH)) return;
    lines = lines.with(unit, line);
    refit({ lines });
  }

  function grip(unit, places, label) {
    let held = null;
    return {
      tabindex: 0,
      role: "application",
      "aria-label": label,
      onpointerdown(event) {
        event.currentTarget.setPointerCapture(event.pointerId);
        held = { line: lines[unit], at: inputs.pointed(event) };
      },
      onpointermove(event) {
        if (held) move(unit, held.line, places, inputs.pointed(event).map((at, axis) => at - held.at[axis]));
      },
      onlostpointercapture() {
        held = null;
        remember();
      },
      onkeydown(event) {
        const shift = arrow(event, event.shiftKey ? 0.01 : 0.05);
        if (shift) move(unit, lines[unit], places, shift);
      },
      onkeyup: remember,
    };
  }

  function draggableLine(name, unit) {
    const side = sides.appendChild(svg("polygon", { class: `side unit-${unit}` }));
    const stroke = svg("polyline", { class: "stroke" });
    const band = svg("polyline", { class: "band", ...grip(unit, [0, 2], say("hidden.line", { name })) });
    const handles = [0, 2].map((place) => {
      const label = say("hidden.handle", { name, number: 1 + place / 2 });
      const attributes = { class: "handle", ...grip(unit, [place], label) };
      return svg("g", attributes, svg("circle", { r: 12 }), svg("text", {}, name));
    });
    const light = (on) => () => side.classList.toggle("lit", on);
    const hover = { onpointerenter: light(true), onpointerleave: light(false) };
    strokes.append(svg("g", { class: `unit-${unit}`, ...hover }, band, stroke));
    knobs.append(svg("g", { class: `unit-${unit}`, ...hover }, handles));
    return ({ line, side: polygon }, ends) => {
      for (const each of [stroke, band]) set(each, { points: inputs.trace(line) });
      set(side, { points: inputs.trace(polygon) });
      handles.forEach((handle, end) =>
        set(handle, { transform: `translate(${inputs.place(ends.slice(2 * end))})` }),
      );
    };
  }

  function show(fit, asked) {
    const names = fit.points.map(tuple);
    const marks = (plane, places) =>
      places.map((place, n) => [
        !fit.right[n] && plane.ring(place, "wrong", 17),
        mark(fit.labels[n], plane.place(place), 9),
      ]);
    paint(inputs.map, fit.map, 0.4);
    fill(points, marks(inputs, fit.points));
    units.forEach((draw, unit) => draw(fit.units[unit], asked.lines[unit]));
    fill(
      space.drawing,
      space.halves(fit.output),
      svg("polygon", { class: "guide", points: space.trace([[0, 0], [0, 1], [1, 1], [1, 0]]) }),
      marks(space, fit.hidden),
      captions(space, fit.hidden, names),
    );
    write(loss, fixed(fit.loss));
    write(score, say("hidden.of_four", { count: fit.score }));
    write(verdict, say(fit.score === 4 ? "hidden.solved" : "hidden.unsolved"));
    verdict.classList.toggle("good", fit.score === 4);
    const rows = names.map((name, n) => [
      classKey(fit.labels[n], name),
      ...[...fit.hidden[n], fit.probabilities[n]].map((value) => fixed(Number(value.toFixed(2)), 2)),
      fit.right[n] ? "✓" : "✗",
    ]);
    fill(numbers, table(["x", ...NAMES, "ŷ", say("hidden.right")], rows));
  }

  function choose(preset) {
    lines = address.unpacked(PRESETS[preset]);
    remember();
    refit({ lines });
  }

  const presets = Object.keys(PRESETS).map((name) => button(`hidden.${name}`, () => choose(name)));
  const legend = row([0, 1].map((label) => classKey(label, say("class", { label }))));
  fill(
    root,
    introduction("hidden"),
    card("hidden.inputs", inputs.element, html("p", { class: "hint" }, say("hidden.how"))),
    card("hidden.space", space.element, html("p", { class: "hint" }, say("hidden.why"))),
    html(
      "div",
      { class: "column" },
      card("hidden.result", row(figure("loss", loss), figure("hidden.score", score)), verdict, numbers, legend),
      card("hidden.presets", row(presets)),
    ),
  );
  refit({ lines });
}

// Points that land together share one caption.
function captions(plane, points, names) {
  const groups = [];
  points.forEach((point, n) => {
    const [x, y] = plane.place(point);
    const near = groups.find((group) => Math.abs(group.x - x) < 60 && Math.abs(group.y - y) < 45);
    if (near) near.names.push(names[n]);
    else groups.push({ x, y, names: [names[n]] });
  });
  const away = (y) => (y > SIDE / 2 ? y + 36 : y - 26);
  return groups.map(({ x, y, names }) => svg("text", { class: "caption", x, y: away(y) }, names.join(" ")));
}
