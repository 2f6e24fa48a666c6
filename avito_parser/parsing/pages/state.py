"""What a page is. Good states come first: every normal page holds the word "captcha", and most hold "429"."""

import re
from dataclasses import replace
from datetime import UTC, datetime

from selectolax.lexbor import LexborHTMLParser

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import NO_PROBLEM, Problem
from avito_parser.parsing.pages.card import is_removed, lost_fields, read_card
from avito_parser.parsing.pages.catalog import read_catalog, with_dates
from avito_parser.parsing.pages.hydration import card_data
from avito_parser.parsing.pages.markup import text_at
from avito_parser.parsing.pages.values import Page, PageState

PROXY_PASSWORD_REFUSED = 407
PROOF_OF_WORK = 439
# A redirect that leads nowhere, so that the browser shows its body.
BROWSER_CHECK = 302
WALL_STATUSES = (BROWSER_CHECK, 429, PROOF_OF_WORK)
_WALL_TITLE = "Доступ ограничен"
_CAPTCHA = 'form.js-firewall-form, #geetest_captcha, [class*="geetest_box"]'
_HCAPTCHA = '.h-captcha, #h-captcha, iframe[src*="hcaptcha.com"]'
_CAPTCHA_PASSED = re.compile(r"проверка (?:успешно )?пройдена", re.IGNORECASE)
_PROOF_OF_WORK_TITLE = "проверка безопасности"
_LOADING = re.compile(r"подождите\W+ид[её]т загрузка", re.IGNORECASE)
# A page with more text than this is no stub, whatever one of its parts says.
_LONGEST_STUB = 1000
# A browser check reloads itself, and has a script whose name is 20 hexadecimal digits.
_CHECK_SIGNS = (
    re.compile(r"""<meta\b[^>]*http-equiv=["']?refresh""", re.IGNORECASE),
    re.compile(r"""<script\b[^>]*src=["']?(?:[^"'\s>]*/)?[0-9a-f]{20}\b""", re.IGNORECASE),
)
_OPENING = re.compile(r"<html[\s>]", re.IGNORECASE)
_PLACEHOLDER = re.compile(r'<template id="B:(\w+)"')
_CUT = Page(PageState.BROKEN, Problem(Code.PAGE_CUT))


def read_page(html: str, status: int = 200, now: datetime | None = None) -> Page:
    """What kind of page this is, with its results or its card if it has any."""
    tree = LexborHTMLParser(html)
    tree.strip_tags(["script", "style"], recursive=True)
    content = _read_content(html, tree, now or datetime.now(UTC))
    # Nothing is concluded from a lack of results while the status tells of a fault.
    if content and (content.state in (PageState.CATALOG, PageState.CARD) or status < 400):
        if is_cut(html):
            return _CUT
        return content
    if refusal := _read_refusal(html, tree, status):
        return refusal
    if content and status in (404, 410):
        return content
    if status == 410:
        return Page(PageState.REMOVED, Problem(Code.STATUS, status))
    if status < 400 and is_cut(html):
        return _CUT
    if status < 400 and _awaits_a_part(html):
        return replace(_CUT, unsettled=True)
    return Page(PageState.UNKNOWN, Problem(Code.UNKNOWN_PAGE, status), unsettled=True)


def is_cut(html: str) -> bool:
    """Whether the page broke off. Results may be streamed after </html>, so what follows it must be whole too."""
    end = max(html.rfind("</html>"), html.rfind("</HTML>"))
    if end < 0:
        return bool(_OPENING.search(html)) or _is_unfinished_markup(html)
    tail = html[end:]
    after_last_tag = tail.rpartition(">")[2]
    if "<" in after_last_tag:
        return True
    if 'id="S:' in tail and _awaits_a_part(html):
        return True
    return tail.count("<script") > tail.count("</script>") or _has_open_divs(tail)


def _is_unfinished_markup(html: str) -> bool:
    """Whether the text is empty, or begins with a tag and does not end with one."""
    text = html.strip()
    if not text:
        return True
    return text.startswith("<") and not text.endswith(">")


