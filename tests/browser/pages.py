"""What browser tests do on any page."""

from functools import cache
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe

from tests.site import PASSWORD, hand_image


class Watched:
    """A page that notes console errors, requests to other hosts, and what axe finds at its end."""

    def __init__(self, context):
        self.context, self.faults = context, []
        context.set_default_timeout(60_000)
        context.on("console", self._heard)
        context.on("weberror", lambda error: self.faults.append(str(error.error)))
        context.on("request", self._asked)
        self.page = context.new_page()

    def _heard(self, message):
        if message.type == "error":
            self.faults.append(f"{message.text} ({message.location['url']})")

    def _asked(self, request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):
            self.faults.append(f"A request to another host: {request.url}")

    def close(self):
        for page in self.context.pages:
            if page.url.startswith("http"):
                self.faults += accessibility_faults(page)
        faults = list(self.faults)
        self.context.close()
        return faults


def accessibility_faults(page):
    """Axe's serious findings, and sideways scrolling of the whole page."""
    faults = [
        f"{page.url}: {violation['help']}: {node['html'][:200]}"
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append(f"{page.url}: wider than the screen")
    return faults


def check(page):
    """Check a page that the test is about to leave."""
    faults = accessibility_faults(page)
    assert not faults, "\n".join(faults)


@cache
def _add_staff(live):
    live.shell(
        "for role in ('admin', 'operator', 'auditor'):"
        f" User.objects.create_user(role, password={PASSWORD!r}, role=role)"
    )


def sign_in(page, live, role, to="/"):
    """Sign in to a live site as the user named after a role, and arrive at a path."""
    _add_staff(live)
    page.goto(f"{live.url}/sign-in/?next={to}")
    page.get_by_label("User name").fill(role)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("main").wait_for()
    page.wait_for_url(lambda url: "/sign-in/" not in url)


def synthetic_file(identity, placement, **overrides):
    """A scan for `set_input_files`."""
    image = hand_image(identity, placement, **overrides)
    return {"name": f"hand-{placement}.jpg", "mimeType": "image/jpeg", "buffer": image}
