// One training row, forward through every unit and back.

import { card, row, signButton, table } from "../controls.js";
import { fill, html, write } from "../dom.js";
import { fixed, say, tuple } from "../text.js";
import { unitName } from "./names.js";

export function examplePanel(run) {
  const [summary, numbers] = [html("p", { id: "example" }), html("div", { id: "passes" })];
  const turn = (by) => () => {
    const count = run.scene.train_rows.length;
    run.inspect((run.example + by + count) % count);
  };

  run.on("insight", ({ example }) => {
    const { scene } = run;
    const facts = {
      inputs: tuple(example.inputs.map((value) => fixed(value))),
      target: scene.classes ? scene.classes[example.target] : fixed(example.target),
      loss: fixed(example.loss),
    };
    write(summary, say("playground.followed", facts));
    const rows = example.z.flatMap((sums, layer) =>
      sums.map((z, index) => [
        unitName(scene, layer, index),
        ...[z, example.a[layer][index], example.deltas[layer][index]].map((value) => fixed(value)),
      ]),
    );
    fill(numbers, table([say("playground.unit"), "z ↓", "a ↓", "δ ↑"], rows));
  });
  return card(
    "playground.example",
    row(signButton("‹", say("playground.previous"), turn(-1)), signButton("›", say("playground.next"), turn(1)), summary),
    numbers,
    html("p", { class: "hint" }, say("playground.passes")),
  );
}
