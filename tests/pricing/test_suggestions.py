import random
from datetime import timedelta
from decimal import Decimal
from importlib import import_module

import pytest
from django.db import connection
from django.db.models.functions import Now
from django.urls import reverse

from avito_parser.articles.models import ListRow
from avito_parser.pricing.models import Repricing, WrittenPrice
from avito_parser.reports.rows import report_rows
from avito_parser.sandbox.market import Ad
from avito_parser.validation.decisions import decide_on_seller
from avito_parser.validation.models import Answer, PricingRule
from tests.support.rows import answers, measure

NUMBER, FIRST = "5Q0615301", 7 * 10**9
RULE = {"base": "lowest", "under_percent": 1, "under_roubles": 0, "rounding": "1", "margin_percent": 10}


@pytest.fixture
def part_list(market):
    offers = [("Альфа", 20110), ("Альфа", 21000), ("Бета", 34617), ("Гамма", 39444), ("Дельта", 41000)]
    market.add(
        NUMBER, *(Ad(FIRST + at, f"Диск тормозной {NUMBER}", price, who) for at, (who, price) in enumerate(offers))
    )
    return measure(market, "Артикул;Бренд;Название;Розница;Остаток", f"{NUMBER};VAG;Диск тормозной;36000;2").part_list


def suggestion(part_list):
    return report_rows(part_list).values_list("suggested_price", "held_by").get()


def set_market(prices):
    places = list(range(len(prices)))
    Answer.objects.update(
        stock_prices=prices, stock_listings=places, stock_sellers=places, lowest=prices[0], lowest_in_stock=prices[0]
    )


def test_a_lone_offer_is_not_followed(part_list, admin_client):
    figures = answers(part_list)[NUMBER]["figures"]
    assert [figures[name] for name in ("lowest", "suggested_price", "held_by")] == [20110, 34270, "lone"]
    assert figures["followed_url"].endswith(str(FIRST + 2))
    page = admin_client.get(reverse("list_overpriced", args=[part_list.pk])).text
    assert "a lone cheap offer is left out" in page
    assert figures["followed_url"] in page


def test_old_or_unsure_prices_suggest_nothing(part_list):
    Answer.objects.update(measured_at=Now() - timedelta(days=7, minutes=1))
    assert suggestion(part_list) == (None, "age")
    PricingRule.objects.create(most_days=None)
    assert suggestion(part_list) == (34270, "lone")
    Answer.objects.update(confidence="low")
    assert suggestion(part_list) == (None, "confidence")


def test_an_offer_at_the_dealers_price_is_followed_only_if_known_to_be_anothers(part_list):
    set_market([36000, 38000, 39000])
    assert suggestion(part_list) == (37620, "maybe_own")
    decide_on_seller("Омега", "mine", "me")
    set_market([36000, 38000, 39000])
    assert suggestion(part_list) == (35640, "")


def test_a_rule_leaves_out_rivals(part_list):
    PricingRule.objects.create(rivals_left_out="Альфа\nБета")
    assert suggestion(part_list) == (39049, "rival")
    PricingRule.objects.update(base="median", under_percent=0)
    assert suggestion(part_list) == (40222, "rival")


def test_a_brands_rule_wins_over_a_lists_and_that_over_the_default(part_list):
    for rule, price in [
        ({"rounding": "50"}, 34250),
        ({"rounding": "10", "brand": "Bosch"}, 34250),
        ({"rounding": "90", "part_list": part_list}, 34190),
        ({"under_percent": 0, "brand": "Audi"}, 34617),
    ]:
        PricingRule.objects.create(**rule)
        assert suggestion(part_list)[0] == price


def test_a_rule_shows_its_effect_before_it_is_saved(part_list, admin_client):
    def preview(**fields):
        return admin_client.post(reverse("admin:pricing_rule_preview", args=[0]), RULE | {"margin_roubles": 0} | fields)

    assert preview(lone_percent=25).context["effect"] == {"fall": 1, "fall_money": 2 * 1730}
    assert preview(rivals_left_out="Альфа\nБета").context["effect"] == {"rise": 1, "rise_money": 2 * 3049}
    assert preview(brand="Bosch").context["effect"] == {}
    assert "No seller “Никто” has been seen." in preview(rivals_left_out="Никто").text
    assert not PricingRule.objects.exists()
    address = reverse("admin:validation_pricingrule_add")
    statuses = [admin_client.post(address, RULE | {"margin_roubles": 0}).status_code for _ in range(2)]
    assert (statuses, PricingRule.objects.count()) == ([302, 200], 1)


def test_the_upgrade_gives_stored_answers_the_same_offers(part_list):
    offers = Answer.objects.order_by("id").values_list("stock_prices", "stock_listings", "stock_sellers")
    derived = list(offers.all())
    Answer.objects.update(stock_prices=None, stock_listings=None, stock_sellers=None)
    with connection.cursor() as cursor:
        cursor.execute(import_module("avito_parser.validation.migrations.0019_offers_to_follow")._NOTE_OFFERS)
    assert list(offers) == derived


def test_a_suggestion_never_passes_a_guard(part_list):
    chance = random.Random(25)
    PricingRule.objects.create()
    for _ in range(60):
        own = chance.randint(50, 3000)
        cost = chance.choice([None, Decimal(chance.randint(2000, 300000)) / 100])
        prices = sorted(chance.choice([own, *chance.sample(range(40, 4000), 4)]) for _ in range(4))
        set_market(prices)
        ListRow.objects.update(own_price=own, cost=cost)
        PricingRule.objects.update(rounding=chance.choice(PricingRule.Rounding.values))

        price, followed = report_rows(part_list).values_list("suggested_price", "followed_price").get()
        floor = cost * Decimal("1.1") if cost else own * Decimal("0.85")
        assert price == int(price) >= max(floor, own * Decimal("0.85"))
        assert price <= own * Decimal("1.15") or price - 1 < floor
        others = [each for each in prices if each != own]
        assert followed in others
        assert all(followed >= 0.75 * after for after in others[others.index(followed) + 1 :][:1])


@pytest.mark.parametrize("has_costs", [True, False])
def test_two_dealers_who_follow_each_other_stop_at_their_floors(part_list, has_costs):
    decide_on_seller("Омега", "mine", "me")
    chance = random.Random(7)
    first = [chance.randrange(1000, 1100, 20) for _ in range(2)]
    floors = [price * 85 // 100 for price in first]
    costs = [800, 820] if has_costs else [None, None]
    if has_costs:
        floors = [880, 902]
    prices = list(first)
    repricing = Repricing.objects.create(part_list=part_list)
    for turn in range(40):
        dealer = turn % 2
        set_market([prices[1 - dealer], 1120, 1130])
        ListRow.objects.update(own_price=prices[dealer], cost=costs[dealer])
        WrittenPrice.objects.all().delete()
        part = ListRow.objects.get().part
        WrittenPrice.objects.create(
            repricing=repricing,
            line=1,
            part=part,
            old_price=first[dealer],
            new_price=prices[dealer],
            baseline=first[dealer],
        )
        prices[dealer] = int(suggestion(part_list)[0])
        assert prices[dealer] >= floors[dealer]
    # The one with more room stays just under the other.
    assert sorted(prices) == [max(min(floors), max(floors) * 99 // 100), max(floors)]
