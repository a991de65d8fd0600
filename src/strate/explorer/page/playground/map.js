// What the network answers everywhere, under the data.

import { card, row } from "../controls.js";
import { fill, html, set, svg } from "../dom.js";
import { bytes, classKey, colour, key, markPath, paint, themed } from "../paint.js";
import { Plane, SIDE, roundTicks } from "../plane.js";
import { say } from "../text.js";

const SHARPNESS = 2.5;

export function mapPanel(run) {
  const body = html("div");
  let [plane, curve, ring] = [];

  run.on("scene", (scene) => {
    const flat = scene.columns.length === 1;
    const names = flat ? [...scene.columns, scene.target] : scene.columns;
    // The features are written with x₁ and x₂, so the axes say which columns those are.
    const aliases = run.settings.data === "upload" ? ["x₁ = ", flat ? "" : "x₂ = "] : ["", ""];
    const ticks = scene.extent.map((span, axis) => (axis && flat && scene.classes ? [] : roundTicks(span)));
    plane = new Plane(say("playground.map"), scene.extent, aliases.map((alias, axis) => alias + names[axis]), ticks);
    plane.drawing.before(scatter(plane, scene));
    [curve, ring] = [svg("polyline", { class: "boundary" }), svg("circle", { class: "followed", r: 11, visibility: "hidden" })];
    fill(plane.drawing, curve, ring);
    set(plane.drawing, { onclick: (event) => run.inspect(nearest(plane, scene, event)) });
    const slice = scene.columns.length > 2 && html("p", { class: "hint" }, say("playground.slice"));
    fill(body, plane.element, legend(scene), slice);
  });
  run.on("frame", (frame) => {
    if (frame.map) paint(plane.map, frame.map, 0.45);
    else set(curve, { points: plane.trace(frame.curve) });
  });
  run.on("insight", ({ example }) => {
    const [cx, cy] = plane.place(run.scene.points[run.scene.train_rows[example.row]]);
    set(ring, { cx, cy, visibility: null });
  });
  return card("playground.map", body);
}

// Drawn once, on a canvas of its own, so that a frame costs the same with any number of rows.
function scatter(plane, scene) {
  const canvas = html("canvas", { width: SHARPNESS * SIDE, height: SHARPNESS * SIDE });
  const pen = canvas.getContext("2d");
  const [tints, paper, ink] = [bytes(scene.tints.cells), themed("--card"), themed("--muted")];
  const shaded = !scene.classes && scene.columns.length > 1;
  pen.scale(SHARPNESS, SHARPNESS);
  for (const [rows, hollow] of [[scene.test_rows, true], [scene.train_rows, false]]) {
    for (const n of rows) {
      const index = scene.classes || shaded ? tints[2 * n] : Number(!hollow);
      const tint = colour(index, shaded ? tints[2 * n + 1] / 255 : 1);
      const shape = new Path2D(markPath(scene.classes ? index : 0, ...plane.place(scene.points[n]), 3.8));
      for (pen.fillStyle of hollow ? [paper] : [paper, tint]) pen.fill(shape);
      [pen.strokeStyle, pen.lineWidth] = hollow ? [tint, 1.7] : [shaded ? ink : paper, 0.7];
      pen.stroke(shape);
    }
  }
  return canvas;
}

function nearest(plane, scene, event) {
  const [x, y] = plane.place(plane.pointed(event));
  const distances = scene.train_rows.map((n) => plane.place(scene.points[n])).map(([u, v]) => Math.hypot(u - x, v - y));
  return distances.indexOf(Math.min(...distances));
}

function legend({ classes, columns }) {
  const dot = (index, text) => key(svg("circle", { r: 5, fill: colour(index) }), say(text));
  const values = columns.length > 1 ? [dot(0, "playground.low"), dot(1, "playground.high")] : dot(1, "playground.train");
  return row(
    classes ? classes.map((label, index) => classKey(index, label)) : values,
    key(svg("circle", { class: "hollow", r: 4.5 }), say("playground.test")),
  );
}
