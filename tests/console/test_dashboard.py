from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from avito_parser.articles.models import Batch
from avito_parser.batches.controls import cancel
from avito_parser.batches.notices import take_news
from avito_parser.batches.progress import why_nothing_moves, why_work_cannot_go_on
from avito_parser.batches.watches import set_watch
from avito_parser.common import disk
from avito_parser.parsing.kept_pages import keep_page
from avito_parser.parsing.models import CatalogTask
from avito_parser.proxies.models import Proxy
from avito_parser.reports.watching import plan_all
from avito_parser.sandbox import markup
from tests.support.clock import let_days_pass
from tests.support.rows import Hand, add_items, add_numbers, add_proxies, make_due, new_worker, validate_all, visit_of


@pytest.fixture(autouse=True)
def own_data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


def test_the_first_visit_says_what_is_missing(admin_client):
    links = [link for *_words, link in admin_client.get("/").context["first_steps"]]
    assert links == [reverse(route) for route in ("upload_proxies", "upload", "ai_help")]
    assert all(admin_client.get(link).status_code == 200 for link in links)


def test_one_sentence_says_why_nothing_moves(admin_client):
    assert why_nothing_moves() is None
    add_numbers("1K0615301")
    assert "No worker" in why_nothing_moves()
    new_worker()
    assert "no usable proxy" in why_nothing_moves()
    add_proxies()
    assert why_nothing_moves() is None
    for model, words in ((Proxy, "Every proxy is resting"), (CatalogTask, "another try")):
        model.objects.update(ready_at=Now() + timedelta(minutes=1))
        assert words in why_nothing_moves()
        make_due(model)
    admin_client.post(reverse("pause"))
    assert "paused" in admin_client.get(reverse("live")).context["holdup"]
    admin_client.post(reverse("pause"), {"resume": ""})
    assert why_nothing_moves() is None


def test_a_failed_task_shows_its_screenshot_and_its_html_is_only_a_download(admin_client):
    add_numbers("1K0615301")
    add_proxies()
    label = Hand().meet(visit_of(markup.document("?"))).label
    keep_page(label, "<script>alert(1)</script>", b"png")
    assert reverse("kept", args=[label, "png"]) in admin_client.get("/").text
    download = admin_client.get(reverse("kept", args=[label, "html"]))
    assert download["Content-Disposition"].startswith("attachment")
    assert download["Content-Type"] == "application/octet-stream"


def test_nothing_is_queued_until_the_preview_is_confirmed_and_then_only_once(admin_client):
    file = SimpleUploadedFile("Склад.csv", "Артикул\n0986452041\n1,00097E+11".encode("cp1251"))
    preview = admin_client.post(reverse("upload"), {"file": file})
    assert "line 3: refused 1,00097E+11: ruined by Excel" in preview.text
    assert not Batch.objects.exists()

    chosen = {**preview.context["form"].initial, "priority": 0, "cards": "none", "cheapest": 3}
    fewer = admin_client.post(reverse("estimate", args=[1]), chosen).context["estimate"]
    assert fewer.pages < preview.context["estimate"].pages
    for _ in range(2):
        admin_client.post(reverse("queue"), chosen)
    batch = Batch.objects.get()
    assert (batch.name, batch.card_limit, batch.articles.get().number) == ("Склад", 0, "0986452041")


def test_pasted_passwords_are_not_shown_again(admin_client):
    page = admin_client.post(reverse("upload_proxies"), {"text": "127.0.0.1:80:user:hunter2\n127.0.0.1:0:user:hunter2"})
    assert "Added 1, skipped 0, refused 1" in page.text
    assert "hunter2" not in page.text


def test_the_pages_follow_the_browsers_language(admin_client):
    assert "Загрузить артикулы" in admin_client.get("/", headers={"Accept-Language": "ru"}).text
    assert "Upload part numbers" in admin_client.get("/", headers={"Accept-Language": "de"}).text


def headline(client, **headers):
    page = LexborHTMLParser(client.get("/", headers=headers).text)
    return " ".join(page.css_first("#headline").text().split())


@pytest.mark.parametrize(
    ("visit", "words"),
    [(visit_of(""), "do not answer"), (visit_of("", 429), "refuses the proxies"), (visit_of("", 503), "server errors")],
)
def test_work_goes_on_only_while_good_pages_come(market, admin_client, visit, words):
    add_items(*(ad.id for ad in market.stock("1K0615301", good=4)))
    add_proxies(2)
    hand = Hand(market)
    assert hand.take()
    assert "Waiting for a page" in headline(admin_client)
    hand.meet(visit)
    make_due(Proxy)
    assert words in headline(admin_client)
    hand.meet(hand.true_page())
    assert "Work is going on" in headline(admin_client)
    Proxy.objects.update(last_good_at=Now() - timedelta(minutes=5))
    assert "Work is going on" not in headline(admin_client)


def test_a_batch_that_failed_or_was_cancelled_is_not_called_done(market, admin_client):
    add_numbers("FAILS100", "EMPTY100")
    add_proxies()
    hand = Hand(market)
    hand.meet(visit_of(markup.document("?")))
    hand.read_all()
    validate_all()
    assert "ended with problems. Not measured: 1 of 2" in headline(admin_client)
    add_numbers("WAITS100")
    cancel(Batch.objects.all())
    assert "cancelled. Not measured: 1 of 1" in headline(admin_client)
    assert "0 / 1" in admin_client.get(reverse("batches")).text


def test_every_failure_is_listed_in_the_readers_language_with_its_batch(db, admin_client, settings):
    settings.BREAKER_THRESHOLD = 100
    numbers, items = add_numbers(*(f"FAILS{index:03}" for index in range(52))), add_items(7)
    add_proxies()
    hand = Hand()
    while hand.take():
        hand.meet(visit_of(markup.document("?")))
    pages = [admin_client.get(reverse("failures"), {"page": n}, headers={"Accept-Language": "ru"}) for n in (1, 2)]
    assert [each["batch"] for page in pages for each in page.context["failures"]] == [items, *[numbers] * 52]
    assert "незнакомая страница со статусом 200" in pages[1].text
    assert len(admin_client.get(reverse("failures"), {"batch": items.pk}).context["failures"]) == 1


@pytest.mark.parametrize(("free", "words"), [(900, "only 900 MB free"), (10, "disk is full")])
def test_a_disk_that_fills_up_is_named(admin_client, monkeypatch, free, words):
    monkeypatch.setattr(disk, "free_megabytes", lambda: free)
    assert words in admin_client.get("/").text
    assert [words in message for message in take_news()] == [True]
    assert bool(why_work_cannot_go_on(timezone.now())) == (free == 10)


def test_one_task_left_in_trouble_does_not_hold_up_a_watch(market):
    batch = add_numbers("STUCK100", "EMPTY100")
    add_proxies()
    hand = Hand(market)
    hand.meet(visit_of("", 503))
    hand.meet(hand.true_page())
    set_watch(batch.part_list, 1)
    let_days_pass(2)
    [turn] = plan_all()
    assert turn.articles.filter(number="EMPTY100").exists()
