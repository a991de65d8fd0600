// The chosen unit's weights, to read and to edit, with their part in the example followed.

import { card, table } from "../controls.js";
import { fill, html, write } from "../dom.js";
import { fixed, say } from "../text.js";
import { unitName } from "./names.js";

export function unitPanel(run) {
  const body = html("div");
  const panel = card("playground.weights", body, html("p", { class: "hint" }, say("playground.editing")));
  // One for each input of the unit, then the bias, whose source is null.
  let rows = [];
  let [shown, typing] = [null, null];

  function build(unit) {
    const { layer, index } = (shown = unit);
    const name = unitName(run.scene, layer, index);
    rows = [...Array(run.scene.sizes[layer]).keys(), null].map((source) => {
      const from = source === null ? say("playground.bias") : unitName(run.scene, layer - 1, source);
      const field = html("input", {
        id: `weight-${source ?? "bias"}`,
        type: "number",
        step: "any",
        "aria-label": `${from} → ${name}`,
        onfocus: () => run.play(false),
        oninput: () => (typing = field),
        onchange() {
          typing = null;
          run.edit({ layer, unit: index, source, value: field.value });
        },
      });
      return { source, from, field, input: html("span"), gradient: html("span") };
    });
    write(panel.firstChild, say("playground.weights_of", { name }));
    const cells = rows.map(({ from, input, field, gradient }) => [from, input, field, gradient]);
    fill(body, table([say("playground.from"), "a", "w", "∂L/∂w"], cells));
    show();
  }

  function show() {
    if (!shown || !run.frame) return;
    const { layer, index } = shown;
    const pick = ({ weights, biases }, source) => (source === null ? biases[layer][index] : weights[layer][index][source]);
    const example = run.insight?.example;
    for (const { source, field, input, gradient } of rows) {
      const weight = pick(run.frame, source).toFixed(3);
      if (field !== typing && field.value !== weight) field.value = weight;
      field.disabled = Boolean(run.frame.stopped);
      if (!example) continue;
      write(input, source === null ? "1" : fixed((example.a[layer - 1] ?? example.inputs)[source]));
      write(gradient, fixed(pick(example, source)));
    }
  }

  run.on("scene", () => (shown = null));
  run.on("unit", build);
  run.on("insight", show);
  return panel;
}
