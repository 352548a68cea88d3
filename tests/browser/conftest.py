"""Chromium, for tests against a real server. Each needs `@pytest.mark.needs("chromium")`."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.pages import Watched
from tests.needs import CHROMIUM

FAKE_CAMERA = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
# Playwright's routes would do, but they hold every request back while a test waits on the API.
LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def chromium_arguments():
    return FAKE_CAMERA


# Not for the whole session: while Playwright's event loop runs, Django refuses to use its ORM.
@pytest.fixture(scope="module")
def browser(chromium_arguments):
    with sync_playwright() as playwright:
        arguments = [*LOOPBACK_ONLY, *chromium_arguments]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)


@pytest.fixture
def new_page(browser):
    """`new_page(**context_options)`. The test fails if any such page misbehaved: see Watched."""
    opened = []

    def open_page(**options):
        opened.append(Watched(browser.new_context(**options)))
        return opened[-1].page

    yield open_page
    faults = [fault for watched in opened for fault in watched.close()]
    assert not faults, "\n".join(faults)


@pytest.fixture
def page(new_page):
    return new_page()
