"""The steps in the review page, each from the user's action until its outcome shows."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from playwright.sync_api import Page, sync_playwright

from benchmarks.speed.interfaces.workloads import Steps, Workload
from benchmarks.speed.rounds import clocked
from benchmarks.speed.servers import serving
from newkind import Model


def steps(work: Workload, path: Path) -> Steps:
    Model(path).close()
    with serving(path) as server, browser(server.client) as page:
        yield "open", clocked(show, page, "files", "input[type=file]")
        yield "learn", clocked(_upload, page, "Learn", work.examples)
        yield "collect", clocked(_upload, page, "Collect", work.traffic)
        show(page, "review", "text=No proposals to review")
        yield "discover", clocked(_discover, page)
        if page.locator("label.item").count():
            yield "accept", clocked(_press, page, "a", "Accepted")
            yield "undo", clocked(_press, page, "u", "Undid")
        show(page, "try", "textarea, input[type=file]")
        yield "explain", clocked(_try, page, work.item)


@contextmanager
def browser(client: httpx.Client) -> Iterator[Page]:
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = chromium.new_page(base_url=str(client.base_url))
        page.set_default_timeout(300_000)
        yield page


def show(page: Page, view: str, sign: str) -> None:
    page.goto(f"/#/{view}")
    _wait_for(page, sign)


def _wait_for(page: Page, selector: str) -> None:
    page.locator(selector).first.wait_for(state="attached")


def _upload(page: Page, verb: str, file: Path) -> None:
    card = page.get_by_role("region", name=re.compile(f"^{verb}"))
    card.locator("input[type=file]").set_input_files(file)
    card.get_by_role("button", name=re.compile(rf"^{verb} \d")).click()
    card.locator("a.button.primary").wait_for()


def _discover(page: Page) -> None:
    page.get_by_role("button", name="Discover", exact=True).click()
    _wait_for(page, "label.item, #toast:has-text('No group')")


def _press(page: Page, key: str, outcome: str) -> None:
    page.keyboard.press(key)
    _wait_for(page, f"#toast:has-text('{outcome}')")


def _try(page: Page, item: str | Path) -> None:
    if isinstance(item, Path):
        page.get_by_label("A picture to try").set_input_files(item)
    else:
        page.get_by_label("A text to try").fill(item)
    _wait_for(page, "text=Likeliest classes")
