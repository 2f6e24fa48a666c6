"""What the demo shows: made-up parts of all three markets, and a little of each kind of trouble."""

import random
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from avito_parser.sandbox.market import PARTS, Ad, Market
from avito_parser.sandbox.pictures import CATALOGUE, CLEAN, WORN
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.site import Behaviour
from avito_parser.sandbox.world import Sandbox

LIST_NAME = "Demo"
FEBI, HEADLINER, ONLY_ANALOGS = "36009", "5G6 867 501", "1K0 819 031"
_RIVALS = ("Северный склад", "Мотор и Кузов", "Пятая передача")
_DOUBTFUL_SELLER = "Склад у вокзала"
_DOUBTFUL_TEXTS = ("Новая, в коробке. Отправим сегодня.", "Есть оригинал и аналоги, уточняйте.", "Остаток со склада.")
_FIRST_ID = 7_100_000_001
_NUMBERS, _FAILING = 24, 12
_PASSING_TROUBLE = [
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
        failing = upload.splitlines()[_FAILING + 1].partition(";")[0].replace(" ", "")
        sandbox.site.script.always((failing, 1), Behaviour.REDESIGN)
        sandbox.site.script.always(sandbox.proxies[0].source, Behaviour.FORBIDDEN)
        for trouble in _PASSING_TROUBLE:
            sandbox.site.script.once(EVERYTHING, *[None] * 12, trouble)
        yield sandbox, upload


def stock_demo(market: Market, add_to_shop: Callable[..., object] = lambda *_offers: None) -> str:
    """The same market every time. Returns the text of the upload."""
    pick = random.Random(1)
    rows = [_stock_part(market, add_to_shop, index, pick) for index in range(_NUMBERS)]
    rows += _stock_other_markets(market)
    return "\n".join(
        ["Артикул;Бренд;Наименование;Себестоимость;Розница;Остаток", *rows, "1,00097E+11;;Сальник;300;450;2"]
    )


def _stock_other_markets(market: Market) -> list[str]:
    """A parts maker's row, a used one, and a car maker's part that is sold only as analogs."""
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
    """A listing at each price, each by another seller."""
    for seller, price in zip(_RIVALS, prices, strict=False):
        listing_id = _FIRST_ID + 7 * len(market.ads)
        market.add(number, Ad(listing_id, title, price, seller, text, condition=condition))


def _offer_for_review(market: Market, number: str, name: str, usual_price: int, text: str) -> None:
    """A listing that is cheaper than the rest, and that the rules can neither confirm nor reject."""
    listing_id = _FIRST_ID + 7 * len(market.ads)
    price = usual_price * 7 // 100 * 10
    ad = Ad(listing_id, f"{name} {number}", price, _DOUBTFUL_SELLER, text, rejected_by="operator", photo=CLEAN)
    market.add(number, ad)


def _stock_part(market: Market, add_to_shop: Callable[..., object], index: int, pick: random.Random) -> str:
    number = f"{pick.randint(1, 8)}K0 {pick.randint(100, 999)} {pick.randint(100, 999)}"
    name, price = pick.choice(PARTS), pick.randrange(1500, 30_000, 100)
    if index % 8 == 7:
        market.stock(number, used=index // 16 * 3, price=price, name=name)
    else:
        used = 55 if index == 0 else pick.randint(0, 5)
        ads = market.stock(number, pick.randint(3, 7), used, pick.randint(0, 2), pick.randint(0, 1), price, name)
        ads[0].removed = index % 5 == 0
        for place, ad in enumerate(sorted(ads, key=lambda ad: (bool(ad.rejected_by), ad.price))):
            is_worn = ad.rejected_by or (place == 0 and index % 6 == 5)
            ad.photo = WORN if is_worn else CATALOGUE if place % 4 == 3 else CLEAN
        # With no word on their origin, these stay unconfirmed.
        for ad in [ad for ad in ads if not ad.rejected_by][: 7 if index % 8 == 3 else index % 3]:
            ad.description = "В наличии, отправим сегодня."
    if index % 5 == 1:
        _offer_for_review(market, number, name, price, _DOUBTFUL_TEXTS[index % len(_DOUBTFUL_TEXTS)])
    add_to_shop(number, "VAG", *(round(price * pick.uniform(0.9, 1.4), 2) for _ in range(pick.randint(1, 12))))
    brand = "" if index % 9 == 4 else "VAG"
    return f"{number};{brand};{name};{price * 3 // 4};{price * (92 + index % 5 * 5) // 100};{index % 7}"
