"""The AI's page: its switch, and the problems that it shows."""

import pytest
from django.urls import reverse

from avito_parser.articles.models import Article
from avito_parser.fleet import ai
from avito_parser.fleet.models import AISettings, Worker
from avito_parser.sandbox.llm import KEY, LLMFault
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.shops.models import Category, CategoryMap
from avito_parser.shops.sources.categories import map_categories
from avito_parser.validation import ai_state
from avito_parser.validation.loop import model_as_set_now
from avito_parser.validation.models import AIFault
from tests.support.rows import add_numbers, new_worker, read_all, validate_all

NUMBER = "1K0615301"


@pytest.fixture
def post(db, sandbox, admin_client, settings, monkeypatch):
    """Sends a form to the page, in an installation whose environment says nothing of the AI."""
    for name in ai.SETTING_NAMES.values():
        monkeypatch.delenv(name, raising=False)
    settings.AI_VALIDATION, settings.GEMINI_API_KEY, settings.AI_BASE_URL = True, "", sandbox.llm.url
    return lambda **values: admin_client.post(reverse("ai_help"), values, follow=True).text


@pytest.fixture
def batch(db, market):
    market.stock(NUMBER, good=2)
    batch = add_numbers(NUMBER, card_limit=0)
    read_all(market)
    return batch


def test_a_saved_key_spends_nothing_until_the_switch_which_shows_an_estimate(post, batch, sandbox):
    Category.objects.create(name="Фильтры")
    CategoryMap.objects.create(external_name="Масляные фильтры")
    ai_state.switch_off()
    page = post(key=KEY, price_in=1000)
    map_categories()
    assert (model_as_set_now(), sandbox.llm.requests) == (None, [])
    assert "Switch the AI on" in page
    assert "≈ $1." in page
    assert "Switch the AI off" in post(action="switch_on")
    validate_all(model_as_set_now())
    map_categories()
    assert len(sandbox.llm.requests) == 2


@pytest.mark.parametrize("action", ["switch_off", "remove_key"])
def test_switching_off_stops_a_validator_that_holds_the_model_and_frees_what_waited(post, batch, sandbox, action):
    post(key=KEY)
    model = model_as_set_now()
    sandbox.llm.script.once(EVERYTHING, LLMFault.DAILY_QUOTA)
    validate_all(model)
    post(action=action)
    validate_all(model)
    validate_all(model_as_set_now())
    assert (len(sandbox.llm.requests), AIFault.objects.count()) == (1, 0)
    assert Article.objects.values_list("state", "ai_checked").get() == ("COMPLETED", False)


def test_a_removed_key_is_gone_and_the_next_one_waits_for_the_switch(post):
    post(key=KEY)
    post(action="remove_key")
    assert AISettings.objects.get().key == ""
    assert "Nothing was changed" in post(action="switch_on")
    post(key=KEY)
    assert not ai.is_on()


def test_a_command_that_joins_a_run_leaves_its_switch_alone(db):
    ai_state.switch_off()
    running = new_worker("validator")
    ai_state.switch_on_unless_joining(Worker.objects.alive())
    assert not ai.is_switched_on()
    running.delete()
    ai_state.switch_on_unless_joining(Worker.objects.alive())
    assert ai.is_switched_on()


def test_the_dashboard_says_that_the_ai_is_off_only_while_it_is(post, batch, admin_client):
    ai_state.switch_off()
    post(key=KEY)
    validate_all(model_as_set_now())
    assert "The AI check is off" in admin_client.get(reverse("dashboard")).text
    post(action="switch_on")
    page = admin_client.get(reverse("dashboard")).text
    assert "The AI check is off" not in page
    assert "judged by the rules alone, without the AI" in page


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (LLMFault.BAD_KEY, "Enter it again"),
        (LLMFault.ECHOED_KEY, "saying “Bad request from ….”"),
        (LLMFault.MISSING_ID, "not in the form asked for"),
    ],
)
def test_a_failed_try_stays_on_the_page_until_one_succeeds(post, sandbox, admin_client, fault, words):
    sandbox.llm.script.once(EVERYTHING, fault)
    post(key=KEY, **{"try": ""})
    page = admin_client.get(reverse("ai_help")).text
    assert words in page
    assert not any(text in page for text in (KEY, "GEMINI_API_KEY", "passed_ids"))
    page = post(**{"try": ""})
    assert "The model works" in page
    assert "failed" not in page


def test_a_spent_budget_stays_on_the_page(post, admin_client):
    post(key=KEY, daily_budget=0.00001, **{"try": ""})
    assert "AI budget is spent" in admin_client.get(reverse("ai_help")).text
