"""Whose word a stored answer is, and what becomes of a photo check that cannot be made."""

import json
from datetime import timedelta

import pytest
from django.db.models.functions import Now

from avito_parser.articles.models import Article, Part
from avito_parser.batches.remeasuring import judge_again, measure_again
from avito_parser.common.llm import LLM, LLMError
from avito_parser.parsing.photos import fetch_photo
from avito_parser.proxies.importing import import_proxies
from avito_parser.proxies.models import Proxy
from avito_parser.reports.exports.document import json_pieces
from avito_parser.sandbox.llm import LLMFault
from avito_parser.sandbox.pictures import CLEAN, WORN
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.validation import ai, photo_check
from avito_parser.validation.decisions import decide_on_listing
from avito_parser.validation.models import AIAnswer
from tests.support.rows import add_numbers, finish, make_due, measure, read_all, validate_all

NUMBER = "5Q0615301"


@pytest.fixture
def ads(db, sandbox, settings, tmp_path):
    """Four confirmed offers: at 3,200, and from 4,640 up."""
    settings.AVITO_BASE_URL, settings.DATA_DIR = sandbox.site.url, tmp_path
    import_proxies(sandbox.proxies[0].line.encode())
    ads = sandbox.market.stock(NUMBER, good=4)
    for ad, price in zip(ads, (3200, 4640, 4700, 4800), strict=True):
        ad.price, ad.photo = price, CLEAN
    return ads


@pytest.fixture
def vouched(ads, sandbox):
    """The cheapest is doubtful, and the model confirms it."""
    ads[0].description = "Из поставки дилера."
    sandbox.llm.vouches_for = "дилера"


def exported(batch):
    (article,) = json.loads("".join(json_pieces(batch)))["articles"]
    return article


def answer(batch):
    figures = exported(batch)["figures"]
    return figures["lowest"], figures["confidence"]


def judged_again(batch, llm):
    again = judge_again(batch, batch.articles.all())
    validate_all(llm)
    return again


def test_a_reply_with_an_invented_id_confirms_nothing(vouched, sandbox, llm):
    sandbox.llm.script.once(EVERYTHING, LLMFault.INVENTED_ID)
    batch = measure(sandbox.market, NUMBER, llm=llm)
    assert answer(batch) == answer(judged_again(batch, llm)) == (4640, "high")


@pytest.mark.parametrize(
    "stray", [{"confirmed_ids": [1, 9]}, {"passed_ids": [9]}, {"rejected": [{"id": 9}]}, {"rejected": [1]}]
)
def test_a_stray_id_anywhere_confirms_nothing_and_clears_no_photo(stray):
    reply = {"confirmed_ids": [1], "catalogue_ids": [1]} | stray
    assert not ai.read_reply(reply, {1})[1].confirmed
    with pytest.raises(LLMError):
        photo_check._judgement_in(reply, 1)


@pytest.mark.parametrize("is_on", [True, False])
@pytest.mark.parametrize("change", ["model", "question", "deleted", "no model named"])
def test_a_confirmation_ends_with_its_model_question_or_row(
    vouched, sandbox, llm, settings, monkeypatch, change, is_on
):
    batch = measure(sandbox.market, NUMBER, llm=llm)
    assert answer(judged_again(batch, llm)) == (3200, "high")
    assert len(sandbox.llm.requests) == 1
    sandbox.llm.vouches_for = None
    if change == "model":
        settings.AI_MODEL = "better"
    elif change == "question":
        monkeypatch.setattr(ai, "INSTRUCTIONS", ai.INSTRUCTIONS + " Be strict.")
    elif change == "deleted":
        AIAnswer.objects.all().delete()
    else:
        AIAnswer.objects.update(model="", wording="")
    assert answer(judged_again(batch, LLM() if is_on else None)) == (4640, "high")
    assert answer(batch) == (3200, "high")


def test_a_decision_after_a_change_of_model_drops_old_confirmations_and_asks_nothing(
    ads, vouched, sandbox, llm, settings
):
    batch = measure(sandbox.market, NUMBER, llm=llm)
    settings.AI_MODEL = "better"
    decide_on_listing(Part.objects.get(), ads[3].id, True, "dealer")
    validate_all(LLM())
    assert (answer(batch.part_list), len(sandbox.llm.requests)) == ((4640, "high"), 1)


