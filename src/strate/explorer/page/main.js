// The frame round the views: tabs, language and theme.

import * as address from "./address.js";
import { connect, server } from "./connection.js";
import { button, keepingFocus, select } from "./controls.js";
import { fill, html } from "./dom.js";
import { notify, showNotices } from "./notices.js";
import { LANGUAGES, chooseLanguage, language, say } from "./text.js";
import * as hidden from "./views/hidden.js";
import * as perceptron from "./views/perceptron.js";
import * as playground from "./views/playground.js";
import * as stacking from "./views/stacking.js";

// `mount(root, signal)` builds a view from the address. The signal says when it is taken down.
const VIEWS = { perceptron, hidden, playground, stacking };
const darkSystem = matchMedia("(prefers-color-scheme: dark)");
let mounted = new AbortController();

function go(changes) {
  address.store(changes);
  if (changes.view) notify("refusal", null);
  keepingFocus(render);
}

function render() {
  chooseLanguage();
  const dark = address.read("theme", darkSystem.matches ? "dark" : "light") === "dark";
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  const view = Object.keys(VIEWS).find((name) => name === address.read("view")) ?? "playground";
  document.title = `${say(`${view}.name`)} · Strate`;

  const tab = (name) =>
    button(`${name}.name`, () => go({ view: name }), { id: `tab-${name}`, "aria-current": name === view });
  fill(
    document.querySelector("header"),
    html("strong", {}, html("img", { src: "icon.svg", alt: "" }), "Strate"),
    html("nav", { "aria-label": say("views") }, Object.keys(VIEWS).map(tab)),
    select(Object.entries(LANGUAGES), language(), (lang) => go({ lang }), {
      id: "language",
      "aria-label": say("language"),
    }),
    button(dark ? "theme.light" : "theme.dark", () => go({ theme: dark ? "light" : "dark" }), { id: "theme" }),
  );
  showNotices();

  mounted.abort();
  mounted = new AbortController();
  const root = fill(document.querySelector("main"));
  root.className = `view-${view}`;
  if (server.defaults) VIEWS[view].mount(root, mounted.signal);
}

addEventListener("hashchange", () => go({ view: address.read("view", "playground") }));
darkSystem.addEventListener("change", render);
render();
connect(() => {
  playground.forgetServer();
  keepingFocus(render);
});
