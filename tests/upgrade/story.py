"""What an operator did with a release before upgrading. `make_fixture.py` plays it inside that release's checkout."""

import json
from contextlib import closing
from datetime import timedelta
from itertools import count
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.db.models.functions import Now
from django.test import override_settings

import avito_parser
from avito_parser.articles.models import OPEN_STATES, Article, Batch, Brand
from avito_parser.batches.controls import cancel
from avito_parser.batches.pruning import prune_due
from avito_parser.batches.remeasuring import judge_again, measure_again, read_cards_again
from avito_parser.batches.watches import set_watch
from avito_parser.common.llm import LLM
from avito_parser.console.api.tokens import issue
from avito_parser.console.models import SavedView, Token
from avito_parser.parsing.models import CatalogTask
from avito_parser.proxies.importing import import_proxies
from avito_parser.sandbox.llm import LLMFault
from avito_parser.sandbox.market import VEILED_SIGN, Ad
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.world import Sandbox
from avito_parser.shops.search.runner import answer_queries
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller
from avito_parser.validation.models import StopWord
from avito_parser.validation.validator import validate_next
from tests.support.rows import Hand, add_items, add_numbers, new_worker, upload, validate_all, visit_of

MIXED, EMPTY, UNSEARCHABLE, ALL_USED, BAD_CARD, STRUCK, PARDONED = (f"1K011556{n}" for n in range(1, 8))
READING, CHECKING, SEARCHED, SEARCHING, UNTOUCHED = (f"5Q011556{n}" for n in range(1, 6))
DONE_IN_TIME, CUT_SHORT, NEVER_BEGUN = (f"8W011556{n}" for n in range(1, 4))
SHARED, ONLY_MINE, UNDERCUT = (f"4F011556{n}" for n in range(1, 4))
MERCEDES, OLD = "A0001802609", "7L0115561"
ME, BLOCKED, TRUSTED = "Мой склад", "Обманщик", "Разбор надежный"
LOGIN = {"username": "dealer", "password": "made-up-password"}
COOKIES = [{"name": "pass", "value": "made-up", "domain": "127.0.0.1", "path": "/"}]
UNKNOWN_PAGE = "<html><body><main>Новый дизайн</main></body></html>"
_SELLERS = ["Северный склад", "Деталь-Экспресс", "Гараж 52", "Мотор и Кузов", "Ось и Втулка", "Пятая передача", "Иван"]
_USUAL = {name: getattr(Ad, name) for name in ("description", "price_unit", "city", "views", "condition", "removed")}
# Older than every age limit, so that the fixture behaves on the day it is made as it will in later years.
_DAYS_BEFORE_THE_UPGRADE = 1000


def play(facts_path):
    assert Path(avito_parser.__file__).parents[1] == Path.cwd(), "another checkout's package was imported"
    with closing(Sandbox(proxies=3)) as sandbox:
        for name, value in sandbox.settings.items():
            setattr(settings, name, value)
        facts = Story(sandbox).play()
    Path(facts_path).write_text(json.dumps(facts, ensure_ascii=False, indent=1) + "\n")


def let_days_pass(days):
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT table_name, column_name FROM information_schema.columns"
            " WHERE table_schema = 'public' AND data_type = 'timestamp with time zone'"
        )
        for table, column in cursor.fetchall():
            cursor.execute(f'UPDATE "{table}" SET "{column}" = "{column}" - make_interval(days => %s)', [days])


def edit_lists():
    StopWord.objects.filter(text="дубль").update(text="дублер")
    StopWord.objects.filter(text="уценка").update(kind=StopWord.Kind.HINT)
    StopWord.objects.filter(text="тайвань").update(active=False)
    StopWord.objects.get(text="распил").delete()
    StopWord.objects.create(text="самопал", kind=StopWord.Kind.NOT_ORIGINAL)
    Brand.objects.filter(names="Filtron").update(names="Filtron/Фильтрон")
    Brand.objects.filter(names="Purflux").update(kind=Brand.Kind.SUPPLIER)
    Brand.objects.get(names="Zommer").delete()
    Brand.objects.create(names="Vydumka/Выдумка")
    for seller, standing in [(BLOCKED, "block"), (ME, "mine"), (TRUSTED, "trust")]:
        decide_on_seller(seller, standing, LOGIN["username"])
    words = StopWord.objects.filter(text__in=["дублер", "уценка", "тайвань", "самопал"])
    brands = Brand.objects.filter(names__in=["Filtron/Фильтрон", "Purflux", "Vydumka/Выдумка"])
    assert (len(words), len(brands)) == (4, 3)
    return {
        "words": list(words.values("text", "kind", "active")),
        "words_gone": ["дубль", "распил"],
        "brands": list(brands.values("names", "kind", "active")),
        "brands_gone": ["Filtron", "Zommer"],
    }


