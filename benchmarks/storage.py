"""How much the whole database grows, for each listing, when the same list is measured again."""

# Models can be imported only once the database is chosen.
# ruff: noqa: PLC0415
import argparse
import logging
import random
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import timedelta
from itertools import pairwise
from multiprocessing import get_context
from typing import Any, NamedTuple
from unittest.mock import patch

from django.conf import settings
from django.db import connection

from avito_parser.sandbox.market import Market
from benchmarks.seed import run_sql, throwaway_database

MOST_BYTES = 500


class Case(NamedTuple):
    title: str
    kinds: dict[str, int]
    rereads_cards: bool = True


_CASES = {
    "search": Case("every listing passes, and no card is read again", {"good": 25}, rereads_cards=False),
    "mixed": Case("two in five pass and have their card read again", {"good": 10, "used": 13, "cheap": 2}),
    "worst": Case("every listing passes and has its card read again", {"good": 25}),
}
_PRICES_MOVED, _TEXTS_EDITED = 0.1, 0.01
_SIZES = "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables"
_FACTS = ("Вид запчасти", "Марка", "Модель", "Поколение", "Расположение", "Упаковка", "Доступность", "Гарантия")

_random = random.Random(0)


def _words(length: int, pick: random.Random = _random) -> str:
    """Made-up words, which no rule knows and which compress worse than real ones."""
    syllables = ["".join(pick.choices("бвгдклмнпрстх", k=1) + pick.choices("ыэюя", k=1)) for _ in range(length)]
    return " ".join("".join(syllables[start : start + 4]) for start in range(0, length, 4))[:length].strip()


def _market(numbers: list[str], kinds: dict[str, int]) -> Market:
    market = Market()
    for number in numbers:
        for ad in market.stock(number, good=kinds["good"], used=kinds.get("used", 0), cheap=kinds.get("cheap", 0)):
            ad.title = f"{ad.title} {_words(60)}"[:60]
            ad.description += f" {_words(1100)}"
    return market


def _let_a_day_pass(market: Market) -> None:
    for ad in market.ads.values():
        ad.views += _random.randint(1, 20)
        if ad.price and _random.random() < _PRICES_MOVED:
            ad.price += _random.choice((-50, 50))
        if _random.random() < _TEXTS_EDITED:
            ad.description = f"{ad.description[:60]} {_words(1100)}"


def _with_all_fields(market: Market) -> Any:
    """The sandbox's pages are sparser than the site's, so what was read from them is filled up."""
    from dataclasses import replace

    from tests.support import rows

    read_page = rows.read_page

    def filled(advert: Any, **fields: Any) -> Any:
        seller = {"seller_id": f"{advert.id:032x}", "seller_rating": 4.8, "seller_reviews": _random.randint(50, 900)}
        return replace(advert, location="Москва, ул. Большая Почтовая, 36", **seller, **fields)

    def read_in_full(html: str, status: int) -> Any:
        page = read_page(html, status)
        if card := page.card:
            facts = {name: _words(16, random.Random(f"{card.id}{name}")) for name in _FACTS}
            return replace(page, card=filled(card, characteristics=facts | card.characteristics))
        items = (filled(item, snippet=market.ads[item.id].description[:250]) for item in page.items)
        return replace(page, items=tuple(items))

    return patch.object(rows, "read_page", read_in_full)


def _sizes() -> Counter[str]:
    run_sql("VACUUM ANALYZE")
    with connection.cursor() as cursor:
        cursor.execute(_SIZES)
        return Counter(dict(cursor.fetchall()))


def measure_case(case: Case, count: int, repeats: int) -> tuple[int, list[Counter[str]]]:
    """The number of listings, and the tables' sizes at the start and after each measurement."""
    with throwaway_database():
        from avito_parser.common.llm import LLM
        from avito_parser.sandbox.llm import KEY, SandboxLLM
        from tests.support.rows import measure

        logging.disable(logging.INFO)
        numbers = [f"5Q0{615301 + place}" for place in range(count)]
        market, sizes = _market(numbers, case.kinds), [_sizes()]
        with closing(SandboxLLM()) as model, _with_all_fields(market):
            settings.AI_BASE_URL, settings.GEMINI_API_KEY, settings.AI_PROXY = model.url, KEY, ""
            settings.CARD_MAX_AGE = timedelta(days=0 if case.rereads_cards else 1)
            for _ in range(1 + repeats):
                batch = measure(market, *numbers, into="Benchmark", llm=LLM())
                assert sum(map(len, batch.articles.values_list("cards", flat=True))) >= count * case.kinds["good"]
                sizes.append(_sizes())
                _let_a_day_pass(market)
        return len(market.ads), sizes


def _report(name: str, listings: int, sizes: list[Counter[str]]) -> bool:
    each = [(after.total() - before.total()) // listings for before, after in pairwise(sizes)]
    # The first repeat also lays down the room in which all later ones keep their dead rows.
    repeats = len(each) - 2
    growth = Counter({table: size // (listings * repeats) for table, size in (sizes[-1] - sizes[2]).items()})
    mean = sum(each[2:]) // repeats
    print(f"{listings:,} listings; {name}. Bytes a listing:")
    print(f"  a later repeat: {mean:,} (target: {MOST_BYTES:,}); each measurement: {each}")
    print("  " + ", ".join(f"{table} {size}" for table, size in growth.most_common() if size))
    return mean <= MOST_BYTES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--numbers", type=int, default=40)
    parser.add_argument("--repeats", type=int, default=8, choices=range(2, 100), metavar="N")
    parser.add_argument("--cases", nargs="+", choices=_CASES, default=list(_CASES))
    options = parser.parse_args()
    cases = [_CASES[name] for name in options.cases]
    # Django is set up once in a process, so each database needs its own.
    with ProcessPoolExecutor(len(cases), get_context("spawn"), max_tasks_per_child=1) as processes:
        runs = [processes.submit(measure_case, case, options.numbers, options.repeats) for case in cases]
        met = [_report(case.title, *run.result()) for case, run in zip(cases, runs, strict=True)]
    sys.exit(0 if all(met) else "The target was missed.")


if __name__ == "__main__":
    main()
