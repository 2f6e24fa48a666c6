"""Walls and stubs that are known by their markup, whatever their status."""

import pytest

from avito_parser.parsing.pages.state import read_page
from avito_parser.sandbox import markup, walls
from avito_parser.sandbox.market import Market
from avito_parser.sandbox.markup import document

LOADING = "<p>Подождите, идёт&nbsp;загрузка…</p>"
HCAPTCHA = '<div class="h-captcha"></div>'


@pytest.mark.parametrize("status", [200, 429])
@pytest.mark.parametrize(
    ("html", "state", "clears"),
    [
        (walls.BROWSER_CHECK, "rate_limited", True),
        (walls.security_check(1), "rate_limited", True),
        (document('<p id="pow-status"></p>', "Доступ ограничен: проблема с IP"), "rate_limited", True),
        (document("<p></p>", "Доступ ограничен: проверка безопасности"), "rate_limited", True),
        (walls.loading_stub(1), "rate_limited", True),
        (document(LOADING), "rate_limited", True),
        (walls.CAPTCHA_SOLVED, "captcha", True),
        (walls.CAPTCHA, "captcha", False),
        (walls.HCAPTCHA, "captcha", False),
        (document('<iframe src="https://newassets.hcaptcha.com/captcha"></iframe>'), "captcha", False),
        (walls.IP_NOTICE, "rate_limited", False),
    ],
    ids=lambda value: "page" if len(str(value)) > 20 else None,
)
def test_a_wall_is_known_and_so_is_whether_to_wait_for_it(html, status, state, clears):
    page = read_page(html, status)
    assert (page.state, page.is_clearing) == (state, clears)


def test_a_whole_page_is_no_wall_for_holding_a_walls_words():
    body = markup.search_body(Market().stock("1K0615301", good=20), 1) + LOADING + HCAPTCHA
    redesigned = body.replace('data-marker="', 'data-marker="new-')
    assert read_page(document(body)).state == "catalog"
    assert read_page(document(redesigned)).state == "unknown"
