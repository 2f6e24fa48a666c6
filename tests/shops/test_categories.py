from contextlib import closing

import pytest

from avito_parser.common.llm import LLM
from avito_parser.sandbox.llm import KEY, UNSAFE_WORD, LLMFault, SandboxLLM
from avito_parser.shops.models import Category, CategoryMap
from avito_parser.shops.sources.categories import map_categories, reconsider_unmatched


@pytest.fixture
def llm(db, settings):
    Category.objects.create(name="Фильтры")
    CategoryMap.objects.bulk_create(CategoryMap(external_name=name) for name in ("Масляные фильтры", "Кружки"))
    with closing(SandboxLLM()) as server:
        settings.AI_BASE_URL, settings.GEMINI_API_KEY, settings.AI_VALIDATION = server.url, KEY, True
        yield server


def mapped():
    return dict(CategoryMap.objects.filter(mapped_by="ai").values_list("external_name", "category__name"))


def test_names_are_mapped_around_a_blocked_one_and_again_for_a_new_category(llm):
    CategoryMap.objects.create(external_name=UNSAFE_WORD)
    map_categories()
    assert mapped() == {"Масляные фильтры": "Фильтры", "Кружки": None}
    Category.objects.create(name="Кружки")
    reconsider_unmatched()
    map_categories()
    assert mapped()["Кружки"] == "Кружки"


@pytest.mark.parametrize("fault", [LLMFault.INVENTED_CATEGORY, LLMFault.NOT_JSON, LLMFault.BAD_KEY])
def test_a_useless_answer_maps_nothing_and_is_not_asked_again_at_once(llm, fault):
    llm.script.once("*", fault)
    map_categories()
    map_categories()
    assert (mapped(), len(llm.requests)) == ({}, 1)


def test_a_correction_made_during_the_question_stays(llm, monkeypatch):
    ask = LLM.ask
    monkeypatch.setattr(LLM, "ask", lambda *args: CategoryMap.objects.update(mapped_by="operator") and ask(*args))
    map_categories()
    assert not CategoryMap.objects.exclude(category=None, mapped_by="operator")


@pytest.mark.parametrize("setting", ["GEMINI_API_KEY", "AI_VALIDATION"])
def test_nothing_is_asked_without_the_ai(llm, settings, caplog, setting):
    setattr(settings, setting, "")
    map_categories()
    assert not (llm.requests or caplog.records)
