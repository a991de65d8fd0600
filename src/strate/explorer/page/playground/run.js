// The page's side of a training. It asks for each frame, so training ends with the page.

import * as address from "../address.js";
import { ask, server } from "../connection.js";
import { notify } from "../notices.js";

const INSIGHT_MS = 300;
// In the order that panels must hear them: each depends on those before.
const TOPICS = ["settings", "scene", "frame", "insight", "unit", "playing", "pinned"];
const nextPaint = () => new Promise(requestAnimationFrame);

export class Run {
  settings = null;
  scene = null;
  frame = null;
  insight = null;
  // The unit whose weights are shown.
  unit = null;
  playing = false;
  // False until another run is pinned to compare with.
  pinned = false;
  // The user's file: its name, content and columns.
  upload = null;
  example = 0;

  #listeners = null;
  #edits = [];
  #fresh = true;
  // Whether the server holds the run that `settings` describe.
  #ready = false;
  #starts = 0;
  #starting = null;
  #looping = false;
  #inspected = 0;

  on(topic, listener) {
    this.#listeners[topic].push(listener);
  }

  update(changes) {
    Object.assign(this, changes);
    for (const topic of TOPICS.filter((name) => name in changes && this[name] !== null)) {
      for (const listener of this.#listeners?.[topic] ?? []) listener(this[topic]);
    }
  }

  attach(signal, build) {
    this.#listeners = Object.fromEntries(TOPICS.map((topic) => [topic, []]));
    signal.onabort = () => (this.#listeners = null);
    build();
    const asked = Object.entries(server.defaults).map(([name, usual]) => [name, address.read(name, usual)]);
    const same = asked.every(([name, value]) => this.settings?.[name] === value);
    this.settings = Object.fromEntries(asked);
    this.update(Object.fromEntries(TOPICS.map((topic) => [topic, this[topic]])));
    if (same && this.#ready) this.#loop();
    else this.#starting = this.#start(same ? this.frame?.epoch : undefined);
  }

  forgetServer() {
    this.#ready = false;
    this.#fresh = true;
  }

  change(changes) {
    address.store(changes, server.defaults);
    this.update({ settings: { ...this.settings, ...changes } });
    return (this.#starting = this.#start());
  }

  async load(name, content) {
    const columns = await ask("upload", { content });
    if (!columns) return;
    // An address keeps a choice of columns for the file to be opened again.
    const { data, columns: chosen, target } = this.settings;
    const suits = chosen.split(",").every((place) => columns.numeric[place]) && target in columns.names;
    const reopening = data === "upload" && !this.upload && suits;
    this.upload = { name, content, ...columns };
    const choice = { data: "upload", columns: columns.inputs.join(), target: String(columns.target) };
    this.change(reopening ? {} : { ...choice, features: server.defaults.features });
  }

  reset() {
    this.play(false);
    this.#starting = this.#start();
  }

  play(playing) {
    this.update({ playing });
    this.#loop();
  }

  async step() {
    this.play(false);
    await this.#starting;
    await this.#show("advance", { epochs: 1 });
    await this.inspect();
  }

  async edit(edit) {
    notify("refusal", null);
    const frame = await this.#show("edit", edit);
    if (frame) this.#edits.push({ epoch: frame.epoch, edit });
    await this.inspect();
  }

  async inspect(example = this.example) {
    this.example = example;
    this.#inspected = performance.now();
    const insight = this.#ready && (await ask("inspect", { example }));
    if (insight && this.#ready) this.update({ insight });
  }

  async #show(request, details) {
    const frame = this.#ready && (await ask(request, details));
    if (frame && this.#ready) this.update({ frame });
    return frame;
  }

  // With an epoch, it brings a new server to where the last one was.
  async #start(epoch) {
    const turn = ++this.#starts;
    const current = () => turn === this.#starts;
    const main = document.querySelector("main");
    main.ariaBusy = true;
    this.#ready = false;
    if (epoch === undefined) [this.#edits, this.frame, this.example] = [[], null, 0];
    if (this.#fresh && this.upload) await ask("upload", { content: this.upload.content });
    this.#fresh = false;
    if (!current()) return;
    const started = await ask("start", { settings: this.settings });
    const frame = started && (await this.#replay(started.frame, epoch ?? 0, current));
    if (!current()) return;
    main.ariaBusy = false;
    main.classList.toggle("stale", !frame);
    if (!frame) return this.update({ playing: false });
    notify("refusal", null);
    this.#ready = true;
    const { sizes } = started.scene;
    const kept = this.unit && this.unit.index < sizes[this.unit.layer + 1];
    this.update({ scene: started.scene, frame, insight: null, unit: kept ? this.unit : { layer: 0, index: 0 } });
    await this.inspect();
    this.#loop();
  }

  // A run is fixed by its settings and its edits, so doing it again gives the same numbers.
  async #replay(frame, lastEpoch, current) {
    for (const { epoch, edit } of [...this.#edits, { epoch: lastEpoch }]) {
      while (frame && current() && frame.epoch < epoch && !frame.stopped) {
        frame = await ask("advance", { epochs: epoch - frame.epoch });
      }
      if (frame && current() && edit) frame = await ask("edit", edit);
    }
    return frame;
  }

  async #loop() {
    if (this.#looping) return;
    this.#looping = true;
    let moved = false;
    while (this.playing && this.#ready && this.#listeners) {
      const painted = nextPaint();
      const frame = await this.#show("advance", { epochs: address.read("speed", "1") });
      moved = true;
      if (frame?.stopped) this.update({ playing: false });
      if (!frame) break;
      if (performance.now() - this.#inspected > INSIGHT_MS) this.inspect();
      await painted;
    }
    this.#looping = false;
    if (moved) this.inspect();
  }
}