class Story:
    def __init__(self, sandbox):
        self.sandbox, self.market, self.llm = sandbox, sandbox.market, LLM()
        self.ids, self.batches = count(7_000_000_001), {}

    def play(self):
        token = issue(Token(user=User.objects.create_superuser(**LOGIN), name="accounts"))
        import_proxies(self.sandbox.proxy_list.encode())
        lists = edit_lists()
        self.hand = Hand(self.market)
        self.prune_batches()
        overrulings = self.finish_batches()
        self.keep_a_stock_list()
        self.cancel_a_batch()
        self.leave_work_open()
        assert set(Article.objects.values_list("state", flat=True)) >= set(OPEN_STATES)
        let_days_pass(_DAYS_BEFORE_THE_UPGRADE)
        return {
            "batches": {name: batch.pk for name, batch in self.batches.items()},
            "login": LOGIN,
            "token": token,
            "lists": lists,
            "overrulings": overrulings,
            "lowest_when_finished": {
                "half_finished": {READING: 3000, CHECKING: 3100, SEARCHED: 3200, SEARCHING: 3300, UNTOUCHED: 3400},
                "half_finished_cards": {MIXED: 5100},
            },
            "lowest_when_repeated": {
                **{MIXED: 5100, UNSEARCHABLE: 900, BAD_CARD: 2000, STRUCK: 7400, PARDONED: 3500},
                **{EMPTY: None, ALL_USED: None},
            },
            "lowest_when_judged_again": {MIXED: 5000, ALL_USED: None, BAD_CARD: 2000, STRUCK: 7400, PARDONED: 3500},
            "usual_listing": _USUAL,
            "market": {number: [*map(_unusual_fields, ads)] for number, ads in self.market.searches.items()},
        }

    def offer(self, number, *prices, suffix="", seller="", **fields):
        ads = []
        for price in prices:
            id = next(self.ids)
            name = seller or _SELLERS[id % len(_SELLERS)]
            ads.append(Ad(id, f"Фильтр масляный {number}{suffix}", price, name, **fields))
        self.market.add(number, *ads)
        return ads

    def offer_used(self, number, *prices):
        return self.offer(number, *prices, suffix=" б/у", description="Снят с машины.")

    def offer_veiled(self, number, *prices):
        return self.offer(number, *prices, description=f"{VEILED_SIGN}, отдам недорого.")

    def read(self, pages=1000, unreadable=()):
        for _ in range(pages):
            if not (job := self.hand.take()):
                return
            key = job.task.search.query if hasattr(job.task, "checkpoint") else job.task.listing_id
            self.hand.meet(visit_of(UNKNOWN_PAGE) if key in unreadable else self.hand.true_page())

    def finish(self, name, batch, unreadable=()):
        self.read(unreadable=unreadable)
        validate_all(self.llm)
        self.read(unreadable=unreadable)
        validate_all(self.llm)
        answer_queries("stparts")
        self.batches[name] = batch
        return batch

    def finish_batches(self):
        good = self.offer(MIXED, 5000, 5200, 5400, 5600)
        [removed] = self.offer(MIXED, 4800, removed=True)
        self.offer(MIXED, 1000)
        self.offer_used(MIXED, 2500, 4000)
        self.offer_veiled(MIXED, 4500)
        self.offer(UNSEARCHABLE, 900, 950, 1000)
        self.offer_used(ALL_USED, 1500, 1700)
        bad_card = self.offer(BAD_CARD, 2000, 2100, 2200, 2300)[1]
        struck = self.offer(STRUCK, 7000, 7400, 7600, 7800)[0]
        pardoned = self.offer(PARDONED, 3500, 9000, 9200, 9400)[0]
        self.sandbox.shop.add(MIXED, "VAG", 4700, 4900)
        self.sandbox.shop.add(STRUCK, "VAG", 7900)
        numbers = (MIXED, EMPTY, UNSEARCHABLE, ALL_USED, BAD_CARD, STRUCK, PARDONED)
        lines = [f"{number};VAG;Фильтр масляный;{1500 + 100 * place},50" for place, number in enumerate(numbers)]
        first, _report = upload(
            "\n".join(["Артикул;Бренд;Наименование;Цена", *lines, lines[0]]), "Фильтры", shop_days=7
        )
        self.hand.meet(visit_of("<h1>Forbidden</h1>", 403))
        self.finish("finished", first, unreadable=(UNSEARCHABLE, bad_card.id))
        overrulings = [(STRUCK, struck.id, False), (PARDONED, pardoned.id, True)]
        for number, id, passed in overrulings:
            decide_on_listing(first.articles.get(number=number).part, id, passed, LOGIN["username"])

        self.draw_interest()
        good[0].price = 5100
        second = self.finish("measured_again", measure_again(first))
        self.draw_interest()
        self.finish("cards_only", read_cards_again(second, second.articles.filter(number__in=[MIXED, STRUCK])))
        self.finish("listing_ids", add_items(good[1].id, removed.id, self.offer("06A115561", 650)[0].id))
        self.finish("judged_again", judge_again(second, second.articles.all()))
        set_watch(first.part_list, 1)
        return overrulings

    def prune_batches(self):
        ads = self.offer(OLD, 800, 850, 900)
        self.finish("pruned", add_numbers(OLD, name="Старые"))
        self.finish("pruned_listing_ids", add_items(ads[0].id, self.offer("06A115562", 640)[0].id))
        let_days_pass(40)
        with override_settings(KEEP_DETAILS=timedelta(days=30)):
            list(prune_due())
        assert not Batch.objects.filter(pruned_at=None).exists()

    def keep_a_stock_list(self):
        """Own prices, own and blocked sellers, one number under two brands and in two spellings, and a filter."""
        self.offer(SHARED, 820, 840, 860)
        self.offer(SHARED, 780, seller=ME)
        self.offer(SHARED, 700, seller=BLOCKED)
        self.offer(SHARED, 880, seller=TRUSTED)
        self.offer(ONLY_MINE, 1500, seller=ME)
        rivals = self.offer(UNDERCUT, 2100, 2200, 2300)
        self.market.add(MERCEDES[1:], *self.offer(MERCEDES, 1700, 1800, 1900))
        lines = [
            "Артикул;Бренд;Наименование;Закупка;Цена продажи;Остаток",
            f"{SHARED};Volkswagen;Фильтр масляный;500;790;12",
            f"{SHARED};Mann;Фильтр масляный;300;450;4",
            f"{ONLY_MINE};;Фильтр масляный;900;1500;1",
            f"{UNDERCUT};Audi;Фильтр масляный;1400;2050;30",
            f"{MERCEDES};Mercedes;Фильтр масляный;1100;1750;2",
            f"{MERCEDES[1:]};Mercedes-Benz;Фильтр масляный;1150;1760;3",
            "не номер;;;;;",
        ]
        stock, _report = upload("\n".join(lines), "Склад", search_path="/moskva/zapchasti_i_aksessuary")
        self.finish("stock", stock)
        self.draw_interest()
        rivals[0].price = 1990
        self.market.searches[UNDERCUT].remove(rivals[2])
        self.offer(UNDERCUT, 2400)
        self.finish("stock_again", measure_again(stock))
        set_watch(stock.part_list, 7, query="stock_from=10")
        SavedView.objects.create(name="Много на складе", query="stock_from=10&sort=-gap")

    def draw_interest(self):
        let_days_pass(2)
        for ad in self.market.ads.values():
            ad.views += 10 + ad.id % 9

    def cancel_a_batch(self):
        self.offer(DONE_IN_TIME, 1200, 1300)
        self.offer(CUT_SHORT, 1400, 1500, 1600)
        batch = self.batches["cancelled"] = add_numbers(DONE_IN_TIME, CUT_SHORT, NEVER_BEGUN, name="Отмена")
        self.hold_back(batch, NEVER_BEGUN)
        self.read()
        validate_all(self.llm)
        self.read(pages=3)
        cancel(Batch.objects.filter(pk=batch.pk))

    def leave_work_open(self):
        self.offer(READING, 3300, 3500, 3000, 3700)
        self.offer(CHECKING, 3100, 3300, 3500)
        self.offer_veiled(CHECKING, 2900)
        self.offer(SEARCHED, 3200, 3400, 3600)
        self.offer(SEARCHING, 3500, 3700)
        self.offer_used(SEARCHING, *range(1000, 1500, 10))
        self.offer(SEARCHING, 3300)
        self.offer(UNTOUCHED, 3400, 3600, 3800)
        self.offer(UNTOUCHED, 3000, suffix=" самопал")
        batch = self.batches["half_finished"] = add_numbers(
            READING, CHECKING, SEARCHED, SEARCHING, UNTOUCHED, name="Начатые"
        )
        self.hold_back(batch, SEARCHING, UNTOUCHED)
        self.read()
        validator = new_worker("validator")
        validate_next(validator, self.llm)
        self.sandbox.llm.script.once(EVERYTHING, LLMFault.MISSING_ID)
        validate_next(validator, self.llm)
        validator.delete()
        self.read(pages=2)
        CatalogTask.objects.filter(batch=batch).update(ready_at=Now())
        # This worker dies here, holding its proxy and the search.
        self.read(pages=1)
        self.hand.proxy.write(cookies=COOKIES)
        second = self.batches["measured_again"]
        self.batches["half_finished_cards"] = read_cards_again(second, second.articles.filter(number=MIXED))

    def hold_back(self, batch, *numbers):
        tasks = CatalogTask.objects.filter(batch=batch, search__query__in=numbers)
        tasks.update(ready_at=Now() + timedelta(hours=1))


def _unusual_fields(ad):
    return {name: value for name, value in vars(ad).items() if value != _USUAL.get(name)}
