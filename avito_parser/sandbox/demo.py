"""What the demo shows: made-up parts of all three markets, and a few of the site's walls and faults."""

import random
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from avito_parser.sandbox.market import PARTS, Ad, Market
from avito_parser.sandbox.pictures import CATALOGUE, CLEAN, WORN
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.site import Behaviour
from avito_parser.sandbox.world import Sandbox

LIST_NAME = "Demo"
FEBI = "36009"
HEADLINER = "5G6 867 501"
ONLY_ANALOGS = "1K0 819 031"

_HEADER = "Артикул;Бренд;Наименование;Себестоимость;Розница;Остаток"
_ROW_SPOILED_BY_EXCEL = "1,00097E+11;;Сальник;300;450;2"
_RIVALS = ("Северный склад", "Мотор и Кузов", "Пятая передача")
_DOUBTFUL_SELLER = "Склад у вокзала"
_DOUBTFUL_TEXTS = ("Новая, в коробке. Отправим сегодня.", "Есть оригинал и аналоги, уточняйте.", "Остаток со склада.")
_FIRST_ID = 7_100_000_001
_RANDOM_PARTS = 24
# The index of the part whose search always fails.
_FAILING_PART = 12
_GOOD_PAGES_BETWEEN_FAULTS = 12
_PASSING_FAULTS = [
    Behaviour.SKELETON,
    Behaviour.SERVER_ERROR,
    Behaviour.IP_NOTICE,
    Behaviour.CUT,
    Behaviour.PROOF_OF_WORK,
]


@contextmanager
def demo_sandbox() -> Iterator[tuple[Sandbox, str]]:
    """The running sandbox, and the text of an upload for it."""
    with closing(Sandbox(proxies=6)) as sandbox:
        upload = stock_demo(sandbox.market, sandbox.shop.add)
        rows = upload.splitlines()[1:]
        failing_number = rows[_FAILING_PART].partition(";")[0]
        failing_page = (failing_number.replace(" ", ""), 1)
        script = sandbox.site.script
        script.always(failing_page, Behaviour.REDESIGN)
        script.always(sandbox.proxies[0].source, Behaviour.FORBIDDEN)
        good_pages = [None] * _GOOD_PAGES_BETWEEN_FAULTS
        for fault in _PASSING_FAULTS:
            script.once(EVERYTHING, *good_pages, fault)
        yield sandbox, upload


def stock_demo(market: Market, add_to_shop: Callable[..., object] = lambda *_offers: None) -> str:
    """Fill the market and the shop, in the same way every time. Returns the text of the upload."""
    pick = random.Random(1)
    rows = [_HEADER]
    for index in range(_RANDOM_PARTS):
        rows.append(_stock_part(market, add_to_shop, index, pick))
    rows += _stock_other_markets(market)
    rows.append(_ROW_SPOILED_BY_EXCEL)
    return "\n".join(rows)


def _stock_other_markets(market: Market) -> list[str]:
    """Add a parts maker's part, a used one, and a car maker's that is sold only as analogs. Returns their rows."""
    of_febi = "Новая, производитель Febi. Не оригинал. Кросс-номера: 1K0 199 262 CN."
    _offer(market, FEBI, f"Опора двигателя Febi {FEBI}", of_febi, 1900, 2000, 2300)

    headliner = f"Обшивка потолка {HEADLINER}"
    _offer(market, HEADLINER, f"{headliner} б/у", "Снята с машины.", 6000, 6800, 7500, condition="Б/у")
    _offer(market, HEADLINER, headliner, Ad.description, 38_000, 41_000)

    of_analog = "Новый, в наличии. Кросс-номера: 3C0 819 031, LRH18016."
    _offer(market, ONLY_ANALOGS, f"Радиатор печки {ONLY_ANALOGS} аналог", of_analog, 2400, 2650, 3100)
    return [
        f"{FEBI};Febi;Опора двигателя;1400;2200;4",
        f"{HEADLINER};VAG;Обшивка потолка б/у;3500;8000;1",
        f"{ONLY_ANALOGS};VAG;Радиатор печки;5200;7900;2",
    ]


