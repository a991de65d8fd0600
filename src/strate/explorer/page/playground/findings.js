// What is wrong with the run, why, and a button that mends it.

import { card, keepingFocus } from "../controls.js";
import { fill, html, write } from "../dom.js";
import { language, say } from "../text.js";
import { worded } from "./settings.js";

export function findingsPanel(run) {
  const body = html("div", { id: "findings", "aria-live": "polite" });
  let [shown, evidence] = [null, []];

  function fixButton(code, fix) {
    const [[name, value]] = Object.entries(fix);
    const onclick = () => run.change(fix).then(() => run.play(true));
    const text = say("playground.fix", { name: say(`setting.${name}`), value: worded(name, value) });
    return html("button", { id: `fix-${code}`, class: "primary", onclick }, text);
  }

  function entry({ code, fix }, n) {
    const title = html("b", {}, say(`finding.${code}`));
    // The library words its evidence in English.
    const proof = language() === "en" ? evidence[n] : html("details", {}, html("summary", {}, say("playground.evidence")), evidence[n]);
    const words = html("div", {}, html("p", {}, title, " ", say(`finding.${code}.why`)), proof);
    return html("div", { class: "finding", "data-code": code }, words, fix && fixButton(code, fix));
  }

  run.on("insight", ({ findings }) => {
    // Only the evidence changes from moment to moment, and a button must stay put to be pressed.
    const atLimit = run.frame?.stopped === "limit";
    const outline = JSON.stringify([atLimit, findings.map(({ code, fix }) => [code, fix])]);
    if (outline !== shown) {
      shown = outline;
      evidence = findings.map(() => html("p", { class: "hint", lang: "en", "aria-live": "off" }));
      const calm = html("p", { class: "hint" }, say("playground.no_findings"));
      const limit = atLimit && html("p", {}, say("playground.limit"));
      keepingFocus(() => fill(body, limit, findings.length ? findings.map(entry) : calm));
    }
    findings.forEach((finding, n) => write(evidence[n], finding.evidence));
  });
  return card("playground.findings", body);
}
