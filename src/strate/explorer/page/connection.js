// The WebSocket. The server answers in order, so replies are matched to requests by a queue.

import { notify } from "./notices.js";

const RETRY_MS = 1000;
let socket = null;
let waiting = [];

// The server's first message: defaults, choices and limits.
export const server = {};

export function connect(onReady) {
  const opening = new WebSocket(`ws://${location.host}/socket`);
  let reason = { key: "lost" };
  waiting.push(({ result, refusal }) => {
    if (!result) return (reason = refusal ?? reason);
    socket = opening;
    Object.assign(server, result);
    notify("connection", null);
    onReady();
  });
  opening.onmessage = (event) => waiting.shift()(JSON.parse(event.data));
  opening.onclose = () => {
    socket = null;
    for (const settle of waiting.splice(0)) settle({});
    notify("connection", reason);
    setTimeout(connect, RETRY_MS, onReady);
  };
}

// Gives the result, or null after a refusal or a lost connection, which the banners show.
export async function ask(request, details) {
  if (!socket) return null;
  socket.send(JSON.stringify([request, details]));
  const { result, refusal } = await new Promise((settle) => waiting.push(settle));
  if (refusal) notify("refusal", refusal);
  return result ?? null;
}

// For a view that asks faster than it is answered: only the newest question waits its turn.
export function latest(request, show) {
  let next = null;
  let busy = false;
  return async (details) => {
    next = details;
    if (busy) return;
    busy = true;
    while (next) {
      const asked = next;
      next = null;
      const result = await ask(request, asked);
      if (!result) continue;
      notify("refusal", null);
      show(result, asked);
    }
    busy = false;
  };
}
