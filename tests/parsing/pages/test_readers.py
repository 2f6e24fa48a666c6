import json
from datetime import datetime
from html import escape

import pytest

from avito_parser.parsing.pages.dates import MOSCOW, read_date
from avito_parser.parsing.pages.state import read_page
from avito_parser.sandbox import markup, walls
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


@pytest.mark.slow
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
        SEARCH.replace("item-title", "other"),
        SEARCH.replace("item-title", "other", 7),
    ],
    ids=[
        "skeleton",
        "no markers",
        "few markers",
        "no ids",
        "no heading",
        "no heading and no results",
        "no titles",
        "few titles",
    ],
)
def test_a_redesigned_page_is_unknown(body):
    assert read(body).state == "unknown"


@pytest.mark.parametrize("draw", [markup.card_body, markup.card_as_json])
def test_a_card_is_read_from_markup_or_from_json(draw):
    card = read(draw(ADS[0])).card
    assert (card.id, card.title, card.price, card.seller) == (1000, "Деталь 0", 2150, "Магазин")
    assert (card.description, card.location, card.views_total) == (ADS[0].description, "Москва", 100)
    assert card.characteristics == {"Состояние": "Новое", "Вид товара": "Запчасти"}


def card_json(**card):
    data = json.dumps({"loaderData": {"catalog-or-main-or-item": {"buyerItem": card}}})
    return f"<script>window.__staticRouterHydrationData = JSON.parse({json.dumps(data)});</script>"


def test_a_cards_json_adds_to_its_markup_and_never_replaces_it():
    rows = [{"title": "Состояние", "description": "Б/у"}, {"title": "Вид товара", "description": "Шины"}]
    card = read(
        markup.card_body(Ad(1, "Деталь", 100, condition=""))
        + card_json(
            item={"conditionParams": {"data": {"items": rows}}, "formattedPrice": {"value": 999}},
            seller={"name": "Магазин", "shopUrl": "https://www.avito.ru/brands/i42?src=item"},
            rating={"scoreFloat": 5, "summary": "1\u00a0204 отзыва"},
        )
    ).card
    assert (card.price, card.characteristics) == (100, {"Состояние": "Б/у", "Вид товара": "Запчасти"})
    assert (card.seller, card.seller_id, card.seller_rating, card.seller_reviews) == ("Магазин", "i42", 5, 1204)


def test_a_private_seller_has_no_profile_and_no_score():
    unrated = {"scoreFloat": 0, "summary": "Нет отзывов"}
    card = read(card_json(item={"id": 1, "title": "Насос"}, seller={"name": "Пользователь"}, rating=unrated)).card
    assert (card.seller, card.seller_id, card.seller_rating, card.seller_reviews) == ("Пользователь", None, None, 0)


@pytest.mark.parametrize("path", [[], ["state"], ["loaderData"]], ids=str)
@pytest.mark.parametrize(
    "escaped", [escape, str, lambda text: text.replace('"', "&#34;")], ids=["&quot;", "no", "&#34;"]
)
def test_a_search_pages_json_dates_the_results_that_its_markup_does_not(path, escaped):
    moment = datetime(2026, 1, 2, 3, 4, tzinfo=MOSCOW)
    stamps = {1000: moment.timestamp() * 1000, 1001: int(moment.timestamp()) * 1000, 1002: 10**14, 1003: None, 77: 1}
    items = [{"id": key, "sortTimeStamp": stamp, "title": 'Диск 16"'} for key, stamp in stamps.items()]
    state = {"data": {"catalog": {"items": ["banner", *items]}}}
    for key in path:
        state = {key: state}
    scripts = "".join(
        f'<script type="mime/invalid" data-mfe-state="true">{text}</script>'
        for text in ("{}", "{sortTimeStamp", escaped(json.dumps(state)))
    )
    dated, _, rest = SEARCH.partition("2 дня назад")
    page = read(f"{dated}вчера{rest.replace('2 дня назад', '')}{scripts}")
    assert [item.published_at for item in page.items] == [read_date("вчера", NOW), moment, *[None] * 4]


def renamed(body, *names):
    for name in names:
        body = body.replace(f'{name}"', f'{name}-v2"')
    return body


CARD = markup.card_body(ADS[0])
LOSSES = {
    "nothing": (CARD, ()),
    "empty places": (markup.card_body(Ad(1, "Деталь", None, description=""), with_views=False), ()),
    "price": (renamed(CARD, "item-price", "item-price-container"), ("price",)),
    "price still in its box": (renamed(CARD, "item-price"), ()),
    "description": (renamed(CARD, "item-description"), ("description",)),
    "views": (renamed(CARD, "total-views"), ("views_total",)),
    "characteristics": (renamed(CARD, "item-params"), ("characteristics",)),
    "still in the JSON": (renamed(CARD, "total-views", "item-params") + markup.card_as_json(ADS[0]), ()),
    "empty in the JSON": (renamed(CARD, "total-views") + card_json(viewStat=None), ()),
    "moved in the JSON": (renamed(CARD, "total-views") + card_json(viewStat={"all": 5}), ("views_total",)),
    "results with no price given": (markup.search_body([Ad(1, "Деталь", None)], 1), ()),
    "prices of results": (renamed(markup.search_body(ADS[:3], 1), "price"), ("price",)),
}


@pytest.mark.parametrize("case", LOSSES)
def test_a_field_is_lost_only_when_the_page_has_no_place_for_it(case):
    body, lost = LOSSES[case]
    page = read(body)
    assert page.state in ("card", "catalog")
    assert page.lost == lost


def test_a_price_keeps_its_unit_without_its_marker():
    assert {(item.price, item.price_unit) for item in read(renamed(SEARCH, "item-price")).items} == {(2150, "за 2 шт.")}


@pytest.mark.parametrize(
    ("html", "status", "clears"),
    [
        *((walls.BROWSER_CHECK, status, True) for status in (429, 302, 200, 503)),
        (walls.PROOF_OF_WORK, 439, True),
        (walls.IP_NOTICE, 429, False),
        (walls.IP_NOTICE.replace("<head>", '<head><meta http-equiv="refresh" content="60">'), 429, False),
        ("Too Many Requests", 429, False),
    ],
    ids=lambda value: str(value)[:12],
)
def test_only_some_walls_clear_by_themselves(html, status, clears):
    page = read_page(html, status)
    assert (page.state, page.is_clearing) == ("rate_limited", clears)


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
        ("", 410, "removed"),
        ("", 404, "unknown"),
        (markup.NOT_FOUND, 404, "removed"),
        *((markup.NO_SUCH_PAGE, status, "unknown") for status in (200, 404)),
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
