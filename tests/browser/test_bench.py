"""The capture control and the inspector, as they are used: by keys, drops and a camera."""

import base64
import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import FAKE_CAMERA
from tests.browser.pages import check, sign_in, synthetic_file
from tests.site import hand_image

pytestmark = [pytest.mark.needs("chromium"), pytest.mark.slow]

DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const data of files) {
    dataTransfer.items.add(new File([Uint8Array.from(atob(data), c => c.charCodeAt(0))], "a.jpg"));
  }
  const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
  document.querySelector("h1").dispatchEvent(drop);
}"""


@pytest.fixture(scope="module")
def chromium_arguments(tmp_path_factory):
    film = tmp_path_factory.mktemp("camera") / "hand.mjpeg"
    film.write_bytes(hand_image(1, 20))
    return [*FAKE_CAMERA, f"--use-file-for-fake-video-capture={film}"]


@pytest.fixture(scope="module")
def api(live):
    api = live.api()
    api.enrol("P1", 1)
    return api


def press_on(page, control, key="Enter"):
    """Press a key once the page has put the focus where an operator would need it."""
    expect(control).to_be_focused()
    page.keyboard.press(key)


def test_one_person_after_another_is_enrolled_with_no_mouse(page, live):
    def scan(identity, placement, verdict, **overrides):
        with page.expect_file_chooser() as chooser:
            page.keyboard.press("Space")
        chooser.value.set_files(synthetic_file(identity, placement, **overrides))
        expect(page.locator("#verdicts")).to_contain_text(verdict)

    def name_next(code):
        expect(page.get_by_label("Who is next?")).to_be_focused()
        page.keyboard.type(f"{code}\n")

    def register(code):
        name_next(code)
        press_on(page, page.get_by_role("link", name=f"with the code {code}"))
        expect(page.get_by_label("First name")).to_be_focused()
        page.keyboard.type("Amber")
        while not page.locator("[name=agreed]:focus").count():
            page.keyboard.press("Tab")
        page.keyboard.type(" \n")
        press_on(page, page.get_by_role("button", name="Start scanning"))
        page.wait_for_url(re.compile(r"/enrol/[-\w]{36}/"))

    page.on("filechooser", lambda _: None)  # Or a quick key could beat the listener to it.
    sign_in(page, live, "operator", "/enrol/")
    register("K1")
    scan(11, 0, "Scan 2 of 4")
    page.keyboard.press("n")  # They walk off.
    expect(page.get_by_text("1 of 4 scans")).to_be_visible()

    register("K2")
    scan(12, 0, "Not kept", spread=0)
    scan(12, 1, "Lift the hand")
    page.keyboard.press("u")
    expect(page.locator("#verdicts")).to_contain_text("Undone")
    for number in (2, 3, 4):
        scan(12, number, f"Scan {number} of 4", ring=True)
    scan(12, 5, "All 4 scans are good", ring=True)
    press_on(page, page.get_by_role("button", name="Finish"), "Space")
    expect(page.get_by_role("heading", name="Enrolled", exact=True)).to_be_visible()
    check(page)

    name_next("k1")
    expect(page.locator("#verdicts")).to_contain_text("Scan 2 of 4")


def test_the_camera_takes_an_unmirrored_picture_that_is_recognised(page, live, api):
    sign_in(page, live, "operator", "/identify/")
    page.get_by_label("Camera", exact=True).check()
    expect(page.get_by_role("button", name="Take the picture")).to_be_enabled()
    page.keyboard.press("Space")
    expect(page.locator("#verdicts")).to_contain_text("This is P1")
    page.reload()
    expect(page.get_by_role("button", name="Take the picture")).to_be_enabled()


def test_a_camera_that_is_unplugged_or_forbidden_says_so_and_takes_no_picture(page, live):
    shutter, fault = page.locator("[data-shutter]"), page.locator("[data-fault]")
    sign_in(page, live, "operator", "/identify/")
    page.get_by_label("Camera", exact=True).check()
    expect(shutter).to_be_enabled()
    page.locator("video").evaluate(
        "video => video.srcObject.getTracks()[0].dispatchEvent(new Event('ended'))"
    )
    expect(fault).to_contain_text("disconnected")
    expect(shutter).to_be_hidden()
    page.keyboard.press("Space")
    expect(shutter).to_be_enabled()

    page.get_by_label("Files", exact=True).check()
    page.evaluate(
        "() => { navigator.mediaDevices.getUserMedia ="
        " () => Promise.reject(new DOMException('', 'NotAllowedError')) }"
    )
    page.get_by_label("Camera", exact=True).check()
    expect(fault).to_contain_text("Allow it in the address bar")


def test_a_form_that_comes_back_puts_the_focus_on_its_mistake(page, live):
    sign_in(page, live, "operator", "/subjects/new/")
    page.get_by_label("Code").fill("F1")
    page.keyboard.press("Enter")
    expect(page.get_by_label("They have read this notice")).to_be_focused()


def test_dropped_files_get_a_verdict_each_and_a_mistake_is_named(new_page, live, api):
    def drop(*images):
        page.evaluate(DROP, [base64.b64encode(image).decode() for image in images])

    page = new_page(viewport={"width": 360, "height": 740}, color_scheme="dark")
    sign_in(page, live, "operator", "/identify/")
    page.get_by_label("Resolution in dpi").fill("5")
    drop(hand_image(1, 10))
    expect(page.locator("#capture-error")).to_contain_text("from 50 to 600 dpi")
    page.get_by_label("Resolution in dpi").clear()
    drop(b"no picture", hand_image(2, 10), hand_image(1, 10))
    expect(page.locator(".headline")).to_have_text(["Try again", "Unknown", "Match"])
    expect(page.locator("#capture-error")).to_be_empty()
    page.get_by_role("button", name="Use 100 dpi from now on").last.click()
    expect(page.get_by_label("Resolution in dpi")).to_have_value("100")


def test_the_inspector_links_outline_string_and_compass(page, live, api):
    scan = api.get("enrolments/", params={"subject": "P1"}).json()["results"][0]["takes"][0]["scan"]
    code = api.get(f"scans/{scan}/outline/").json()["chain_code"]
    sign_in(page, live, "operator", f"/scans/{scan}/")
    readout, digits = page.locator(".step-readout"), page.locator(".code-string span")

    page.get_by_role("slider").fill("700")
    page.keyboard.press("ArrowRight")
    expect(digits.nth(701)).to_have_class(f"code-{code[701]} current")
    expect(page.locator(".compass .current")).to_have_text(code[701])
    marked = page.locator(".cursor circle").bounding_box()

    digits.nth(690).hover()
    expect(readout).to_contain_text(f"Move 691 of {len(code):,}: code {code[690]}")
    page.get_by_role("slider").fill("0")
    page.mouse.move(marked["x"] + marked["width"] / 2, marked["y"] + marked["height"] / 2)
    expect(readout).to_contain_text(re.compile("Move 70[0-4] "))

    expect(page.locator(".layer-points")).to_be_hidden()
    page.get_by_label("48 points").check()
    expect(page.locator(".layer-points circle:visible")).to_have_count(48)
    page.get_by_role("button", name="moves of code 2").click()
    expect(page.locator(".layer-chain .faded")).to_have_count(7)

    whole = page.locator(".layer-wrist").bounding_box()["width"]
    page.locator(".overlay").press("+")
    assert page.locator(".layer-wrist").bounding_box()["width"] == pytest.approx(1.5 * whole, 0.05)
    page.get_by_role("button", name="Fit the hand").click()
    expect(page.get_by_label("Zoom", exact=True)).to_have_text("1.0×")
    with page.expect_download() as download:
        page.get_by_role("link", name="Code string").click()
    assert download.value.path().read_text().strip() == code
