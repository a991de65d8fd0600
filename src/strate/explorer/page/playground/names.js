// What layers and units are called. Layer -1 is the inputs.

import { say } from "../text.js";

export const isOutput = (scene, layer) => layer === scene.sizes.length - 2;

export function layerName(scene, layer) {
  if (layer < 0) return say("playground.inputs");
  return isOutput(scene, layer) ? say("playground.output") : say("playground.layer", { number: layer + 1 });
}

export function unitName(scene, layer, index) {
  if (layer < 0) return scene.inputs[index];
  if (!isOutput(scene, layer)) return `h${layer + 1}.${index + 1}`;
  return scene.sizes.at(-1) > 1 ? `ŷ ${scene.classes[index]}` : "ŷ";
}
