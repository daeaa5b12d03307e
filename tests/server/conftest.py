import os
import shutil
import threading
import time
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from newkind import Model
from newkind.server import Tokens, create_app, hosting

expect.set_options(timeout=30_000)


@pytest.fixture
def serve():
    """Runs a model on real Uvicorn, and gives a client for it."""
    with ExitStack() as stack:

        def start(model, **options):
            listener = stack.enter_context(hosting.listen("127.0.0.1", 0, Tokens()))
            server = hosting.server(create_app(model, **options))
            thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            client = httpx.Client(base_url=hosting.address(listener), timeout=120, trust_env=False)
            return stack.enter_context(client)

        yield start


@pytest.fixture
def eventually():
    def wait(holds):
        for _ in range(1200):
            if holds():
                return
            time.sleep(0.05)
        pytest.fail("it never came true")

    return wait


@pytest.fixture
def client(model, serve):
    return serve(model)


@pytest.fixture
def blank(path):
    with Model(path) as model:
        yield model


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.getenv("CI") == "true" else pytest.skip)("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, serve):
    """Opens a view. The test fails if a script does, or if the page asks another server."""
    faults, pages = [], []

    def open_view(client, view="review", **options):
        pages.append(page := browser.new_page(base_url=str(client.base_url), **options))
        own = (str(client.base_url), "blob:")
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request))
        page.goto(f"/#/{view}")
        return page

    yield open_view
    for page in pages:
        page.close()
    assert faults == []
