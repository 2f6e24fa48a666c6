"""One part on one list, searched for again and again, with the test saying what each search shows."""

from avito_parser.articles.models import PartList
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.parsing.models import CatalogTask
from avito_parser.parsing.pages.values import Card, Page, PageState, SearchResult
from avito_parser.parsing.visits import Visit
from avito_parser.proxies.models import Proxy
from tests.support.clock import let_days_pass
from tests.support.rows import Hand, add_numbers, add_proxies, answers, validate_all

NUMBER = "1K0615301"
FAILS = object()


def offer(id, price=2000, **others):
    """A listing that the rules confirm."""
    words = {"title": f"Фильтр масляный {NUMBER}", "snippet": "Новая оригинальная деталь.", "seller": f"Склад {id}"}
    return SearchResult(id=id, price=price, **words | others)


def search(*listings, after_days=0, total=None, cards=None):
    """A batch, run to its end. It reads cards if `cards` is given: by id, what differs on one, or None if removed."""
    if after_days:
        let_days_pass(after_days)
    if not Proxy.objects.exists():
        add_proxies()
    batch = add_numbers(NUMBER, into="Stock", card_limit=0 if cards is None else None)
    hand = Hand()
    while job := hand.take():
        if FAILS in listings:
            with hand.worker.writing():
                job.fail(Problem(Code.PAGE_TIMED_OUT))
        elif isinstance(job.task, CatalogTask):
            hand.meet(Visit(Page(PageState.CATALOG, items=listings, total=total), 200))
        else:
            shown = {each.id: each for each in listings} | cards
            hand.meet(Visit(_card_page(shown[job.task.listing_id]), 200))
        validate_all()
    hand.leave()
    return batch


def _card_page(listing):
    if not listing:
        return Page(PageState.REMOVED)
    shown = {name: getattr(listing, name) for name in ("id", "title", "price", "seller")}
    return Page(PageState.CARD, card=Card(description=listing.snippet, **shown))


def now():
    """The part in the list's JSON export."""
    return answers(PartList.objects.get())[NUMBER]
