"""What the demo shows: two dozen made-up parts, and a little of each kind of trouble."""

import random
from collections.abc import Iterator
from contextlib import closing, contextmanager

from avito_parser.sandbox.market import PARTS
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.site import Behaviour
from avito_parser.sandbox.world import Sandbox

_NUMBERS = 24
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
        pick = random.Random(1)
        rows = [_stock_part(sandbox, index, pick) for index in range(_NUMBERS)]
        sandbox.site.script.always(sandbox.proxies[0].source, Behaviour.FORBIDDEN)
        for trouble in _PASSING_TROUBLE:
            sandbox.site.script.once(EVERYTHING, *[None] * 12, trouble)
        yield sandbox, "\n".join(["Артикул;Наименование;Себестоимость", *rows, "1,00097E+11;Сальник;300"])


def _stock_part(sandbox: Sandbox, index: int, pick: random.Random) -> str:
    number = f"{pick.randint(1, 8)}K0 {pick.randint(100, 999)} {pick.randint(100, 999)}"
    name, price = pick.choice(PARTS), pick.randrange(1500, 30_000, 100)
    if index % 8 == 7:
        sandbox.market.stock(number, used=index // 16 * 3, price=price, name=name)
    else:
        used = 55 if index == 0 else pick.randint(0, 5)
        ads = sandbox.market.stock(
            number, pick.randint(3, 7), used, pick.randint(0, 2), pick.randint(0, 1), price, name
        )
        ads[0].removed = index % 5 == 0
        # With no word on their origin, these stay unconfirmed.
        for ad in [ad for ad in ads if not ad.rejected_by][: 7 if index % 8 == 3 else index % 3]:
            ad.description = "В наличии, отправим сегодня."
    sandbox.shop.add(number, "VAG", *(round(price * pick.uniform(0.9, 1.4), 2) for _ in range(pick.randint(1, 12))))
    if index == 12:
        sandbox.site.script.always((number.replace(" ", ""), 1), Behaviour.REDESIGN)
    return f"{number};{name};{price * 3 // 4}"
