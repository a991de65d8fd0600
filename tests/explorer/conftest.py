import json
import os
import shutil
import threading
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import sync_playwright

from strate.explorer.server import Explorer
from strate.explorer.session import Session


@contextmanager
def _serving(port=0):
    explorer = Explorer(port)
    thread = threading.Thread(target=explorer.serve)
    thread.start()
    try:
        yield explorer
    finally:
        explorer.stop()
        thread.join()


@pytest.fixture
def serving():
    return _serving


@pytest.fixture(scope="module")
def explorer():
    with _serving() as running:
        yield running


@pytest.fixture
def ask():
    """One tab's requests, with no socket. Gives the result, or {"refusal": ...}."""
    session = Session()

    def answer(request, **details):
        reply = json.loads(session.answer(json.dumps([request, details])))
        return reply.get("result", reply)

    return answer


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, explorer):
    """Opens a tab. An error in its scripts, or a request to another site, fails the test."""
    faults = []
    with ExitStack() as tabs:

        def open_tab(settings="", url=explorer.url, **preferences):
            window = {"viewport": {"width": 1366, "height": 768}, "locale": "en", **preferences}
            page = tabs.enter_context(browser.new_context(**window)).new_page()
            page.set_default_timeout(10_000)
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.on("request", lambda sent: url in sent.url or faults.append(sent.url))
            page.goto(f"{url}#{settings}")
            return page

        yield open_tab
    assert faults == []
