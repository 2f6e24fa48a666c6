from hypothesis import given
from hypothesis import strategies as st

from avito_parser.validation.rules.prices import judge_prices, reference_price
from avito_parser.validation.rules.values import Offer


def offers(prices, seller="", first_id=0):
    return [Offer(first_id + index, price=price, seller=seller) for index, price in enumerate(prices)]


def rules_fired(group):
    return [judgement.details.get("rule") for judgement in judge_prices(group, 0.5)[0].values()]


def test_the_reference_is_the_mean_of_the_dearest_fifth_without_outliers():
    assert reference_price([10, 20, 30, 40]) == 40
    assert reference_price([1] * 8 + [100, 200]) == 150
    assert reference_price([1] * 12 + [100, 200, 601]) == 150


def test_prices_below_the_floor_and_missing_ones_are_rejected():
    assert rules_fired(offers([1000, 500, 499, None])) == [None, None, "low_price", "no_price"]


@given(st.lists(st.integers(1000, 15_000), min_size=3, max_size=40), st.integers(1, 100), st.integers(20, 5000))
def test_bait_is_rejected_and_moves_nothing(prices, copies, times):
    honest, bait = offers(prices), offers([max(prices) * times] * copies, "Bait", first_id=100)
    assert judge_prices(honest + bait, 0.5)[1] == reference_price(prices)
    assert rules_fired(honest + bait) == rules_fired(honest) + ["bait_price"] * copies


def test_two_other_sellers_are_too_few_to_call_a_price_bait():
    assert rules_fired(offers([10] * 5, "A") + offers([10], "B", 5) + offers([900], "C", 6))[-1] is None


def test_one_sellers_hundred_copies_count_once():
    honest = offers(range(1000, 1900, 100))
    assert judge_prices(honest + offers([2500] * 100, "Spam", 100), 0.5)[1] == (2500 + 1800) / 2
