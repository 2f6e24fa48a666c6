import pytest
from django.db.models.functions import Now

from avito_parser.articles.models import Article
from avito_parser.parsing.models import ObjectTask
from avito_parser.sandbox.llm import LLMFault
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.validation.models import AIFault
from tests.support.rows import make_due, measure, validate_all, verdicts_of

NUMBER = "1K0615301"


def verdicts():
    return {each.id: each.rejected_by or None for each in verdicts_of() if each.passed is not None}


def test_only_what_the_rules_pass_goes_to_the_ai_and_only_what_both_pass_gets_a_card(market, sandbox, llm):
    ads = market.stock(NUMBER, good=3, used=2, cheap=1, veiled=2)
    measure(market, NUMBER, llm=llm)
    (question,) = sandbox.llm.questions
    assert verdicts() == {ad.id: ad.rejected_by for ad in ads}
    assert {each["id"] for each in question["listings"]} == {ad.id for ad in ads if ad.rejected_by != "mechanical"}
    assert set(ObjectTask.objects.values_list("listing", flat=True)) == {ad.id for ad in ads if not ad.rejected_by}
    assert all(each.reason for each in verdicts_of() if each.passed is False)
    assert question["guide_price"] == round(0.7 * Article.objects.get().answer.reference_price)
    assert not {"temperature", "max_tokens", "reasoning_effort"} & sandbox.llm.requests[0].keys()


@pytest.mark.parametrize(
    "fault",
    ["SERVER_ERROR", "RATE_LIMIT", "EMPTY_REPLY", "CUT_REPLY", "NOT_JSON", "MISSING_ID", "CONTRADICTORY_ID"],
)
def test_a_bad_reply_decides_nothing_and_the_article_is_asked_about_again(market, sandbox, llm, fault):
    ads = market.stock(NUMBER, good=1)
    sandbox.llm.script.once(EVERYTHING, LLMFault[fault])
    measure(market, NUMBER, llm=llm)
    assert (verdicts(), Article.objects.get().state, len(sandbox.llm.requests)) == ({}, "VALIDATING", 1)
    make_due(Article)
    AIFault.objects.update(retry_at=Now())
    validate_all(llm)
    assert verdicts() == {ads[0].id: None}
    assert not AIFault.objects.exists()


def test_too_few_passed_listings_reject_the_article(market, settings):
    settings.MIN_PASSED_LISTINGS = 3
    market.stock(NUMBER, good=2, used=5)
    article = measure(market, NUMBER).articles.get()
    assert (article.state, article.ai_checked, ObjectTask.objects.count()) == ("REJECTED", False, 0)
