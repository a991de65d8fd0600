// Play, step and reset; and experiments that are worth a look.

import * as address from "../address.js";
import { server } from "../connection.js";
import { button, figure, select } from "../controls.js";
import { html, write } from "../dom.js";
import { exact, say } from "../text.js";

const SPEEDS = [1, 5, 25];
// What each changes from the defaults.
const EXPERIMENTS = {
  start: {},
  feature: { data: "xor", hidden: "", features: "x1,x2,x1x2" },
  spiral: { data: "spiral", hidden: "8,8", optimizer: "adam", learning_rate: "0.01", batch_size: "32" },
  diverge: { data: "hills", activation: "relu", hidden: "8,8", learning_rate: "1" },
  dead: { activation: "relu", hidden: "8,8", optimizer: "adam", learning_rate: "1" },
  vanish: { activation: "sigmoid", hidden: "4,4,4,4,4,4" },
  twins: { init: "zeros", activation: "sigmoid" },
  overfit: { noise: "0.5", test: "0.9", hidden: "12,12", activation: "relu", optimizer: "adam", learning_rate: "0.01" },
};

export function transportPanel(run) {
  const player = button("play", () => run.play(!run.playing), { id: "play", class: "primary" });
  const stepper = button("step", () => run.step());
  const epoch = html("output", { id: "epoch", "aria-live": "off" });
  const speed = select(
    SPEEDS.map((count) => [count, `× ${count}`]),
    address.read("speed", "1"),
    (value) => address.store({ speed: value }, { speed: "1" }),
    { id: "speed", "aria-label": say("setting.speed"), title: say("setting.speed") },
  );
  const experiments = select(
    [["", say("playground.experiments")], ...Object.keys(EXPERIMENTS).map((name) => [name, say(`experiment.${name}`)])],
    "",
    (name) => name && run.change({ ...server.defaults, ...EXPERIMENTS[name] }),
    { id: "experiment", "aria-label": say("playground.experiments") },
  );
  run.on("settings", (settings) => {
    const matches = (changes) =>
      Object.entries({ ...server.defaults, ...changes }).every(([name, value]) => settings[name] === value);
    experiments.value = Object.keys(EXPERIMENTS).slice(1).find((name) => matches(EXPERIMENTS[name])) ?? "";
  });
  run.on("playing", (playing) => write(player, say(playing ? "pause" : "play")));
  run.on("frame", (frame) => {
    write(epoch, exact(frame.epoch));
    player.disabled = stepper.disabled = Boolean(frame.stopped);
  });
  const reset = button("reset", () => run.reset());
  return html("div", { class: "card row transport" }, player, stepper, reset, speed, figure("epoch", epoch), experiments);
}
