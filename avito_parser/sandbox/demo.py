"""What the demo shows: two dozen made-up parts, and a little of each kind of trouble."""

import random
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from avito_parser.sandbox.market import PARTS, Market
from avito_parser.sandbox.pictures import CATALOGUE, CLEAN, WORN
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.site import Behaviour
from avito_parser.sandbox.world import Sandbox

LIST_NAME = "Demo"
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
    return "\n".join(
        ["Артикул;Бренд;Наименование;Себестоимость;Розница;Остаток", *rows, "1,00097E+11;;Сальник;300;450;2"]
    )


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
    add_to_shop(number, "VAG", *(round(price * pick.uniform(0.9, 1.4), 2) for _ in range(pick.randint(1, 12))))
    brand = "" if index % 9 == 4 else "VAG"
    return f"{number};{brand};{name};{price * 3 // 4};{price * (92 + index % 5 * 5) // 100};{index % 7}"
