// A run kept for comparison: its map, its scores, and the settings that have changed since.

import { button, card, keepingFocus, row } from "../controls.js";
import { fill, html } from "../dom.js";
import { paint } from "../paint.js";
import { say } from "../text.js";
import { scoreTable, scoreTexts } from "./curves.js";
import { worded } from "./settings.js";

export function pinnedPanel(run) {
  const body = html("div", { class: "column", id: "pinned" });
  const pin = () => run.frame && run.update({ pinned: { frame: run.frame, settings: run.settings } });

  function details({ frame, settings }) {
    const changes = Object.keys(settings)
      .filter((name) => settings[name] !== run.settings[name])
      .map((name) => `${say(`setting.${name}`)} ${worded(name, settings[name])} → ${worded(name, run.settings[name])}`);
    return [
      row(
        frame.map && paint(html("canvas", { class: "thumbnail" }), frame.map, 0.7),
        html("ul", {}, [say("playground.epochs", { count: frame.epoch }), ...changes].map((text) => html("li", {}, text))),
      ),
      scoreTable(frame.scores.map(scoreTexts), "curve pinned"),
    ];
  }

  function draw() {
    const unpin = run.pinned && button("playground.unpin", () => run.update({ pinned: false }));
    const buttons = row(button("playground.pin", pin, { id: "pin" }), unpin);
    keepingFocus(() => fill(body, buttons, run.pinned && details(run.pinned)));
  }

  run.on("pinned", draw);
  run.on("settings", draw);
  return card("playground.compare", body);
}
