from datetime import datetime

import pytest

from avito_parser.parsing.pages.dates import MOSCOW, read_date
from avito_parser.parsing.pages.state import read_page
from avito_parser.sandbox import markup
from avito_parser.sandbox.market import Ad

ADS = [Ad(1000 + index, f"Деталь {index}", 2150, "Магазин", price_unit="за 2 шт.") for index in range(6)]
SEARCH = markup.search_body(ADS, 1)
NOW = datetime(2026, 1, 10, 1, 30, tzinfo=MOSCOW)
WALL = "<h2>Доступ ограничен: проблема с IP</h2>"


def read(body, status=200):
    return read_page(markup.document(body), status, NOW)


@pytest.mark.parametrize(
    "html", [markup.document(SEARCH), markup.streamed(SEARCH), markup.document(markup.search_body(ADS, 1, spill=True))]
)
def test_only_true_results_are_read(html):
    page = read_page(html)
    assert [item.id for item in page.items] == [ad.id for ad in ADS]
    assert not page.has_next
    first = page.items[0]
    assert (first.price, first.price_unit, first.location) == (2150, "за 2 шт.", "Москва")
    assert (first.seller, first.seller_rating, first.seller_reviews) == ("Магазин", 4.8, 120)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('id="1002"', 'id="x"'),
        ('data-marker="item" ', ""),
        ('content="2150"', f'content="{"9" * 5000}"'),
        ("2 дня назад", "31 февраля 0000"),
        ("item-title", "other"),
        ("4,8", "—"),
    ],
    ids=lambda text: text[:20],
)
def test_one_odd_listing_never_costs_its_page(old, new):
    plain = markup.search_body(ADS, 1)
    start = plain.index('<div data-marker="item" data-item-id="1002"')
    page = read(plain[:start] + plain[start:].replace(old, new, 1))
    assert {item.id for item in page.items} >= {ad.id for ad in ADS} - {1002}


@pytest.mark.parametrize("wrap", [markup.document, markup.streamed])
def test_a_page_cut_anywhere_is_never_empty_or_partial(wrap):
    html = wrap(SEARCH)
    for point in range(len(html)):
        page = read_page(html[:point])
        assert page.state in ("broken", "unknown") or len(page.items) == len(ADS), point


@pytest.mark.parametrize(
    "body",
    [
        '<div data-marker="catalog-serp"></div>',
        SEARCH.replace('data-marker="item" ', ""),
        SEARCH.replace('data-marker="item" ', "", 7),
        SEARCH.replace("data-item-id", "data-id"),
        SEARCH.replace("extraTitle", "more"),
        markup.search_body([], 1).replace("extraTitle", "more"),
    ],
    ids=["skeleton", "no markers", "few markers", "no ids", "no heading", "no heading and no results"],
)
def test_a_redesigned_page_is_unknown(body):
    assert read(body).state == "unknown"


@pytest.mark.parametrize("draw", [markup.card_body, markup.card_as_json])
def test_a_card_is_read_from_markup_or_from_json(draw):
    card = read(draw(ADS[0])).card
    assert (card.id, card.title, card.price, card.seller) == (1000, "Деталь 0", 2150, "Магазин")
    assert (card.description, card.location, card.views_total) == (ADS[0].description, "Москва", 100)
    assert card.characteristics == {"Состояние": "Новое", "Вид товара": "Запчасти"}


def test_views_that_are_not_shown_are_unknown():
    assert read(markup.card_body(ADS[0], with_views=False)).card.views_total is None


@pytest.mark.parametrize(
    ("body", "status", "state"),
    [
        (markup.search_body([], 1), 200, "empty"),
        (markup.search_body([], 1), 503, "server_error"),
        (markup.card_body(ADS[0]) + markup.CLOSED_WARNING, 200, "removed"),
        (markup.card_as_json(Ad(1, "Деталь", 1, removed=True)), 200, "removed"),
        ('<script>__staticRouterHydrationData = JSON.parse("{[")</script>', 200, "unknown"),
        ('<form class="js-firewall-form"></form>' + WALL, 429, "captcha"),
        (WALL, 200, "rate_limited"),
        (WALL, 403, "blocked"),
        *(("", status, "removed") for status in (404, 410)),
        *(("", status, "rate_limited") for status in (429, 439)),
        ("", 407, "blocked"),
        ("", 400, "unknown"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_the_state_comes_from_the_page_and_its_status(body, status, state):
    assert read(body, status).state == state


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("только что", "2026-01-10 01:30"),
        ("2 часа назад", "2026-01-09 23:30"),
        ("неделю назад", "2026-01-03 01:30"),
        ("Вчера в 13:55", "2026-01-09 13:55"),
        ("позавчера в 9:05", "2026-01-08 09:05"),
        ("30 декабря в 10:00", "2025-12-30 10:00"),
        ("29 февраля", "2024-02-29 00:00"),
        ("3 мая 2021", "2021-05-03 00:00"),
    ],
)
def test_dates_are_in_moscow_time_and_never_in_the_future(text, moment):
    assert read_date(text, NOW) == datetime.fromisoformat(moment).replace(tzinfo=MOSCOW)


@pytest.mark.parametrize("html", [markup.document(""), markup.streamed(SEARCH)], ids=["first part", "second part"])
def test_a_page_that_ends_before_a_streamed_part_is_broken(html):
    assert read_page(html.replace("</body>", '<template id="B:1"></template></body>')).state == "broken"
