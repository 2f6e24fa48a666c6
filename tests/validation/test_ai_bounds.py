"""Each bound on the model, through real validator processes."""

import pytest
from django.urls import reverse

from avito_parser.articles.models import Article
from avito_parser.batches.progress import resume_and_wake
from avito_parser.common.llm import tokens_in
from avito_parser.fleet import ai, pauses
from avito_parser.fleet.models import AISettings, Worker
from avito_parser.sandbox.llm import KEY, UNSAFE_WORD, LLMFault
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.validation.models import AIFault
from tests.support.installation import wait_for
from tests.support.rows import add_numbers, make_due, measure, read_all, validate_all, verdicts_of

NUMBERS = [f"1K06153{index:02}" for index in range(6)]
# A request of the sandbox's model costs $0.0001 at these.
PRICES = {"AI_PRICE_IN": "1", "AI_PRICE_OUT": "0"}


def searched(sandbox, *sizes, **options):
    for number, size in zip(NUMBERS, sizes, strict=False):
        sandbox.market.stock(number, good=size)
    batch = add_numbers(*NUMBERS[: len(sizes)], card_limit=0, **options)
    read_all(sandbox.market)
    return batch


def test_a_request_that_times_out_is_split_and_holds_up_no_other_part(attached, sandbox):
    sandbox.llm.most_listings = 6
    searched(sandbox, 20, 20, 2, 2)
    attached.finish(workers=0, AI_TIMEOUT="1")
    assert {each.passed for each in verdicts_of()} == {True}
    assert set(Article.objects.order_by("state_changed_at").values_list("number", flat=True)[:2]) == set(NUMBERS[2:4])


def test_a_model_that_answers_nonsense_is_stopped_until_resumed(attached, sandbox):
    searched(sandbox, *[2] * 6)
    sandbox.llm.script.always(EVERYTHING, LLMFault.NOT_JSON)
    assert "of no use" in attached.finish(workers=0, status=3).stderr
    assert 10 < len(sandbox.llm.requests) <= 25
    assert {each.passed for each in verdicts_of()} == {None}
    assert AIFault.objects.get().retry_at.year > AIFault.objects.get().since.year


def test_spent_credit_is_named_at_once(attached, sandbox):
    searched(sandbox, 2)
    sandbox.llm.script.always(EVERYTHING, LLMFault.SPENT_CREDIT)
    assert "no money left" in attached.finish(workers=0, status=3).stderr
    assert len(sandbox.llm.requests) == 1


@pytest.mark.parametrize("form", [LLMFault.FILTER_AS_400, LLMFault.FILTER_AS_403])
def test_a_content_filter_in_any_form_is_narrowed_to_its_listing(attached, sandbox, form):
    sandbox.llm.filters_with = form
    sandbox.llm.script.once(EVERYTHING, LLMFault.FAULT_IN_MID_REPLY)
    (unsafe,) = sandbox.market.stock(NUMBERS[0], good=1)
    unsafe.description = UNSAFE_WORD
    searched(sandbox, 4)
    attached.finish(workers=0)
    assert [(each.id, each.passed) for each in verdicts_of() if not each.passed] == [(unsafe.id, None)]


def test_the_operator_bounds_a_requests_size(attached, sandbox):
    searched(sandbox, 40)
    # As an earlier run with --no-ai leaves it.
    ai.store(switched_on=False)
    attached.finish(workers=0, AI_REQUEST_TOKENS="1500")
    assert (
        max(tokens_in("".join(each["content"] for each in asked["messages"])) for asked in sandbox.llm.requests) < 1500
    )
    assert sum(len(each["listings"]) for each in sandbox.llm.questions) == 40


def test_a_batch_waits_at_its_budget_while_others_go_on_and_can_end_without_the_ai(attached, sandbox, admin_client):
    batch = searched(sandbox, *[2] * 5, ai_budget=0.00015)
    sandbox.market.stock(NUMBERS[5], good=1)
    other = add_numbers(NUMBERS[5], card_limit=0)
    read_all(sandbox.market)
    assert "AI budget of “test” is spent" in attached.finish(workers=0, status=3, TOTAL_VALIDATORS="1", **PRICES).stderr
    assert (len(sandbox.llm.requests), other.articles.get().state) == (3, "COMPLETED")
    admin_client.post(reverse("act", args=[batch.pk]), {"action": "skip_ai"})
    attached.finish(workers=0, **PRICES)
    assert list(batch.articles.order_by("id").values_list("ai_checked", flat=True)) == [True] * 2 + [False] * 3


