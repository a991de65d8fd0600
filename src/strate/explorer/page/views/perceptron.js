// The perceptron, one correction at a time.

import * as address from "../address.js";
import { latest, server } from "../connection.js";
import { button, card, field, figure, introduction, row, select, table } from "../controls.js";
import { fill, html, set, svg, write } from "../dom.js";
import { notify } from "../notices.js";
import { classKey, key, mark } from "../paint.js";
import { Plane, arrow } from "../plane.js";
import { exact, fixed, say, tuple } from "../text.js";

const PRESETS = { and: "0,0,0_0,1,0_1,0,0_1,1,1", xor: "0,0,0_0,1,1_1,0,1_1,1,0", clear: "" };
const RANGE = [-0.5, 1.5];
const PAUSE_MS = 600;
const LOG_ROWS = 12;

export function mount(root, signal) {
  let points = address.unpacked(address.read("points", PRESETS.and));
  let step = Math.max(0, parseInt(address.read("step")) || 0);
  let run = { steps: [] };
  let cursor = [0.5, 0.5];
  let timer = null;

  const plane = new Plane(say("perceptron.how"), [RANGE, RANGE], ["x₁", "x₂"], [[0, 0.5, 1], [0, 0.5, 1]]);
  const [picture, sight] = [plane.layer(), plane.layer({ class: "cursor" })];
  fill(sight, svg("path", { d: "M-14 0H14M0-14V14" }));
  const [count, bound, theta] = ["corrections", "bound", "theta"].map((id) => html("output", { id }));
  const [verdict, theorem, log] = [html("p", { class: "verdict" }), html("p"), html("div")];
  const classes = [0, 1].map((label) => [label, say("class", { label })]);
  const brush = select(classes, "1", () => {}, { id: "brush" });
  const player = button("play", () => play(!timer), { class: "primary" });
  const solve = latest("perceptron", (result) => {
    run = result;
    goTo(step);
  });

  const last = () => Math.max(0, run.steps.length - 1);

  function play(on) {
    clearInterval(timer);
    if (on && step === last()) goTo(0);
    timer = on ? setInterval(() => (step < last() ? goTo(step + 1) : play(false)), PAUSE_MS) : null;
    write(player, say(on ? "pause" : "play"));
  }

  function goTo(wanted) {
    step = Math.max(0, Math.min(wanted, last()));
    address.store({ points: address.packed(points), step }, { points: PRESETS.and, step: "0" });
    draw(run.steps[step], run.steps[step - 1]);
    tell(run.steps[step]);
  }

  function use(chosen) {
    if (chosen.length > server.limits.points) {
      return notify("refusal", { key: "points", values: { most: server.limits.points } });
    }
    [points, step] = [chosen, 0];
    play(false);
    solve({ points });
  }

  function aim(place) {
    cursor = place.map((value) => Math.round(20 * Math.min(1.45, Math.max(-0.45, value))) / 20);
    set(sight, { transform: `translate(${plane.place(cursor)})` });
  }

  function toggle() {
    const others = points.filter(([x, y]) => Math.hypot(x - cursor[0], y - cursor[1]) > 0.06);
    use(others.length < points.length ? others : [...points, [...cursor, Number(brush.value)]]);
  }

  function draw(now, before) {
    const ring = (kind, radius, n) => points[n] && plane.ring(points[n], kind, radius);
    fill(
      picture,
      now && plane.halves(now),
      before && svg("polyline", { class: "guide", points: plane.trace(before.line) }),
      now && [ring("corrected", 21, now.point), now.wrong.map((n) => ring("wrong", 15, n))],
      points.map((point) => mark(point[2] ? 1 : 0, plane.place(point), 8)),
    );
  }

  function tell(now) {
    const weights = (state) => tuple(state.theta.map(exact));
    const solved = now?.wrong.length === 0;
    write(count, exact(step));
    write(theta, now ? weights(now) : "–");
    write(bound, run.theorem ? fixed(run.theorem.bound, 0) : now ? say("perceptron.none") : "–");
    const stage = !now ? "empty" : solved ? "done" : step === last() ? "cut" : "going";
    write(verdict, say(`perceptron.${stage}`, { count: step, wrong: now?.wrong.length }));
    verdict.classList.toggle("good", solved);
    const terms = run.theorem && { radius: fixed(run.theorem.radius), margin: fixed(run.theorem.margin) };
    write(theorem, terms ? say("perceptron.theorem", terms) : now ? say("perceptron.inseparable") : "");
    const first = Math.max(1, step + 1 - LOG_ROWS);
    const rows = run.steps.slice(first, step + 1).map((state, n) => {
      const [x, y, label] = points[state.point];
      return [exact(first + n), exact(state.epoch), classKey(label, tuple([x, y].map(exact))), weights(state)];
    });
    fill(log, table(["#", say("epoch"), say("perceptron.point"), say("perceptron.after")], rows));
  }

  set(plane.drawing, {
    id: "board",
    tabindex: 0,
    role: "application",
    onclick(event) {
      aim(plane.pointed(event));
      toggle();
    },
    onkeydown(event) {
      const shift = arrow(event, 0.05);
      if (shift) aim(cursor.map((value, axis) => value + shift[axis]));
      if (event.key === "Enter") toggle();
    },
  });
  const jump = (name, target) =>
    button(name, () => {
      play(false);
      goTo(target());
    });
  const presets = Object.entries(PRESETS).map(([name, text]) =>
    button(`perceptron.${name}`, () => use(address.unpacked(text))),
  );
  fill(
    root,
    introduction("perceptron"),
    card(
      "perceptron.points",
      plane.element,
      row(
        classes.map(([label, text]) => classKey(label, text)),
        key(svg("circle", { class: "wrong", r: 6 }), say("perceptron.wrong")),
        key(svg("circle", { class: "corrected", r: 7 }), say("perceptron.corrected")),
      ),
    ),
    html(
      "div",
      { class: "column" },
      card("perceptron.data", row(presets, field(say("perceptron.brush"), brush)), html("p", { class: "hint" }, say("perceptron.how"))),
      card(
        "perceptron.rule",
        row(player, jump("back", () => step - 1), jump("step", () => step + 1), jump("end", last), jump("reset", () => 0)),
        row(figure("perceptron.corrections", count), figure("perceptron.bound", bound)),
        figure("perceptron.theta", theta),
        verdict,
        theorem,
      ),
    ),
    card("perceptron.log", log),
  );
  signal.onabort = () => clearInterval(timer);
  aim(cursor);
  solve({ points });
}
