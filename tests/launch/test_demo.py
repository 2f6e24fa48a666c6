from datetime import timedelta

import pytest
from django.utils import timezone

from avito_parser.articles.models import PartList
from avito_parser.common.llm import LLM
from avito_parser.sandbox.demo import LIST_NAME, stock_demo
from avito_parser.sandbox.history import measure_last_week
from avito_parser.sandbox.llm import KEY
from avito_parser.validation.current import current_answers
from avito_parser.validation.models import ListingDecision
from tests.support.rows import answers, measure


@pytest.mark.slow
def test_the_demo_has_one_list_with_a_week_of_history_a_watch_and_decisions(market, sandbox, settings):
    settings.AI_BASE_URL, settings.GEMINI_API_KEY, settings.AI_PROXY = sandbox.llm.url, KEY, ""
    measure_last_week()
    measure(market, stock_demo(market), into=LIST_NAME, llm=LLM(), photo_limit=0)

    part_list = PartList.objects.get()
    now = answers(part_list).values()
    assert part_list.watch.every_days == 14
    assert {change["kind"] for each in now for change in each["changes"]} == {"new", "gone", "price"}
    assert any(each["figures"]["own_url"] for each in now)
    assert any(each["figures"]["views_per_day"] for each in now)
    decided = current_answers().get(part=ListingDecision.objects.get().part)
    assert timezone.now() - decided.compared_with > timedelta(days=7)