def test_the_days_budget_holds_until_it_is_raised(attached, sandbox):
    searched(sandbox, *[2] * 4)
    AISettings.objects.create(pk=1, daily_budget=0.00005)
    assert "day's AI budget" in attached.finish(workers=0, status=3, TOTAL_VALIDATORS="1", **PRICES).stderr
    assert (len(sandbox.llm.requests), ai.spent_today()) == (1, pytest.approx(0.0001))
    AISettings.objects.update(daily_budget=1)
    attached.finish(workers=0, **PRICES)
    assert len(sandbox.llm.requests) == 4


def test_a_running_validator_takes_up_a_key_only_from_the_switch(attached, sandbox, admin_client, monkeypatch):
    monkeypatch.delenv("AI_BASE_URL")
    attached.spawn(
        "start", "--no-ai", "--no-web", "--workers=0", GEMINI_API_KEY="", AI_BASE_URL="", TOTAL_VALIDATORS="1"
    )
    wait_for(Worker.objects.filter(kind="validator").exists)
    page = admin_client.post(reverse("ai_help"), {"base_url": sandbox.llm.url, "key": KEY, "try": ""}, follow=True).text
    assert ("намёк на износ" in page, KEY in page) == (True, False)
    searched(sandbox, 2)
    wait_for(Article.objects.filter(state="COMPLETED", ai_checked=False).exists)
    assert len(sandbox.llm.requests) == 1
    admin_client.post(reverse("ai_help"), {"action": "switch_on"})
    searched(sandbox, 2)
    wait_for(Article.objects.filter(state="COMPLETED", ai_checked=True).exists)


def test_pausing_stops_the_spending(market, sandbox, llm):
    searched(sandbox, 2)
    pauses.pause_by_operator()
    validate_all(llm)
    assert sandbox.llm.requests == []
    resume_and_wake()
    validate_all(llm)
    assert len(sandbox.llm.requests) == 1


def test_a_listing_that_a_working_model_always_leaves_out_stays_undecided(market, sandbox, llm):
    searched(sandbox, 3)
    sandbox.llm.script.always(EVERYTHING, LLMFault.MISSING_ID)
    validate_all(llm)
    make_due(Article)
    validate_all(llm)
    assert (Article.objects.get().state, Article.objects.get().answer.undecided) == ("COMPLETED", 1)


def test_the_model_can_vouch_and_is_told_the_kind_of_part(market, sandbox, llm):
    vouched, plain, doubted = market.stock(NUMBERS[0], good=3)
    vouched.description, plain.description, doubted.description = (
        "Из поставки дилера.",
        "В наличии.",
        "Из поставки дилера.",
    )
    doubted.condition = "Б/у"
    sandbox.llm.vouches_for = "дилера"
    for _time in range(2):
        batch = measure(market, "Артикул;Название", f"{NUMBERS[0]};Фильтр масляный", llm=llm)
        assert [each.id for each in verdicts_of(batch) if each.confirmed] == [vouched.id]
    assert [each["kind"] for each in sandbox.llm.questions] == ["Фильтр масляный"]


def test_the_environment_wins_and_the_secrets_stay_hidden(db, sandbox, admin_client, settings, monkeypatch):
    def save(**values):
        return admin_client.post(reverse("ai_help"), {"base_url": sandbox.llm.url, **values}, follow=True).text

    monkeypatch.delenv("AI_BASE_URL")
    assert "refuses the key" in save(key="mistyped-key", model="stored", **{"try": ""})
    pages = save(model="stored", proxy="http://u:secret-word@127.0.0.1:1") + save(base_url="http://127.0.0.1:2")
    assert ("Another provider needs its key" in pages, "mistyped-key" in pages, "secret-word" in pages) == (
        True,
        False,
        False,
    )
    monkeypatch.setenv("AI_MODEL", "given")
    settings.AI_MODEL = "given"
    assert (ai.terms().provider.model, ai.terms().provider.key) == ("given", "mistyped-key")
