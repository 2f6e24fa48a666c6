"""The dealer's whole path, by the pages, in a real Chromium against a real `start`."""

import re
from concurrent.futures import ThreadPoolExecutor

from openpyxl import Workbook, load_workbook
from playwright.sync_api import expect, sync_playwright

from avito_parser.launch.web import answers
from avito_parser.parsing.browser.chromium import FLAGS
from avito_parser.parsing.browser.program import find_chromium
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.site import Behaviour
from tests.support.installation import free_port, wait_for

NUMBER = "5Q0615301"
TITLE = f'=1+1 <img src=x onerror="document.title=1"><b>Диск</b> {NUMBER}'
PATIENCE_MS = 90_000


def test_the_dealers_whole_path(product, sandbox, tmp_path):
    sandbox.market.stock(NUMBER, good=3)[0].title = TITLE
    sandbox.site.script.always(EVERYTHING, Behaviour.CAPTCHA)
    port = free_port()
    product.spawn("start", "--workers=1", f"--port={port}", CAPTCHA_HANDLER="operator")
    password = wait_for(lambda: re.search(r"with the password (\S+)", product.output))[1]
    wait_for(lambda: answers(port))
    origin = f"http://127.0.0.1:{port}/"

    # Playwright's event loop must stay out of the thread in which other tests use the database.
    with ThreadPoolExecutor(1) as thread:
        requests = thread.submit(walk, origin, password, sandbox.proxies[0].line, tmp_path).result()

    assert [url for url in requests if not url.startswith(origin)] == []
    cells = [cell for sheet in load_workbook(tmp_path / "report.xlsx") for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if cell.value == TITLE} == {"s"}
    assert not [cell for cell in cells if cell.data_type == "f" and "1+1" in cell.value]
    # One pass served the search and all the cards.
    assert [hit.behaviour for hit in sandbox.site.hits][-5:] == [Behaviour.CAPTCHA, None, None, None, None]
    assert len(sandbox.site.passes) == 1
    assert "Traceback" not in product.output


def walk(origin, password, proxy, folder):
    """Returns every address that the browser asked for."""
    requests, errors = [], []
    with sync_playwright() as playwright:
        # These flags give it a proxy that does not exist, which only loopback goes around.
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        page = browser.new_page(locale="en-GB", viewport={"width": 820, "height": 1000})
        page.set_default_timeout(PATIENCE_MS)
        page.context.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error.stack))
        log_in(page, origin, password)
        add_proxy(page, proxy)
        queue_workbook(page, folder / "parts.xlsx")
        drag_captcha(page, folder / "captcha.png")
        expect(page.locator("#headline")).to_contain_text("All work is done.", timeout=PATIENCE_MS)
        read_report(page, folder / "report.xlsx")
        browser.close()
    assert errors == []
    return requests


def log_in(page, origin, password):
    page.goto(origin)
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", password)
    page.press("[name=password]", "Enter")


def add_proxy(page, proxy):
    page.locator(".console").get_by_role("link", name="Add proxies").click()
    page.fill("[name=text]", proxy)
    page.get_by_role("button", name="Add proxies").click()
    page.get_by_role("link", name="To the dashboard").click()


def queue_workbook(page, path):
    book = Workbook()
    book.active.append(["Артикул", "Бренд"])
    book.active.append([NUMBER, "VAG"])
    book.save(path)
    page.locator(".console").get_by_role("link", name="Upload part numbers").click()
    page.set_input_files("[name=file]", path)
    page.get_by_role("button", name="Preview").click()
    page.get_by_text("Understood: 1").wait_for()
    expect(page.locator(".understood").get_by_role("cell", name=NUMBER)).to_be_visible()
    page.get_by_role("button", name="Queue the batch").click()
    page.get_by_role("link", name="In progress").click()


def drag_captcha(page, screenshot):
    picture = page.locator("#captcha img")
    picture.wait_for()
    box = picture.bounding_box()
    scale = box["width"] / picture.evaluate("image => image.naturalWidth")
    assert scale < 0.9, "the picture must be scaled enough for a wrong position to miss"

    def point_at(x, y, steps=1):
        page.mouse.move(box["x"] + x * scale, box["y"] + y * scale, steps=steps)

    def knob_is_at(x):
        blue = """x => {
            const canvas = new OffscreenCanvas(1, 1).getContext("2d");
            canvas.drawImage(document.querySelector("#captcha img"), -x, -350);
            const [red, , blue] = canvas.getImageData(0, 0, 1, 1).data;
            return red < 60 && blue > 200;
        }"""
        page.wait_for_function(blue, arg=x, polling=100)

    point_at(110, 110)
    page.mouse.down()
    page.mouse.up()
    knob_is_at(65)
    point_at(65, 350)
    page.mouse.down()
    point_at(265, 350, steps=20)
    knob_is_at(265)
    page.screenshot(path=screenshot)
    page.mouse.up()
    picture.wait_for(state="hidden")


def read_report(page, workbook):
    page.get_by_role("link", name="Open the list").click()
    page.get_by_role("link", name=NUMBER, exact=True).click()
    page.get_by_role("link", name=TITLE, exact=True).wait_for()
    expect(page.locator(".console img, .console td b")).to_have_count(0)
    page.go_back()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download for Excel").click()
    download.value.save_as(workbook)
