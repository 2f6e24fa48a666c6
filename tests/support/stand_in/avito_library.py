"""Takes avito-library's place in the tests. It shares only two names with it, and knows only the sandbox's slider."""

import asyncio
import os
import re
from pathlib import Path
from urllib.parse import urljoin

STORAGE_MODE = os.environ.get("STAND_IN_STORAGE", "json")
# What it does at each captcha in turn. After these it solves them.
_faults = os.environ.get("STAND_IN_FAULTS", "").split()

Path(os.environ["TEST_INSTALLATION"], "library-imported").touch()


async def resolve_captcha_flow(page, *, max_attempts):
    match _faults.pop(0) if _faults else None:
        case "hang":
            await asyncio.Event().wait()
        case "raise":
            raise RuntimeError("the stand-in broke")
        case "lie":
            return "", True
    await page.click("button[name=submit]")
    await page.wait_for_function("puzzle.naturalWidth")
    # Like the real one, it downloads the picture for itself, outside the browser.
    address = urljoin(page.url, await page.get_attribute("#puzzle", "src"))
    picture = await page.request.get(address, fail_on_status_code=True)
    gap = int(re.search(r'<rect x="(\d+)"', await picture.text())[1])
    knob = await page.locator("#knob").bounding_box()
    await page.mouse.move(knob["x"] + 5, knob["y"] + 5)
    await page.mouse.down()
    await page.mouse.move(knob["x"] + 5 + gap, knob["y"] + 5)
    await page.mouse.up()
    return "", True
