"""Short ways to put work in the database, and to do it without a browser."""

import json
from datetime import timedelta

from django.db.models.functions import Now

from avito_parser.articles.brands import load_brands
from avito_parser.articles.choices import remembered
from avito_parser.articles.importing import PriceList
from avito_parser.articles.lists import list_named
from avito_parser.articles.models import Batch, PartList
from avito_parser.batches.submitting import import_items, submit_list
from avito_parser.common.tables.report import ImportReport
from avito_parser.crawler.jobs import claim_job
from avito_parser.fleet.models import Worker
from avito_parser.parsing.models import ObjectTask
from avito_parser.parsing.outcomes import act_on
from avito_parser.parsing.page_limits import wanted_tasks
from avito_parser.parsing.pages.state import read_page
from avito_parser.parsing.visits import Visit
from avito_parser.proxies.importing import import_proxies
from avito_parser.proxies.models import Proxy
from avito_parser.proxies.pool import claim_proxy
from avito_parser.reports.exports.document import json_pieces
from avito_parser.sandbox import markup
from avito_parser.validation.models import Answer
from avito_parser.validation.validator import validate_next
from avito_parser.validation.verdicts import Verdict


def new_worker(kind="browser"):
    return Worker.objects.create(kind=kind, host="test", pid=1, expires_at=Now() + timedelta(hours=1))


def upload(data, into=None, *, replace=False, skip_processed=False, **options):
    """The batch, if any, and the report. `into` names the list to make or update; without it the list is a new one."""
    name = options.pop("name", "test")
    part_list = (into and list_named(into)) or PartList(name=into or name)
    for option, value in options.items():
        setattr(part_list, option, value)
    prices = PriceList(ImportReport(), load_brands(), remembered)
    data = data.encode() if isinstance(data, str) else data
    return submit_list(prices, data, part_list, name, replace=replace, skip_processed=skip_processed), prices.report


def add_numbers(*lines, **options):
    return upload("\n".join(lines), **options)[0]


def add_items(*ids, **options):
    batch = Batch(name="test", **options)
    import_items("\n".join(map(str, ids)).encode(), batch)
    return batch


def add_proxies(count=1):
    first = Proxy.objects.count() + 1
    import_proxies("\n".join(f"127.0.0.1:{port}:user:secret-word" for port in range(first, first + count)).encode())


def visit_of(html="", status=200, **others):
    return Visit(read_page(html, status), status, html=html, **others)


def make_due(model):
    model.objects.update(ready_at=Now())


class Hand:
    """A browser worker with no browser: the test says what each page is."""

    def __init__(self, market=None):
        self.market, self.worker = market, new_worker()
        self.proxy = self.job = None

    def take(self):
        if not (self.proxy and self.proxy.is_held):
            self.proxy = claim_proxy(self.worker)
        if not (self.job and self.job.task.is_held):
            self.job = self.proxy and claim_job(self.worker)
        return self.proxy and self.job

    def meet(self, visit):
        assert self.take()
        with self.worker.writing():
            act_on(visit, self.job, self.proxy)
        return self.job.task

    def true_page(self):
        task = self.take().task
        if hasattr(task, "checkpoint"):
            return visit_of(markup.document(markup.search_body(self.market.search(task.query), task.next_page)))
        ad = self.market.ads[task.listing_id]
        return visit_of(markup.NOT_FOUND, 404) if ad.removed else visit_of(markup.document(markup.card_body(ad)))

    def read_all(self):
        while self.take():
            self.meet(self.true_page())

    def leave(self):
        Worker.objects.filter(pk=self.worker.pk).dismiss()


def read_all(market):
    if not Proxy.objects.exists():
        add_proxies()
    hand = Hand(market)
    hand.read_all()
    hand.leave()


def validate_all(llm=None):
    worker = new_worker("validator")
    while validate_next(worker, llm):
        pass
    worker.delete()


def finish(market, llm=None):
    """All the work that can be done now. Cards are read in rounds, and a validator starts each."""
    read_all(market)
    validate_all(llm)
    while wanted_tasks(ObjectTask).filter(worker=None, ready_at__lte=Now()).exists():
        read_all(market)
        validate_all(llm)


def exported(subject):
    """The JSON export of a list or a batch."""
    return json.loads("".join(json_pieces(type(subject).objects.get(pk=subject.pk))))


def answers(subject):
    """Its articles, by number."""
    return {article["number"]: article for article in exported(subject)["articles"]}


def verdicts_of(batch=None):
    """The recorded verdicts of this batch or of all, in the searches' order."""
    records = Answer.objects.filter(article__batch=batch) if batch else Answer.objects.exclude(article=None)
    return [Verdict.of_json(each) for record in records.order_by("article") for each in record.verdicts or []]


def measure(market, *numbers, llm=None, **options):
    """A batch, run to its end."""
    batch = add_numbers(*numbers, **options)
    finish(market, llm)
    return batch