def _offer(market: Market, number: str, title: str, text: str, *prices: int, condition: str = Ad.condition) -> None:
    """Add a listing at each price, each by another seller."""
    for seller, price in zip(_RIVALS, prices, strict=False):
        ad = Ad(_next_id(market), title, price, seller, text, condition=condition)
        market.add(number, ad)


def _offer_for_review(market: Market, number: str, name: str, usual_price: int, text: str) -> None:
    """Add a listing that is 30% cheaper than the rest, and that the rules can neither confirm nor reject."""
    price = usual_price * 7 // 100 * 10
    ad = Ad(_next_id(market), f"{name} {number}", price, _DOUBTFUL_SELLER, text, rejected_by="operator", photo=CLEAN)
    market.add(number, ad)


def _next_id(market: Market) -> int:
    return _FIRST_ID + 7 * len(market.ads)


def _stock_part(market: Market, add_to_shop: Callable[..., object], index: int, pick: random.Random) -> str:
    """Make up a part with its listings and shop offers. Returns its row of the upload.

    Remainders of the index spread the special cases over the list.
    """
    number = f"{pick.randint(1, 8)}K0 {pick.randint(100, 999)} {pick.randint(100, 999)}"
    name = pick.choice(PARTS)
    price = pick.randrange(1500, 30_000, 100)
    if index % 8 == 7:
        # Nobody sells it new.
        market.stock(number, used=index // 16 * 3, price=price, name=name)
    else:
        ads = _stock_listings(market, number, name, price, index, pick)
        _give_photos(ads, is_cheapest_worn=index % 6 == 5)
        _leave_some_unconfirmed(ads, index)
    if index % 5 == 1:
        text = _DOUBTFUL_TEXTS[index % len(_DOUBTFUL_TEXTS)]
        _offer_for_review(market, number, name, price, text)
    shop_offers = pick.randint(1, 12)
    shop_prices = [round(price * pick.uniform(0.9, 1.4), 2) for _ in range(shop_offers)]
    add_to_shop(number, "VAG", *shop_prices)
    return _upload_row(number, name, price, index)


def _stock_listings(market: Market, number: str, name: str, price: int, index: int, pick: random.Random) -> list[Ad]:
    """Add a few listings of each kind. The first part has enough for a second page of results."""
    used = 55 if index == 0 else pick.randint(0, 5)
    good = pick.randint(3, 7)
    cheap = pick.randint(0, 2)
    veiled = pick.randint(0, 1)
    ads = market.stock(number, good, used, cheap, veiled, price, name)
    ads[0].removed = index % 5 == 0
    return ads


def _give_photos(ads: list[Ad], is_cheapest_worn: bool) -> None:
    """Show wear in the bad listings, and a catalogue picture in every fourth good one."""
    good_and_cheap_first = sorted(ads, key=lambda ad: (bool(ad.rejected_by), ad.price))
    for place, ad in enumerate(good_and_cheap_first):
        if ad.rejected_by or (place == 0 and is_cheapest_worn):
            ad.photo = WORN
        elif place % 4 == 3:
            ad.photo = CATALOGUE
        else:
            ad.photo = CLEAN


def _leave_some_unconfirmed(ads: list[Ad], index: int) -> None:
    """Take every word on the part's origin out of a few good listings, or out of all of them."""
    unconfirmed = [ad for ad in ads if not ad.rejected_by]
    if index % 8 != 3:
        unconfirmed = unconfirmed[: index % 3]
    for ad in unconfirmed:
        ad.description = "В наличии, отправим сегодня."


def _upload_row(number: str, name: str, usual_price: int, index: int) -> str:
    brand = "" if index % 9 == 4 else "VAG"
    cost = usual_price * 3 // 4
    percent_of_usual = 92 + index % 5 * 5
    own_price = usual_price * percent_of_usual // 100
    stock = index % 7
    return f"{number};{brand};{name};{cost};{own_price};{stock}"
