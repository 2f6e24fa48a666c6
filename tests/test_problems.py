"""A problem is stored as a code with its values, and worded when it is read."""

import re
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.urls import reverse
from django.utils import translation

from avito_parser.batches.status import read_status
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import NO_PROBLEM, Problem, decode
from avito_parser.fleet.models import Pause
from avito_parser.parsing.models import Probe

CONVERSION = import_module("avito_parser.console.migrations.0005_problem_codes")
NETWORK = Problem(Code.NETWORK_ERROR, "ERR_TIMED_OUT")
STREAK = Problem(Code.BAD_CARDS_IN_A_ROW, 5, NETWORK)
STREAK_IN_ENGLISH = "5 cards in a row were refused or unreadable; the last: a network error (ERR_TIMED_OUT)"
LOSSES = Problem(Code.BOTH, Problem(Code.PRICES_LOST), Problem(Code.VIEWS_LOST))


def test_a_problem_is_worded_in_the_active_language_and_in_english_for_programs(db):
    pause = Pause.objects.create(cause="cards", reason=STREAK)
    pause.refresh_from_db()
    with translation.override("ru"):
        assert not re.search("[a-z]", str(pause.reason))
        assert read_status()["paused"] == STREAK_IN_ENGLISH
    assert str(pause.reason) == STREAK_IN_ENGLISH


def test_every_code_has_russian_that_takes_its_values():
    with translation.override("ru"):
        for code in set(Code) - {Code.NONE, Code.TEXT, Code.BOTH}:
            values = [7] * code.value.count("%s")
            assert re.search("[а-я]", str(Problem(code, *values))), code


def test_foreign_text_is_stored_and_never_translated(db):
    Pause.objects.create(cause="cards", reason=Problem(Code.TEXT, 'a captcha; 100% "odd": %s\0\ud800'))
    with translation.override("ru"):
        assert str(Pause.objects.get().reason) == 'a captcha; 100% "odd": %s'


@pytest.mark.parametrize("stored", ["by hand", "7", "[]", '["NO_SUCH_CODE"]', '["STATUS"]'])
def test_a_stored_text_that_is_no_code_is_shown_as_it_is(stored):
    assert decode(stored).english == stored


@pytest.mark.parametrize(("words", "found"), [("NETWORK refused", 1), ("err_timed", 1), ("BAD_CARDS", 0)])
def test_the_admin_searches_the_english_of_problems(db, admin_client, words, found):
    Pause.objects.create(cause="cards", reason=STREAK)
    Pause.objects.create(cause="operator", reason=Problem(Code.PAUSED_BY_OPERATOR))
    page = admin_client.get(reverse("admin:fleet_pause_changelist"), {"q": words})
    assert page.context["cl"].result_count == found


def test_the_english_of_every_old_wording_becomes_its_code():
    for name, wording in CONVERSION.WORDINGS.items():
        problem = decode(CONVERSION.to_code(wording.replace("%s", "7")))
        assert problem.code.name == name


@pytest.mark.parametrize(
    "problem",
    [
        STREAK,
        Problem(Code.LATER_SEARCH_IN_DOUBT, LOSSES),
        Problem(Code.BOTH, NETWORK, Problem(Code.LAST_TRY, 5)),
        Problem(Code.ALL_PROXIES_REST, NO_PROBLEM),
        Problem(Code.ONLY_OTHER_BRANDS, "Febi Bilstein, Лада; Ока"),
        Problem(Code.TEXT, '["CAPTCHA"]'),
        Problem(Code.TEXT, "100% odd: %s 7;\n; "),
    ],
)
def test_the_upgrade_converts_stored_english_and_loses_nothing(db, problem):
    Probe.objects.create(number="1", problem=problem.english, visits=[{"problem": problem.english}, {"problem": ""}])
    with connection.schema_editor() as editor:
        CONVERSION.rewrite(CONVERSION.to_code, apps, editor)
    probe = Probe.objects.get()
    assert probe.problem == problem
    assert [decode(visit["problem"]) for visit in probe.visits] == [problem, NO_PROBLEM]
    assert CONVERSION.to_english(probe.visits[0]["problem"]) == problem.english
