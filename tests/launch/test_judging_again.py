"""`start --until-done` and the parts that wait to be judged again."""

from datetime import timedelta

from django.utils import timezone

from avito_parser.fleet.pauses import pause_by_operator
from avito_parser.launch.planner import Planner
from avito_parser.launch.supervisor import CANNOT_GO_ON, Judging, status_if_over
from avito_parser.validation.current import refresh_next
from avito_parser.validation.models import Answer, Edition, StalePart, StopWord
from tests.support.rows import add_numbers, answers, measure, validate_all

A, B = "1K0615301", "5Q0615301"


def test_an_edit_that_no_validator_has_seen_is_waited_for_even_in_a_pause(market):
    measure(market, A)
    pause_by_operator()
    StopWord.objects.create(text="квакозябра")
    judging = Judging()
    assert status_if_over(timezone.now(), judging, Planner(None)) is None
    validate_all()
    assert status_if_over(timezone.now(), judging, Planner(None)) == 0


def test_judging_is_a_stall_only_when_it_stands_still(market, settings, monkeypatch, caplog):
    clock = [0]
    monkeypatch.setattr("avito_parser.launch.supervisor.monotonic", lambda: clock[0])
    settings.STALL_TIMEOUT = timedelta(seconds=10)
    measure(market, A, B)
    StopWord.objects.create(text="квакозябра")
    judging = Judging()
    assert status_if_over(timezone.now(), judging, Planner(None)) is None
    clock[0] += 60
    refresh_next()
    assert status_if_over(timezone.now(), judging, Planner(None)) is None
    clock[0] += 60
    assert status_if_over(timezone.now(), judging, Planner(None)) == CANNOT_GO_ON
    assert "left to judge" in caplog.text


def test_judging_is_finished_before_other_work_is_given_up(market):
    measure(market, A)
    add_numbers(B)
    pause_by_operator()
    StopWord.objects.create(text="квакозябра")
    judging = Judging()
    assert status_if_over(timezone.now(), judging, Planner(None)) is None
    validate_all()
    assert status_if_over(timezone.now(), judging, Planner(None)) == CANNOT_GO_ON


def test_a_start_waits_for_the_judging_that_follows_an_upgrade(attached, sandbox):
    (ad,) = sandbox.market.stock(A, good=1)
    part_list = measure(sandbox.market, A).part_list
    Answer.objects.filter(article=None).update(lowest=1)
    Edition.objects.update_or_create(name="program", defaults={"digest": "of an earlier release"})
    attached.finish("--no-ai", workers=0)
    assert answers(part_list)[A]["figures"]["lowest"] == ad.price
    assert not StalePart.objects.exists()
