// The two losses over time, on a logarithmic scale, and the scores now.

import { card, table } from "../controls.js";
import { fill, html, set, svg, write } from "../dom.js";
import { colour, key } from "../paint.js";
import { exact, fixed, percent, say } from "../text.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [320, 112, 42, 7, 96];
// Training then test, with the number of each one's colour.
const PARTS = [["train", 1], ["test", 0]];

export function curvesPanel(run) {
  const pair = (kind) => PARTS.map(([, tint]) => svg("polyline", { class: kind, stroke: colour(tint) }));
  const [pinned, current, axes] = [pair("curve pinned"), pair("curve"), svg("g")];
  const cells = PARTS.map(([part]) => ["loss", "accuracy"].map((name) => html("span", { id: `${part}-${name}` })));

  function draw() {
    if (!run.frame) return;
    const [ours, theirs] = [run.frame.losses, run.pinned ? run.pinned.frame.losses : []];
    const all = [...ours, ...theirs];
    const powers = all.flatMap(([, ...losses]) => losses.filter((loss) => loss > 0).map(Math.log10));
    const low = Math.floor(Math.min(...powers, 0));
    const high = Math.max(Math.ceil(Math.max(...powers, low)), low + 1);
    const last = Math.max(10, ...all.map(([epoch]) => epoch));
    const x = (epoch) => LEFT + ((WIDTH - LEFT - 2) * epoch) / last;
    const y = (power) => BOTTOM - ((BOTTOM - TOP) * (Math.max(power, low) - low)) / (high - low);
    for (const [lines, rows] of [[current, ours], [pinned, theirs]]) {
      lines.forEach((line, part) => {
        const finite = rows.filter((each) => each[part + 1] !== null);
        set(line, { points: finite.map((each) => [x(each[0]), y(Math.log10(each[part + 1]))]).join(" ") });
      });
    }
    const marks = [];
    for (let power = high; power >= low; power -= Math.ceil((high - low) / 4)) {
      marks.push(
        svg("path", { class: "rule", d: `M${LEFT} ${y(power)}H${WIDTH}` }),
        svg("text", { x: LEFT - 5, y: y(power) }, Math.abs(power) > 3 ? `1e${exact(power)}` : exact(10 ** power)),
      );
    }
    fill(axes, marks, svg("text", { x: WIDTH, y: HEIGHT - 6 }, say("playground.epochs", { count: last })));
    run.frame.scores.forEach((score, part) => scoreTexts(score).forEach((text, n) => write(cells[part][n], text)));
  }

  run.on("frame", draw);
  run.on("pinned", draw);
  const label = { role: "img", "aria-label": say("playground.curves") };
  const chart = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, ...label }, axes, pinned, current);
  return card("playground.curves", chart, scoreTable(cells, "curve"));
}

export const scoreTexts = ({ loss, accuracy }) => [fixed(loss), accuracy === null ? "–" : percent(accuracy)];

export function scoreTable(cells, kind) {
  const rows = PARTS.map(([part, tint], n) => [
    key(svg("path", { class: kind, d: "M-8 0H8", stroke: colour(tint) }), say(`playground.${part}`)),
    ...cells[n],
  ]);
  return table(["", say("loss"), say("accuracy")], rows);
}
