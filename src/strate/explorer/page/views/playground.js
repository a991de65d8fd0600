// The playground: its panels, side by side round one run.

import { fill, html } from "../dom.js";
import { curvesPanel } from "../playground/curves.js";
import { dataPanel } from "../playground/data.js";
import { diagramPanel } from "../playground/diagram.js";
import { downloadsPanel } from "../playground/downloads.js";
import { examplePanel } from "../playground/example.js";
import { findingsPanel } from "../playground/findings.js";
import { mapPanel } from "../playground/map.js";
import { pinnedPanel } from "../playground/pinned.js";
import { Run } from "../playground/run.js";
import { trainingPanel } from "../playground/training.js";
import { transportPanel } from "../playground/transport.js";
import { unitPanel } from "../playground/unit.js";
import { say } from "../text.js";

// It outlives the view, so that a change of language, theme or tab loses no training.
const run = new Run();

export const forgetServer = () => run.forgetServer();

export function mount(root, signal) {
  const column = (...panels) => html("div", { class: "column" }, panels);
  run.attach(signal, () =>
    fill(
      root,
      html("h1", { class: "unseen" }, say("playground.name")),
      column(dataPanel(run), trainingPanel(run), downloadsPanel(run)),
      column(
        transportPanel(run),
        diagramPanel(run),
        findingsPanel(run),
        html("div", { class: "pair" }, examplePanel(run), unitPanel(run)),
      ),
      column(mapPanel(run), curvesPanel(run), pinnedPanel(run)),
    ),
  );
}
