import io
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import openpyxl
from playwright.sync_api import expect, sync_playwright

from avito_parser.parsing.browser.program import find_chromium
from tests.support.installation import free_port, wait_for

NUMBERS = [f"SP{index:05}" for index in range(12)]


def start(product, sandbox, port):
    child = product.spawn(
        "start", "--no-ai", "--workers=0", f"--port={port}", TOTAL_VALIDATORS="0", SHOP_INTERVAL="0.15"
    )
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=90)

    def is_up():
        try:
            return client.get("/parser/health").json() == {"ok": True}
        except httpx.TransportError:
            return False

    wait_for(is_up)
    return child, client


def upload_in_browser(url, password, path):
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        page = playwright.chromium.launch(executable_path=find_chromium(), args=flags).new_page()
        page.goto(f"{url}/parser/")
        page.fill("[name=username]", "admin")
        page.fill("[name=password]", password)
        page.keyboard.press("Enter")
        expect(page.get_by_label("Include analogs")).not_to_be_checked(timeout=30_000)
        page.set_input_files("[type=file]", path)
        page.get_by_role("button", name="Find prices").click()
        expect(page.locator("#shop-search h2")).to_have_text("Finished", timeout=60_000)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download for Excel").click()
        return download.value.path().read_bytes()


def test_an_upload_shows_its_progress_and_a_killed_job_continues(product, sandbox, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["brand", "article"])
    for number in NUMBERS:
        sandbox.shop.add(number, "Kia", 10, 20)
        book.active.append(["Kia", number])
    book.save(tmp_path / "parts.xlsx")
    port = free_port()
    supervisor, client = start(product, sandbox, port)
    password = re.search(r"the password (\S+)", product.output)[1]

    # Playwright's sync API leaves an event loop in its thread, which Django's ORM would then refuse.
    with ThreadPoolExecutor(1) as thread:
        downloaded = thread.submit(upload_in_browser, client.base_url, password, tmp_path / "parts.xlsx").result()
    rows = openpyxl.load_workbook(io.BytesIO(downloaded))["stparts"].iter_rows(min_row=3, max_col=3, values_only=True)
    assert list(rows) == [("Kia", number, 10) for number in NUMBERS]

    assert client.post("/parser/jobs", json={"codes": NUMBERS}).status_code == 401
    token = {"Authorization": f"Bearer {product.run('create_token').stdout.strip()}"}
    assert client.post("/parser/jobs", json={"codes": ["1,00097E+11"]}, headers=token).status_code == 400
    sandbox.shop.hits.clear()
    job = f"/parser/jobs/{client.post('/parser/jobs', json={'codes': NUMBERS}, headers=token).json()['jobId']}"
    wait_for(lambda: client.get(job, headers=token).json()["done"])
    for process in product.processes():
        process.kill()
    supervisor.wait()
    _supervisor, client = start(product, sandbox, port)
    events = re.findall(r"event: (\w+)", client.get(f"{job}/events", headers=token).text)
    assert (events[0], set(events[1:-1]), events[-1]) == ("started", {"progress"}, "finished")
    ended = client.get(job, headers=token).json()
    assert [ended[name] for name in ("total", "answered", "failed", "cancelled", "pending")] == [12, 12, 0, 0, 0]
    sheet = openpyxl.load_workbook(io.BytesIO(client.get(f"{job}/result.xlsx", headers=token).content))["stparts"]
    assert [row[1] for row in sheet.iter_rows(min_row=3, values_only=True)] == NUMBERS
    assert sum("pcode" in path for path, _source in sandbox.shop.hits) <= len(NUMBERS) + 2
