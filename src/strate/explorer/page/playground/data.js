// The data: a built-in set or the user's file, its split, and the features.

import { server } from "../connection.js";
import { card, checkbox, field, keepingFocus, select } from "../controls.js";
import { fill, html } from "../dom.js";
import { notify } from "../notices.js";
import { say } from "../text.js";
import { listed, menu } from "./settings.js";

export function dataPanel(run) {
  const body = html("div", { class: "fields" });
  const note = html("p", { class: "hint" });
  const file = html("input", {
    id: "file",
    type: "file",
    class: "unseen",
    accept: ".csv,.tsv,.txt",
    onchange: () => file.files.length && send(run, file),
  });
  run.on("settings", () => keepingFocus(() => fill(body, fields(run))));
  run.on("scene", ({ left_out }) => fill(note, left_out > 0 && say("playground.left_out", { count: left_out })));
  return card("playground.data", body, note, html("label", { class: "button" }, file, say("playground.open")));
}

function send(run, input) {
  const [file] = input.files;
  input.value = "";
  const most = server.limits.bytes;
  if (file.size > most) return notify("refusal", { key: "bytes", values: { most } });
  const reader = new FileReader();
  reader.onload = () => run.load(file.name, reader.result.split("base64,")[1] ?? "");
  reader.onerror = () => notify("refusal", { key: "unreadable" });
  reader.readAsDataURL(file);
}

function fields(run) {
  const own = run.settings.data === "upload";
  const flat = own ? listed(run.settings.columns).length === 1 : run.settings.data === "wave";
  const features = Object.entries(server.features).filter(([name]) => !(flat && name.includes("x2")));
  return [
    html("div", { class: "wide" }, menu(run, "data")),
    own ? run.upload && columnFields(run) : menu(run, "noise"),
    menu(run, "test"),
    own && run.upload && chips(run, "columns", numericColumns(run)),
    chips(run, "features", features),
  ];
}

function numericColumns({ upload, settings }) {
  const columns = upload.names.map((name, place) => [String(place), name]);
  return columns.filter(([place]) => upload.numeric[place] && place !== settings.target);
}

function columnFields(run) {
  const { upload, settings } = run;
  const choose = (target) =>
    run.change({ target, columns: listed(settings.columns).filter((place) => place !== target).join() });
  return [
    html("p", { class: "hint wide", id: "file-name" }, upload.name),
    field(say("setting.target"), select([...upload.names.entries()], settings.target, choose, { id: "target" })),
  ];
}

function chips(run, name, options) {
  const chosen = listed(run.settings[name]);
  const toggle = (value) => (on) =>
    run.change({ [name]: (on ? [...chosen, value] : chosen.filter((each) => each !== value)).join() });
  return html(
    "fieldset",
    { class: "wide" },
    html("legend", {}, say(`setting.${name}`)),
    options.map(([value, text]) => checkbox(text, chosen.includes(value), toggle(value), { id: `${name}-${value}` })),
  );
}
