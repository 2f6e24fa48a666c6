"""How Chromium is launched."""

import ipaddress
import os
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import psutil
from django.conf import settings
from playwright.async_api import APIRequestContext, Browser, BrowserContext, Error, Page, Playwright, ProxySettings

from avito_parser.common.errors import OperatorError
from avito_parser.parsing.browser.confinement import LAUNCHER, launcher_environment
from avito_parser.parsing.browser.display import SCREEN, Display
from avito_parser.parsing.browser.program import find_chromium

if TYPE_CHECKING:
    from avito_parser.proxies.models import Proxy

# Chromium's own requests (updates, sign-in, autofill) are sent to this name, which never resolves.
# So they reach neither the paid proxy nor the machine's own connection.
NOWHERE = "nowhere.invalid"
_FEATURES_OFF = [
    # The address bar's own web pages, which cost a process and two seconds of a core for every window.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI",
    "SpareRendererForSitePerProcess",
    # It builds a new frame and compositor for every page.
    "RenderDocument",
    # Only the last such flag counts, so what Playwright turns off is repeated.
    "AvoidUnnecessaryBeforeUnloadCheckSync,AvoidCorsURLLoaderRestartOnRedirect,DestroyProfileOnBrowserClose",
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,ThirdPartyStoragePartitioning",
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch,Translate",
]
FLAGS = [
    f"--disable-features={','.join(_FEATURES_OFF)}",
    f"--proxy-server=http://{NOWHERE}",
    f"--autofill-server-url=http://{NOWHERE}",
    f"--host-resolver-rules=MAP {NOWHERE} ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    # An advert's frame never shares a process with the site's cookies, however little memory the machine has.
    "--site-per-process",
    "--disable-gpu",
    # Workers already fill the cores, so helper threads only add their own cost.
    "--js-flags=--single-threaded-gc",
]


async def start_browser(playwright: Playwright, display: Display, flags: list[str]) -> Browser:
    # The browser runs other people's scripts, so it is given none of our secrets.
    inherited = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR", "XAUTHORITY") if name in os.environ}
    environment = inherited | display.environment
    program = find_chromium()
    if not program:
        raise OperatorError("Chromium is not installed. Run `doctor`.")
    if settings.CHROMIUM_SANDBOX:
        environment = launcher_environment(program, environment)
        program = str(LAUNCHER)
    return await playwright.chromium.launch(
        executable_path=program,
        chromium_sandbox=settings.CHROMIUM_SANDBOX,
        headless=False,
        args=flags,
        env={**environment},
        handle_sigint=False,
        handle_sigterm=False,
    )


async def launch(playwright: Playwright, display: Display, proxy: "Proxy") -> BrowserContext:
    """A new browser that goes through the proxy and holds the proxy's cookies, unless they are in doubt."""
    display.ensure_running()
    browser = await start_browser(playwright, display, FLAGS)
    context = await browser.new_context(
        proxy=_route(proxy), ignore_https_errors=_site_is_local(), accept_downloads=False, no_viewport=True
    )
    # Cookies that another version of Chromium refuses only cost a new session.
    with suppress(Error):
        await context.add_cookies([] if proxy.cookies_doubted else proxy.cookies)
    return context


async def fill_screen(page: Page) -> None:
    """This hides the toolbar, whose spinner is drawn sixty times a second for as long as a page loads."""
    session = await page.context.new_cdp_session(page)
    window = await session.send("Browser.getWindowForTarget")
    if window["bounds"]["windowState"] == "normal":
        # There is no window manager to do the resizing.
        for bounds in ({"left": 0, "top": 0, "width": SCREEN[0], "height": SCREEN[1]}, {"windowState": "fullscreen"}):
            await session.send("Browser.setWindowBounds", {"windowId": window["windowId"], "bounds": bounds})
    await session.detach()


async def open_requests(playwright: Playwright, page: Page, proxy: "Proxy") -> APIRequestContext:
    """A working `page.request`. The page's own fails, since its context is not told the proxy's password."""
    route: ProxySettings = {"server": proxy.server}
    if proxy.username:
        route |= {"username": proxy.username, "password": proxy.password}
    cookies: list[Any] = await page.context.cookies()
    return await playwright.request.new_context(
        proxy=None if proxy.is_direct else route,
        user_agent=await page.evaluate("navigator.userAgent"),
        storage_state={"cookies": cookies, "origins": []},
        ignore_https_errors=_site_is_local(),
    )


def kill_browsers() -> None:
    """For one that no longer answers. Its helper processes end with it."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "--remote-debugging-pipe" in " ".join(child.cmdline()):
                child.kill()


def _route(proxy: "Proxy") -> ProxySettings:
    return {"server": NOWHERE, "bypass": "*"} if proxy.is_direct else {"server": proxy.server, "bypass": NOWHERE}


def _site_is_local() -> bool:
    """A stand-in site on this machine has no certificate that a browser trusts."""
    host = urlsplit(settings.AVITO_BASE_URL).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
