"""Any order of claims, pages, deaths and cancellations keeps the queue's and the pool's rules."""

from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from avito_parser.articles.models import OPEN_STATES, Article, Batch
from avito_parser.batches.controls import cancel, open_batches
from avito_parser.fleet.models import LeaseLost
from avito_parser.fleet.pauses import resume
from avito_parser.parsing.models import CardRequest, CatalogTask, ObjectTask
from avito_parser.parsing.outcomes import act_on
from avito_parser.proxies.importing import import_proxies
from avito_parser.proxies.models import Proxy
from avito_parser.sandbox import markup
from avito_parser.sandbox.market import Market
from tests.support.rows import Hand, add_numbers, add_proxies, make_due, validate_all, visit_of

HANDS = st.integers(0, 2)
BAD_PAGES = [visit_of("", status) for status in (200, 403, 407, 429, 500)] + [visit_of(markup.document("?"))]


class Fleet(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.sandboxed = transaction.atomic()
        self.sandboxed.__enter__()
        self.market = Market()
        self.market.add("BBB200", *self.market.stock("AAA100", good=2, used=50)[:9])
        add_numbers("AAA100", "BBB200", "CCC300")
        add_proxies(4)
        self.hands = [Hand(self.market) for _ in range(3)]
        self.ghosts, self.states, self.blocked = [], {}, set()

    @rule(index=HANDS)
    def claim(self, index):
        self.hands[index].take()

    @rule(index=HANDS, bad=st.none() | st.sampled_from(BAD_PAGES))
    def meet_a_page(self, index, bad):
        hand = self.hands[index]
        if hand.take():
            hand.meet(bad or hand.true_page())

    @rule(index=HANDS)
    def lose_the_lease(self, index):
        self.hands[index].leave()
        self.ghosts.append(self.hands[index])
        self.hands[index] = Hand(self.market)

    @rule()
    def cancel_and_measure_again(self):
        cancel(Batch.objects.filter(pk__in=open_batches().order_by("id")[:1]))
        add_numbers("AAA100", "BBB200")
        for hand in self.hands:
            try:
                hand.job and hand.job.task.check_lease()
            except LeaseLost:
                hand.job = None

    @rule()
    def let_time_pass(self):
        validate_all()
        resume()
        for model in (Proxy, CatalogTask, ObjectTask):
            make_due(model)

    @rule()
    def import_the_same_proxies(self):
        import_proxies("\n".join(f"127.0.0.1:{port}:user:secret-word" for port in range(1, 5)).encode(), replace=True)

    @invariant()
    def each_row_has_one_owner(self):
        held = [
            (hand, row)
            for hand in self.hands
            for row in (hand.proxy, hand.job and hand.job.task)
            if row and row.is_held
        ]
        assert len({row for _hand, row in held}) == len(held)
        assert all(type(row).objects.get(pk=row.pk).worker == hand.worker for hand, row in held)

    @invariant()
    def late_writers_are_shut_out(self):
        for ghost in (ghost for ghost in self.ghosts[-2:] if ghost.job):
            with suppress(LeaseLost), ghost.worker.writing():
                act_on(BAD_PAGES[1], ghost.job, ghost.proxy)
                raise AssertionError("a dismissed worker wrote")

    @invariant()
    def states_only_move_forward(self):
        for pk, state in Article.objects.values_list("pk", "state"):
            before = self.states.get(pk, "NEW")
            assert state == before or (before in OPEN_STATES and state not in OPEN_STATES[: OPEN_STATES.index(before)])
            self.states[pk] = state

    @invariant()
    def a_blocked_proxy_stays_blocked_and_unused(self):
        blocked = set(Proxy.objects.exclude(blocked_at=None).values_list("port", flat=True))
        assert blocked >= self.blocked
        assert not any(hand.proxy and hand.proxy.is_held and hand.proxy.port in blocked for hand in self.hands)
        self.blocked = blocked

    @invariant()
    def nothing_waits_for_a_task_that_is_not_open(self):
        open_cards = ObjectTask.objects.filter(outcome="").values("listing")
        assert not CardRequest.objects.filter(outcome="waiting").exclude(listing__in=open_cards).exists()
        reading = Article.objects.filter(state="OBJECT_PARSING", awaits_validator=False)
        assert not reading.exclude(card_requests__outcome="waiting").exists()

    def teardown(self):
        transaction.set_rollback(True)
        self.sandboxed.__exit__(None, None, None)


@pytest.mark.slow
def test_the_rules_hold_in_any_order_of_events(db):
    run_state_machine_as_test(Fleet, settings=settings(max_examples=7, stateful_step_count=40))
