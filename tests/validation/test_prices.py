import pytest
from hypothesis import given
from hypothesis import strategies as st

from avito_parser.validation.rules.prices import judge_by_confirmed, judge_by_dearest, reference_price
from avito_parser.validation.rules.values import Offer


def offers(prices, seller="", first_id=0):
    return [Offer(first_id + index, price=price, seller=seller) for index, price in enumerate(prices)]


def rules_fired(group):
    rejections = judge_by_dearest(group, 0.5).rejections
    return [rejections[offer.id].details["rule"] if offer.id in rejections else None for offer in group]


def test_the_reference_is_the_mean_of_the_dearest_fifth_without_outliers():
    assert reference_price([10, 20, 30, 40]) == 40
    assert reference_price([1] * 8 + [100, 200]) == 150
    assert reference_price([1] * 12 + [100, 200, 601]) == 150


def test_prices_below_the_floor_and_missing_ones_are_rejected():
    assert rules_fired(offers([1000, 500, 499, None])) == [None, None, "low_price", "no_price"]


@given(
    st.lists(st.integers(100, 1500).map(lambda tens: tens * 10), min_size=3, max_size=40),
    st.integers(1, 100),
    st.integers(20, 5000),
)
def test_bait_is_rejected_and_moves_nothing(prices, copies, times):
    honest, bait = offers(prices), offers([max(prices) * times] * copies, "Bait", first_id=100)
    assert judge_by_dearest(honest + bait, 0.5).reference == reference_price(prices)
    assert rules_fired(honest + bait) == rules_fired(honest) + ["bait_price"] * copies


def test_two_other_sellers_are_too_few_to_call_a_price_bait():
    assert rules_fired(offers([10] * 5, "A") + offers([10], "B", 5) + offers([900], "C", 6))[-1] is None


def test_one_sellers_hundred_copies_count_once():
    honest = offers(range(1000, 1900, 100))
    assert judge_by_dearest(honest + offers([2500] * 100, "Spam", 100), 0.5).reference == (2500 + 1800) / 2


def confirmed_rules(prices, unconfirmed=()):
    group = offers([*prices, *unconfirmed])
    rejections = judge_by_confirmed(group, set(range(len(prices))), 0.5).rejections
    return {offer.price: rejections[offer.id].details["rule"] for offer in group if offer.id in rejections}


@pytest.mark.parametrize(
    ("prices", "unconfirmed", "rejected"),
    [
        ([750, 1000, 999_999], [], {999_999: "placeholder"}),
        ([1, 111_111, 9999, 99_999], [123_456], dict.fromkeys([1, 111_111, 123_456], "placeholder")),
        ([1000, 9000], [], {}),
        ([4000, 9000, 9500], [4400, 4600], {4000: "low_price", 4400: "low_price"}),
        ([3000, 3200, 3500], [20_000, 21_000, 22_000, 23_000], {}),
        ([3500, 3600, 3700, 9000, 9000, 9100, 9200], [], {}),
        ([2000, 2100, 2200, 9000, 9000, 9100, 9200], [], dict.fromkeys([2000, 2100, 2200], "low_price")),
        ([1000, 1100, 1200, 50_000, 50_500], [], dict.fromkeys([50_000, 50_500], "bait_price")),
        ([5000, 5100, 5200, 5300], [100, 120, 130, 140, 150], dict.fromkeys([100, 120, 130, 140, 150], "low_price")),
    ],
)
def test_the_confirmed_offers_set_the_floor(prices, unconfirmed, rejected):
    assert confirmed_rules(prices, unconfirmed) == rejected


def test_a_seller_counts_once_by_its_cheapest_offer():
    group = offers([1000, 1200]) + offers([9000, 9100, 9200, 9300], "Many", 2)
    assert judge_by_confirmed(group, {offer.id for offer in group}, 0.5).reference == 1200
