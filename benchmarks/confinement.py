"""What the browser's sandbox and site isolation cost a page, in processor time and memory."""

import argparse
import asyncio
import os
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from statistics import median

import django
import psutil
from django.conf import settings
from playwright.async_api import async_playwright

from avito_parser.parsing.browser import chromium
from avito_parser.parsing.browser.display import Display
from avito_parser.sandbox.world import Sandbox
from benchmarks.browser import generated_pages

_WARM_UP = 3
_ISOLATING = list(chromium.FLAGS)
_SHARING = [flag.replace("--site-per-process", "--disable-site-isolation-trials") for flag in _ISOLATING]


def spent() -> tuple[float, float]:
    """Processor seconds and megabytes of all that this process has started."""
    seconds = megabytes = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
            megabytes += process.memory_full_info().pss / 2**20
    return seconds, megabytes


async def visit_all(display: Display, urls: list[str], confined: bool) -> tuple[float, float]:
    """Processor seconds a page, and megabytes at the end."""
    from avito_parser.parsing.browser.tab import Tab  # noqa: PLC0415 - models need django.setup()
    from avito_parser.proxies.models import DIRECT, Proxy  # noqa: PLC0415

    settings.CHROMIUM_SANDBOX = confined
    chromium.FLAGS = _ISOLATING if confined else _SHARING
    proxy = Proxy(scheme=DIRECT)
    async with async_playwright() as playwright:
        tab = await Tab.open(await chromium.launch(playwright, display, proxy), proxy)
        await chromium.fill_screen(tab.page)
        for index, url in enumerate(urls):
            if index == _WARM_UP:
                before, _ = spent()
            await tab.navigate(url)
            await tab.page.wait_for_load_state("load")
        after, megabytes = spent()
    return (after - before) / (len(urls) - _WARM_UP), megabytes


def compare(sandbox: Sandbox, display: Display, frames: int, pages: int, rounds: int) -> None:
    port = sandbox.site.server_port
    adverts = "".join(f'<iframe src="http://ad{index}.localhost:{port}/ad.js"></iframe>' for index in range(frames))
    cards = generated_pages(sandbox, "card", pages + _WARM_UP)
    sandbox.site.saved_pages = {key: html.replace("</body>", f"{adverts}</body>") for key, html in cards.items()}
    urls = [f"{sandbox.site.url}/{key}" for key in cards]
    for_each_round = []
    for _ in range(rounds):
        open_seconds, open_megabytes = asyncio.run(visit_all(display, urls, confined=False))
        seconds, megabytes = asyncio.run(visit_all(display, urls, confined=True))
        for_each_round.append(seconds / open_seconds)
        print(f"  {open_seconds:.3f} → {seconds:.3f} s, {open_megabytes:.0f} → {megabytes:.0f} MB", flush=True)
    print(f"a card with {frames} frames of other sites: {median(for_each_round):.2f} × the processor time", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=12)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "avito_parser.settings"
    django.setup()
    with (
        closing(Sandbox(proxies=0)) as sandbox,
        tempfile.TemporaryDirectory() as scratch,
        closing(Display(Path(scratch))) as display,
    ):
        for frames in (0, 3):
            compare(sandbox, display, frames, options.pages, options.rounds)


if __name__ == "__main__":
    main()