def _awaits_a_part(html: str) -> bool:
    """Whether a streamed part has yet to come. Each has a placeholder, B:n, and arrives later as S:n."""
    return any(f'id="S:{name}"' not in html for name in _PLACEHOLDER.findall(html))


def _has_open_divs(html: str) -> bool:
    outside_scripts = [piece.partition("<script")[0] for piece in html.split("</script>")]
    markup = "".join(outside_scripts)
    return markup.count("<div") > markup.count("</div>")


def _read_content(html: str, tree: LexborHTMLParser, now: datetime) -> Page | None:
    """The page as a search, a removed listing or a card. None if it is none of these."""
    if catalog := read_catalog(tree, now):
        return with_dates(catalog, html, now)
    data = card_data(html)
    if is_removed(tree, data):
        return Page(PageState.REMOVED, Problem(Code.LISTING_CLOSED))
    if card := read_card(tree, data, now):
        return Page(PageState.CARD, card=card, lost=lost_fields(tree, data))
    return None


def _read_refusal(html: str, tree: LexborHTMLParser, status: int) -> Page | None:
    """The page as a block, a captcha, another wall or a server's error. None if it is none of these."""
    if status == 403:
        return Page(PageState.BLOCKED, Problem(Code.SITE_REFUSED, status))
    if status == PROXY_PASSWORD_REFUSED:
        return Page(PageState.BLOCKED, Problem(Code.PASSWORD_REFUSED, status))
    headings = [text_at(tree, tag) for tag in ("title", "h1", "h2")]
    wall_title = " ".join(heading for heading in headings if heading.startswith(_WALL_TITLE))
    if _has_captcha(tree, status):
        # A solved one may show its form once more before it reloads.
        clears = status == PROOF_OF_WORK or bool(_CAPTCHA_PASSED.search(text_at(tree, "body")))
        return Page(PageState.CAPTCHA, Problem(Code.CAPTCHA), unsettled=clears)
    if wall := _self_clearing_wall(html, tree, status, wall_title):
        return Page(PageState.RATE_LIMITED, wall, unsettled=True)
    if wall_title or status in WALL_STATUSES:
        return Page(PageState.RATE_LIMITED, Problem(Code.RATE_LIMITED, status))
    if status >= 500:
        return Page(PageState.SERVER_ERROR, Problem(Code.SERVER_ERROR, status))
    return None


def _has_captcha(tree: LexborHTMLParser, status: int) -> bool:
    """Whether a captcha bars the way. An ordinary page may have an hCaptcha in a form, but also has markers."""
    if tree.css_first(_CAPTCHA):
        return True
    if not tree.css_first(_HCAPTCHA):
        return False
    return status in WALL_STATUSES or not tree.css_first("[data-marker]")


def _self_clearing_wall(html: str, tree: LexborHTMLParser, status: int, wall_title: str) -> Problem:
    """For a wall that its own script passes, the problem to report should it stay. Any other page has none."""
    if status == PROOF_OF_WORK or tree.css_first("#pow-status") or _PROOF_OF_WORK_TITLE in wall_title:
        return Problem(Code.ENDLESS_PROOF_OF_WORK)
    if wall_title:
        return NO_PROBLEM
    if _is_browser_check(html, tree, status):
        return Problem(Code.ENDLESS_BROWSER_CHECK)
    text = text_at(tree, "html")
    if status < 500 and len(text) <= _LONGEST_STUB and _LOADING.search(text):
        return Problem(Code.ENDLESS_LOADING)
    return NO_PROBLEM


def _is_browser_check(html: str, tree: LexborHTMLParser, status: int) -> bool:
    """Whether the page checks the browser and then reloads.

    Without a wall's status it takes both signs and no markers, or a redesigned page could pass for a wall.
    """
    signs = (sign.search(html) for sign in _CHECK_SIGNS)
    if status in WALL_STATUSES:
        return status == BROWSER_CHECK or any(signs)
    return not tree.css_first("[data-marker]") and all(signs)
