"""The explorer's frame rate and drag latency in Chromium: python -m benchmarks.explorer"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import Page, sync_playwright

SPIRAL = "data=spiral&hidden=8,8&optimizer=adam&learning_rate=0.01&batch_size=32"
SECONDS, MOVES = 10, 200
# A frame counts when the browser paints, and the epoch shown is not the one it painted last.
COUNT_FRAMES = """async (seconds) => {
  const times = [];
  const began = performance.now();
  for (let shown = null; performance.now() - began < 1000 * seconds; ) {
    await new Promise(requestAnimationFrame);
    const epoch = document.getElementById("epoch").textContent;
    if (epoch !== shown) times.push(performance.now());
    shown = epoch;
  }
  return times;
}"""
# From the pointer event's own time to the end of the first painting with the refitted output.
WATCH_DRAGS = """() => {
  let moved;
  addEventListener("pointermove", (event) => (moved = event.timeStamp), true);
  window.nextLatency = () => new Promise((done, fail) => {
    setTimeout(() => fail(new Error("The move was never answered.")), 5000);
    const watch = new MutationObserver(() => {
      watch.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - moved)));
    });
    watch.observe(document.querySelector(".space svg"), { childList: true });
  });
}"""


@contextmanager
def explorer() -> Iterator[str]:
    command = [sys.executable, "-m", "strate", "explore", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def frame_gaps(page: Page, url: str, speed: int) -> np.ndarray:
    page.goto(f"{url}#{SPIRAL}&speed={speed}")
    page.wait_for_selector("#weight-0")
    page.click("#play")
    return np.diff(page.evaluate(COUNT_FRAMES, SECONDS))


def drag_latencies(page: Page, url: str) -> np.ndarray:
    page.goto(f"{url}#view=hidden")
    page.wait_for_selector(".space .mark")
    page.evaluate(WATCH_DRAGS)
    box = page.locator(".handle").first.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    latencies = []
    for angle in np.arange(1, MOVES + 1) / 5:
        page.evaluate("() => { window.latency = nextLatency(); }")
        page.mouse.move(x + 40 * (1 - np.cos(angle)), y + 40 * np.sin(angle))
        latencies.append(page.evaluate("() => window.latency"))
    return np.array(latencies)


def spread(milliseconds: np.ndarray) -> str:
    median, high, worst = np.percentile(milliseconds, [50, 95, 100])
    return f"median {median:.0f} ms, 95th percentile {high:.0f} ms, worst {worst:.0f} ms"


def main() -> None:
    if (chromium := shutil.which("chromium")) is None:
        sys.exit("This benchmark needs chromium on PATH.")
    with explorer() as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        window = {"viewport": {"width": 1366, "height": 768}}
        for speed in (1, 25):
            with browser.new_page(**window) as page:
                gaps = frame_gaps(page, url, speed)
            rate = 1000 / gaps.mean()
            print(f"2-8-8-1 at × {speed}: {rate:.1f} frames a second; gaps: {spread(gaps)}")
        with browser.new_page(**window) as page:
            print(f"Dragging a line: {spread(drag_latencies(page, url))}")


if __name__ == "__main__":
    main()
