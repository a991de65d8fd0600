// Files to take away.

import { ask } from "../connection.js";
import { button, card, row } from "../controls.js";
import { html } from "../dom.js";
import { bytes } from "../paint.js";

export function downloadsPanel(run) {
  async function download(kind) {
    const file = run.frame && (await ask("download", { kind, upload_name: run.upload?.name }));
    if (!file) return;
    const href = URL.createObjectURL(new Blob([bytes(file.content)]));
    html("a", { href, download: file.name }).click();
    URL.revokeObjectURL(href);
  }

  const buttons = ["model", "onnx", "python"].map((kind) => button(`download.${kind}`, () => download(kind)));
  return card("playground.downloads", row(buttons));
}
