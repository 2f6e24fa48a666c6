from django.apps import apps
from django.contrib import admin
from django.urls import reverse

from avito_parser.articles.models import Article
from avito_parser.parsing.models import Sighting, Snapshot
from avito_parser.proxies.models import Proxy
from tests.support.rows import add_proxies, measure, new_worker

# A captcha on its way to the operator is no record, and the others have pages of their own.
OUR_MODELS = [
    model
    for model in apps.get_models()
    if model.__module__.startswith("avito_parser") and not model.__module__.endswith("captchas")
    if model.__name__
    not in (
        "Probe",
        "UploadRow",
        "RepeatChoice",
        "SavedView",
        "Submission",
        "AISettings",
        "AISpending",
        "AIStreak",
        "ShopPrice",
        "Part",
        "PartList",
        "ListRow",
        "Upload",
        "CardRequest",
        "ListingDecision",
        "SellerDecision",
        "StalePart",
        "PrunedSearch",
        "Edition",
        "OtherNumber",
        "Watch",
        "Liveliness",
        "Approval",
        "Pin",
        "Repricing",
        "WrittenPrice",
    )
]


def list_url(model):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")


def test_every_model_is_listed_searchable_and_shows_no_secret(admin_client, client, market):
    market.stock("1K0615301", good=2, used=1)
    measure(market, "1K0615301", "1,00097E+11")
    new_worker()
    admin.autodiscover()
    for model in OUR_MODELS:
        assert admin.site.get_model_admin(model).search_fields, model
        urls = [list_url(model), f"{list_url(model)}?q=фильтр", f"{list_url(model)}?q=7000000001"]
        for url in urls + [f"{list_url(model)}{row.pk}/change/" for row in model.objects.all()[:1]]:
            page = admin_client.get(url)
            assert page.status_code == 200, url
            assert "secret-word" not in page.text
            assert client.get(url).status_code == 302


def test_words_are_found_in_shared_texts(admin_client, market):
    market.stock("1K0615301", good=2, used=1)
    measure(market, "1K0615301")
    measure(market, "1K0615301")

    def found(model, words):
        return len(admin_client.get(list_url(model), {"q": words}).context["cl"].result_list)

    assert [found(Sighting, "фильтры"), found(Snapshot, "фильтр"), found(Sighting, "1k0 615 301")] == [6, 2, 6]
    assert found(Sighting, "помпа") == 0


def test_a_password_cannot_be_guessed_through_a_filter(admin_client):
    add_proxies()
    assert admin_client.get(f"{list_url(Proxy)}?password__startswith=s").status_code == 400


def test_a_number_is_found_however_it_is_spaced(admin_client, market):
    measure(market, "1K0 615 301", "5Q0615301")
    found = admin_client.get(list_url(Article), {"q": "1k0-615301"}).context["cl"].result_list
    assert [article.number for article in found] == ["1K0 615 301"]
