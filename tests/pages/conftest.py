import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from kemrp import Solver
from tests.support import HashEmbedder, ScriptedModel, script

expect.set_options(timeout=15_000)


@pytest.fixture
def solver_with(small_graph):
    def make(settings=None, **replies):
        model = ScriptedModel(respond=script(**replies))
        return Solver(model, embedder=HashEmbedder(), kg=small_graph, **(settings or {}))

    return make


@pytest.fixture(scope="module")
def browser():
    """For this module only: while Playwright runs, no other test could start an event loop."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH as `chromium`")
    with sync_playwright() as playwright:
        as_root = os.name == "posix" and os.geteuid() == 0
        yield playwright.chromium.launch(executable_path=chromium, chromium_sandbox=not as_root)


@pytest.fixture
def page(browser):
    page = browser.new_context().new_page()
    page.set_default_timeout(30_000)
    page.addresses, page.faults = [], []
    page.on("request", lambda request: page.addresses.append(request.url))
    page.on("pageerror", lambda error: page.faults.append(error))
    page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else page.faults.append(dialog))
    page.on("console", lambda line: "Security Policy" in line.text and page.faults.append(line.text))
    yield page
    page.context.close()
    assert page.faults == []
