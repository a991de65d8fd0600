// The two banners: the state of the connection, and the last refusal.

import { write } from "./dom.js";
import { known, say } from "./text.js";

const shown = { connection: null, refusal: null };

export function notify(banner, refusal) {
  shown[banner] = refusal;
  showNotices();
}

export function showNotices() {
  for (const [banner, refusal] of Object.entries(shown)) {
    write(document.getElementById(banner), refusal ? worded(refusal) : "");
  }
}

function worded({ key, values = {} }) {
  const name = known(`setting.${values.name}`) ? say(`setting.${values.name}`) : values.name;
  return say(`refusal.${key}`, { ...values, name });
}
