// How the network starts and learns.

import { card, field, keepingFocus } from "../controls.js";
import { fill, html } from "../dom.js";
import { say } from "../text.js";
import { menu } from "./settings.js";

export function trainingPanel(run) {
  const body = html("div", { class: "fields" });
  const fields = ({ hidden, seed }) => [
    menu(run, "activation", { disabled: !hidden }),
    ["init", "optimizer", "learning_rate", "batch_size", "l2"].map((name) => menu(run, name)),
    menu(run, "dropout", { disabled: !hidden }),
    field(
      say("setting.seed"),
      html("input", { id: "seed", type: "number", min: 0, value: seed, onchange: reseed }),
    ),
  ];
  // The field is being left as it reports a change, and cannot be replaced until it has been.
  const reseed = ({ target }) => setTimeout(() => run.change({ seed: target.value }));
  run.on("settings", (settings) => keepingFocus(() => fill(body, fields(settings))));
  return card("playground.training", body);
}
