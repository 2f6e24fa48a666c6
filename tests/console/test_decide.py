import io

import pytest
from django.core.management import CommandError, call_command

from avito_parser.common.errors import OperatorError
from avito_parser.parsing.models import Seller
from avito_parser.validation.models import ListingDecision, SellerDecision
from tests.support.rows import answers, measure, validate_all

NUMBER, OTHER = "A0004200320", "5Q0615301"


def decide(*arguments):
    err = io.StringIO()
    call_command("decide", *arguments, stderr=err)
    return err.getvalue()


def lowest(subject):
    return answers(subject)[NUMBER]["figures"]["lowest"]


@pytest.fixture
def ads(market):
    """Cheapest first."""
    return sorted(market.stock(NUMBER, good=4), key=lambda ad: ad.price)


def test_a_decision_on_a_listing_acts_at_once_in_any_spelling_and_is_undone(market, ads):
    batch = measure(market, NUMBER, into="Stock")
    decide(f"--listing={ads[0].id}", "--number=000 420 03-20", "reject")
    assert (lowest(batch.part_list), lowest(batch)) == (ads[1].price, ads[0].price)
    decide(f"--listing=https://www.avito.ru/moskva/zapchasti/disk_{ads[0].id}", "--number=а0004200320", "undo")
    assert lowest(batch.part_list) == ads[0].price


def test_a_number_under_two_brands_needs_the_brand_unless_the_listing_settles_it(market, ads):
    measure(market, "Артикул;Бренд", f"{NUMBER};Mercedes")
    late = market.stock(NUMBER, good=1)[0]
    measure(market, "Артикул;Бренд", f"{NUMBER};Febi")
    about = [f"--listing={ads[0].id}", f"--number={NUMBER}"]
    with pytest.raises(OperatorError, match="several brands: “Mercedes”, “Febi”"):
        decide(*about, "reject")
    with pytest.raises(OperatorError, match="this brand"):
        decide(*about, "--brand=Bosch", "reject")
    decide(*about, "--brand=Mercedes-Benz", "reject")
    assert ListingDecision.objects.get().part.brand == "Mercedes"
    decide(*about, "undo")
    decide(f"--listing={late.id}", f"--number={NUMBER}", "confirm")
    assert ListingDecision.objects.get().part.brand == "Febi"


def test_a_decision_on_a_seller_is_judged_in_the_background_and_undone(market, ads):
    part_list = measure(market, NUMBER, into="Stock").part_list
    assert "left to judge: 1" in decide(f"--seller={ads[0].seller.upper()}", "block")
    validate_all()
    assert lowest(part_list) == ads[1].price
    decide(f"--seller={ads[0].seller}", "undo")
    validate_all()
    assert lowest(part_list) == ads[0].price
    assert "No current answer" in decide("--seller=Not met yet", "trust")


def test_the_dealer_is_not_the_only_seller_beside_an_unconfirmed_offer(market):
    own, doubtful = market.stock(NUMBER, good=2)
    doubtful.description = "В наличии, отправим сегодня."
    decide(f"--seller={own.seller}", "mine")
    part_list = measure(market, NUMBER).part_list
    assert answers(part_list)[NUMBER]["outcome"] == "NO_ORIGINAL"
    decide(f"--listing={doubtful.id}", f"--number={NUMBER}", "reject")
    assert answers(part_list)[NUMBER]["outcome"] == "ONLY_OWN"


def test_a_decision_on_a_profile_is_undone_by_the_name_that_only_it_has(db):
    for index, profile in enumerate(("first", "second")):
        Seller.objects.create(id=index, profile=profile, name="Гараж")
        decide(f"--seller=https://www.avito.ru/brands/{profile}", "block")
    with pytest.raises(OperatorError, match="first, second"):
        decide("--seller=Гараж", "undo")
    decide("--seller=first", "undo")
    decide("--seller=Гараж", "undo")
    assert not SellerDecision.objects.exists()


def test_what_cannot_be_meant_is_refused_by_name(market, ads):
    measure(market, NUMBER, OTHER)
    listing, number = f"--listing={ads[0].id}", f"--number={NUMBER}"
    for message, *arguments in (
        ("No part has the number “NOPE1”", listing, "--number=NOPE1", "reject"),
        ("no listing 4123456789", "--listing=4123456789", number, "reject"),
        ("No search for this part", listing, f"--number={OTHER}", "reject"),
        ("no decision on listing", listing, number, "undo"),
        ("--number", listing, "reject"),
        ("confirm, reject, move, undo", listing, number, "block"),
        ("mine, block, trust, undo", "--seller=Гараж", "reject"),
        ("takes no --number", "--seller=Гараж", number, "block"),
        ("no decision on the seller", "--seller=Гараж", "undo"),
        ("names no one seller", "--seller=", "block"),
        ("--listing: 'abc'", "--listing=abc", number, "reject"),
    ):
        with pytest.raises((OperatorError, CommandError), match=message):
            decide(*arguments)
    assert not (ListingDecision.objects.exists() or SellerDecision.objects.exists())
