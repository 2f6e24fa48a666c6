"""The console in a real Chromium."""

from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import sync_playwright

from avito_parser.parsing.browser.chromium import FLAGS
from avito_parser.parsing.browser.program import find_chromium


def browse(origin, client, walk, width=1300):
    """Calls `walk` with a page that is logged in as the test client is, and returns what it does."""

    def run():
        errors = []
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
            context = browser.new_context(locale="en-GB", viewport={"width": width, "height": 900}, base_url=origin)
            context.add_cookies(
                [{"name": name, "value": each.value, "url": origin} for name, each in client.cookies.items()]
            )
            page = context.new_page()
            page.on("pageerror", lambda error: errors.append(error.stack))
            page.on("dialog", lambda dialog: dialog.accept())
            result = walk(page)
            browser.close()
        assert errors == []
        return result

    # Playwright's event loop must stay out of the thread in which the tests use the database.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(run).result()
