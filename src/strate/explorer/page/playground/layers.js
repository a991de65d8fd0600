// Above each layer, the buttons that resize it; below, the size of its gradient.

import { server } from "../connection.js";
import { signButton } from "../controls.js";
import { html, write } from "../dom.js";
import { fixed, say } from "../text.js";
import { isOutput, layerName } from "./names.js";

// The powers of ten that a gradient's bar spans.
const [FAINTEST, STRONGEST] = [-6, 1];

const widths = (scene) => scene.sizes.slice(1, -1);

function reshape(run, hidden) {
  run.change({ hidden: hidden.join(), ...(hidden.length ? {} : { dropout: "0" }) });
}

function stepper(id, count, [least, most], labels, resize) {
  return html(
    "span",
    { class: "stepper" },
    signButton("−", labels[0], () => resize(count - 1), { id: `${id}-less`, disabled: count <= least }),
    count,
    signButton("+", labels[1], () => resize(count + 1), { id: `${id}-more`, disabled: count >= most }),
  );
}

export function depthControl(run) {
  const hidden = widths(run.scene);
  const labels = [say("playground.fewer_layers"), say("playground.more_layers")];
  const resize = (depth) => reshape(run, [...hidden, hidden.at(-1) ?? 4].slice(0, depth));
  return [say("playground.depth"), stepper("layers", hidden.length, [0, server.limits.layers], labels, resize)];
}

export function layerHeading(run, layer) {
  const [hidden, name] = [widths(run.scene), layerName(run.scene, layer)];
  if (layer < 0 || isOutput(run.scene, layer)) return name;
  const labels = ["playground.fewer_units", "playground.more_units"].map((key) => say(key, { number: layer + 1 }));
  const resize = (width) => reshape(run, hidden.with(layer, width));
  return [name, stepper(`layer-${layer}`, hidden[layer], [1, server.limits.units], labels, resize)];
}

export function gradientGauge() {
  const [bar, number] = [html("i"), html("span")];
  return {
    element: html("div", { class: "gauge" }, html("div", {}, bar), number),
    show(size) {
      const share = size === null ? 1 : (Math.log10(size) - FAINTEST) / (STRONGEST - FAINTEST);
      bar.style.width = `${100 * Math.max(0, Math.min(1, share))}%`;
      write(number, fixed(size));
    },
  };
}