@pytest.mark.parametrize("kind", ["text", "photo"])
def test_an_old_rejection_stands_until_it_is_asked_about_again(ads, sandbox, llm, kind):
    batch = measure(sandbox.market, NUMBER, llm=llm, photo_limit=3)
    AIAnswer.objects.filter(kind=kind, listing_id=ads[0].id).update(model="weak", passed=False, reason="износ")
    assert answer(judged_again(batch, None))[0] == 4640
    assert answer(judged_again(batch, llm)) == (3200, "high")


def test_an_old_photo_rejection_stands_if_the_photo_is_gone(ads, sandbox, llm, settings):
    ads[0].photo = WORN
    batch = measure(sandbox.market, NUMBER, llm=llm, photo_limit=3)
    settings.AI_MODEL, ads[0].photo = "better", ""
    again = measure_again(batch)
    finish(sandbox.market, LLM())
    assert (answer(again), exported(again)["state"]) == ((4640, "high"), "COMPLETED")


def test_deleting_the_answers_forgets_a_photos_verdict(ads, sandbox, llm):
    ads[0].photo = WORN
    batch = measure(sandbox.market, NUMBER, llm=llm, photo_limit=3)
    AIAnswer.objects.all().delete()
    assert answer(judged_again(batch, None)) == (3200, "low")


def up_to_the_photo_check(sandbox, llm):
    batch = add_numbers(NUMBER, photo_limit=3)
    read_all(sandbox.market)
    validate_all(llm)
    read_all(sandbox.market)
    return batch


@pytest.mark.parametrize("trouble", ["resting", "failing"])
def test_the_photo_check_waits_for_a_proxy(ads, sandbox, llm, trouble):
    ads[0].photo = WORN
    batch = up_to_the_photo_check(sandbox, llm)
    password = Proxy.objects.get().password
    Proxy.objects.update(**{"ready_at": Now() + timedelta(hours=1)} if trouble == "resting" else {"password": "wrong"})
    assert fetch_photo(exported(batch)["listings"][0]["photos"][0]) is None
    validate_all(llm)
    assert (answer(batch), exported(batch)["state"]) == ((3200, "low"), "OBJECT_PARSING")
    Proxy.objects.update(ready_at=Now(), password=password)
    make_due(Article)
    validate_all(llm)
    assert (answer(batch), exported(batch)["state"]) == ((4640, "high"), "COMPLETED")


def test_a_photo_that_never_comes_leaves_low_confidence_and_is_tried_again(ads, sandbox, llm):
    ads[0].photo = WORN
    batch = up_to_the_photo_check(sandbox, llm)
    Proxy.objects.update(ready_at=Now() + timedelta(hours=1))
    Article.objects.update(troubled_since=Now() - timedelta(hours=1))
    validate_all(llm)
    assert (answer(batch), exported(batch)["state"]) == ((3200, "low"), "COMPLETED")
    make_due(Proxy)
    assert answer(judged_again(batch, llm)) == (4640, "high")


@pytest.mark.parametrize("cause", ["no photo", "limit", "AI off", "refused"])
def test_a_photo_check_that_was_not_made_lowers_the_confidence(ads, sandbox, llm, cause):
    ads[0].photo = {"no photo": "", "limit": WORN}.get(cause, CLEAN)
    batch = add_numbers(NUMBER, photo_limit=1)
    llm = None if cause == "AI off" else llm
    read_all(sandbox.market)
    validate_all(llm)
    if cause == "refused":
        sandbox.llm.script.always(EVERYTHING, LLMFault.SAFETY_BLOCK)
    finish(sandbox.market, llm)
    assert (answer(batch)[1], exported(batch)["state"]) == ("low", "COMPLETED")


def test_earlier_looks_at_dearer_offers_do_not_use_up_the_limit(ads, sandbox, llm):
    measure(sandbox.market, NUMBER, llm=llm, photo_limit=1)
    ads[1].price, ads[1].photo = 3100, WORN
    assert answer(measure(sandbox.market, NUMBER, llm=llm, photo_limit=1)) == (3200, "high")
