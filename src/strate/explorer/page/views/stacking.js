// Stacking: two layers beside their product, on one digit.

import * as address from "../address.js";
import { latest } from "../connection.js";
import { card, checkbox, figure, introduction, row, signButton, table } from "../controls.js";
import { fill, html, set, svg, write } from "../dom.js";
import { colour, key, markPath, paint } from "../paint.js";
import { exact, fixed, percent, say } from "../text.js";

const DEFAULTS = { digit: "0", fold: "0", relu: "0" };
const DIGITS = [...Array(10).keys()];
const [COLUMN, TALLEST] = [60, 170];

export function mount(root, signal) {
  const state = Object.fromEntries(Object.entries(DEFAULTS).map(([name, usual]) => [name, address.read(name, usual)]));
  let count = 1;
  const image = html("canvas", { class: "pixels digit", role: "img" });
  const [label, stackPath, foldedPath, numbers] = [1, 2, 3, 4].map(() => html("div"));
  const [gap, verdict] = [html("output", { id: "gap" }), html("p", { class: "verdict" })];
  const bars = DIGITS.map((digit) => svg("rect", { x: COLUMN * digit + 14, width: 32, height: 1, fill: colour(1) }));
  const marks = DIGITS.map((digit) => svg("path", { class: "mark", d: markPath(3, COLUMN * digit + 30, 0, 8), fill: colour(0) }));
  const compare = latest("stacking", (result) => signal.aborted || show(result));

  function change(changes) {
    Object.assign(state, changes);
    address.store(state, DEFAULTS);
    compare({ digit: state.digit, relu: state.relu });
  }

  function show(result) {
    const { stack, folded } = result;
    const [fold, relu] = [state.fold === "1", state.relu === "1"];
    count = result.count;
    set(paint(image, result.image), { "aria-label": say("stacking.label", { label: result.label }) });
    write(label, say("stacking.label", { label: result.label }));
    const [first, second] = stack.matrices;
    const middle = block(say(relu ? "stacking.with_relu" : "stacking.without"), result.hidden, 4);
    fill(stackPath, path("stacking.two", stack, [block("W₁", first), middle, block("W₂", second)]));
    fill(foldedPath, path("stacking.one", folded, [block("W = W₂·W₁", folded.matrices[0])]));
    set(foldedPath, { class: fold ? "product" : "product away", "aria-hidden": !fold });
    for (const digit of DIGITS) {
      const [own, other] = [stack, folded].map(({ scores }) => (-TALLEST * scores[digit]) / result.reach);
      bars[digit].style.transform = `scaleY(${own})`;
      set(marks[digit], { style: { transform: `translateY(${other}px)`, opacity: Number(fold) } });
    }
    const line = (name, { scores }) => [say(name), ...scores.map((score) => fixed(score, 2))];
    const rows = [line("stacking.two", stack), ...(fold ? [line("stacking.one", folded)] : [])];
    fill(numbers, table(["", ...DIGITS], rows));
    write(gap, fold ? fixed(result.gap, 2) : "–");
    write(verdict, say(!fold ? "stacking.unfolded" : relu ? "stacking.parted" : "stacking.same"));
    verdict.classList.toggle("good", fold && !relu);
  }

  const turn = (by) => () => change({ digit: ((parseInt(state.digit) || 0) + by + count) % count });
  const toggle = (name) =>
    checkbox(say(`stacking.${name}`), state[name] === "1", (on) => change({ [name]: on ? "1" : "0" }), { id: name });
  const chart = svg(
    "svg",
    { class: "bars", viewBox: `0 ${-TALLEST - 10} ${10 * COLUMN} ${2 * TALLEST + 20}`, "aria-hidden": true },
    svg("path", { class: "guide", d: `M0 0H${10 * COLUMN}` }),
    bars,
    marks,
  );
  const legend = row(
    key(svg("rect", { x: -6, y: -6, width: 12, height: 12, fill: colour(1) }), say("stacking.two")),
    key(svg("path", { d: markPath(3, 0, 0, 6), fill: colour(0) }), say("stacking.one")),
  );
  const chooser = row(signButton("‹", say("stacking.previous"), turn(-1)), signButton("›", say("stacking.next"), turn(1)));
  fill(
    root,
    introduction("stacking"),
    card(
      "stacking.layers",
      row(image, html("div", { class: "column" }, label, chooser), html("div", { class: "column switches" }, toggle("fold"), toggle("relu"))),
      stackPath,
      foldedPath,
      html("p", { class: "hint" }, say("stacking.credit")),
    ),
    card("stacking.scores", legend, chart, numbers, row(figure("stacking.gap", gap), verdict)),
  );
  change({});
}

function block(name, picture, widening = 1) {
  const size = { width: `${0.24 * widening * picture.width}rem`, height: `${0.24 * picture.height}rem` };
  const canvas = paint(html("canvas", { class: "pixels", style: size }), picture);
  const shape = `${picture.height} × ${picture.width}`;
  return html("figure", {}, canvas, html("figcaption", {}, html("b", {}, name), picture.width > 1 && ` ${shape}`));
}

function path(name, { parameters, accuracy, answer }, blocks) {
  const facts = say("stacking.facts", { parameters: exact(parameters), accuracy: percent(accuracy) });
  const stages = [html("b", {}, "x"), ...blocks, html("output", { "aria-label": say("stacking.answer") }, answer)];
  return [
    html("h3", {}, say(name), html("span", { class: "hint" }, facts)),
    html("div", { class: "path" }, stages.map((stage, n) => [n > 0 && html("span", { "aria-hidden": true }, "→"), stage])),
  ];
}
