// The network: a small map for each unit, and a link for each weight.

import { card, keepingFocus, row } from "../controls.js";
import { fill, html, set, svg, write } from "../dom.js";
import { colour, key, paint } from "../paint.js";
import { fixed, say } from "../text.js";
import { depthControl, gradientGauge, layerHeading } from "./layers.js";
import { isOutput, unitName } from "./names.js";

const [WIDEST_LINK, FULL_WEIGHT] = [5, 3];

export function diagramPanel(run) {
  const [depth, headings, stage, gauges] = ["depth", "strip", "stage", "strip"].map((name) => html("div", { class: name }));
  const reading = html("span", { id: "reading", class: "hint" });
  let [units, links, flow, pointed] = [[], [], [], null];

  function build(scene) {
    const { sizes } = scene;
    // Places are in hundredths of the diagram. A file's names need wider margins.
    const named = stage.classList.toggle("named", run.settings.data === "upload");
    const [left, right] = named ? [22, 82] : [11, 92];
    const pitch = 100 / Math.max(...sizes, 5);
    const across = (layer) => left + ((right - left) * (layer + 1)) / (sizes.length - 1);
    const down = (layer, index) => 50 + pitch * (index - (sizes[layer + 1] - 1) / 2);
    const at = (layer, index) => ({ left: `${across(layer)}%`, top: `${down(layer, index)}%`, height: `${0.8 * pitch}%` });
    const each = (layer, make) => Array.from({ length: sizes[layer + 1] }, (_, index) => make(index));
    const layers = sizes.slice(1).map((_, layer) => layer);

    function link(layer, index, source) {
      const [x0, y0, x1, y1] = [across(layer - 1), down(layer - 1, source), across(layer), down(layer, index)];
      return svg("path", {
        d: `M${x0} ${y0}C${(x0 + x1) / 2} ${y0} ${(x0 + x1) / 2} ${y1} ${x1} ${y1}`,
        onpointerenter: () => read([layer, index, source]),
        onpointerleave: () => read(null),
        onclick: () => choose(layer, index, source),
      });
    }

    function unit(layer, index) {
      const name = unitName(scene, layer, index);
      // A click with no count comes from the keyboard, which then has no other short way there.
      const onclick = ({ detail }) => choose(layer, index, detail === 0 ? 0 : null);
      const caption = isOutput(scene, layer) && html("span", { class: "after" }, name);
      return html("button", { class: "unit", style: at(layer, index), title: name, onclick }, html("canvas"), caption);
    }

    const input = (index) =>
      html(
        "div",
        { class: "unit", style: at(-1, index), title: scene.inputs[index] },
        paint(html("canvas"), scene.input_maps[index]),
        html("span", { class: "before" }, scene.inputs[index]),
      );
    const above = (layer, content) => html("div", { style: { left: `${across(layer)}%` } }, content);
    units = layers.map((layer) => each(layer, (index) => unit(layer, index)));
    links = layers.map((layer) => each(layer, (index) => each(layer - 1, (source) => link(layer, index, source))));
    [flow, pointed] = [layers.map(gradientGauge), null];
    fill(depth, depthControl(run));
    fill(headings, [-1, ...layers].map((layer) => above(layer, layerHeading(run, layer))));
    const wiring = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true }, links);
    fill(stage, wiring, each(-1, input), units);
    fill(gauges, above(-1, say("playground.gradient")), flow.map((gauge, layer) => above(layer, gauge.element)));
  }

  function choose(layer, index, source) {
    run.update({ unit: { layer, index } });
    if (source !== null) document.getElementById(`weight-${source}`).focus();
  }

  function read(link) {
    pointed = link;
    if (!link || !run.frame) return write(reading, say("playground.links"));
    const [layer, index, source] = link;
    const ends = `${unitName(run.scene, layer - 1, source)} → ${unitName(run.scene, layer, index)}`;
    write(reading, `${ends} = ${fixed(run.frame.weights[layer][index][source])}`);
  }

  function draw(frame) {
    const colours = [colour(0), colour(1)];
    units.forEach((buttons, layer) =>
      buttons.forEach((button, index) => {
        const [name, dead] = [unitName(run.scene, layer, index), frame.dead[layer][index]];
        paint(button.firstChild, frame.units[layer][index]);
        button.classList.toggle("dead", dead);
        set(button, { "aria-label": dead ? `${name}, ${say("playground.dead")}` : name });
        frame.weights[layer][index].forEach((weight, source) => {
          const share = Math.min(1, Math.abs(weight) / FULL_WEIGHT);
          set(links[layer][index][source], {
            stroke: colours[Number(weight >= 0)],
            "stroke-width": (0.8 + WIDEST_LINK * share).toFixed(1),
            "stroke-opacity": (0.3 + 0.5 * share).toFixed(1),
          });
        });
      }),
    );
    read(pointed);
  }

  run.on("scene", (scene) => keepingFocus(() => build(scene)));
  run.on("frame", draw);
  run.on("insight", (insight) => flow.forEach((gauge, layer) => gauge.show(insight.flow[layer])));
  run.on("unit", (chosen) =>
    units.forEach((buttons, layer) =>
      buttons.forEach((button, index) => set(button, { "aria-pressed": layer === chosen.layer && index === chosen.index })),
    ),
  );
  const stroke = (index) => svg("path", { d: "M-8 0H8", stroke: colour(index), "stroke-width": 4 });
  const legend = row(
    key(stroke(1), say("playground.positive")),
    key(stroke(0), say("playground.negative")),
    key(svg("path", { class: "cross", d: "M-5-5L5 5M-5 5L5-5" }), say("playground.dead")),
    reading,
  );
  return card("playground.network", depth, headings, stage, gauges, legend);
}
