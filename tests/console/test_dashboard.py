from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models.functions import Now
from django.urls import reverse

from avito_parser.articles.models import Batch
from avito_parser.console.progress import why_nothing_moves
from avito_parser.parsing.kept_pages import keep_page
from avito_parser.parsing.models import CatalogTask
from avito_parser.proxies.models import Proxy
from avito_parser.sandbox import markup
from tests.support.rows import Hand, add_numbers, add_proxies, make_due, new_worker, visit_of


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
