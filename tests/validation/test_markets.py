"""The three markets, from the dealer's row through the real queues to the answer."""

import pytest

from avito_parser.articles.models import ListRow, OtherNumber, Part
from avito_parser.batches.remeasuring import measure_again
from avito_parser.parsing.models import CardRequest, Search, Snapshot
from avito_parser.parsing.pages.state import read_page
from avito_parser.proxies.importing import import_proxies
from avito_parser.sandbox import markup
from avito_parser.sandbox.market import VEILED_SIGN, Ad
from avito_parser.sandbox.pictures import WORN
from avito_parser.validation.current import answers_for, count_stale, mark_stale
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller
from avito_parser.validation.models import AIAnswer, Answer
from avito_parser.validation.own_listings import mark_ad_ids_stale, own_sellers_to_offer
from avito_parser.validation.verdicts import Verdict
from tests.support.rows import add_numbers, answers, finish, measure, read_all, validate_all

NUMBER = "1K0615301"
HEADER = "Артикул;Бренд;Наименование;Цена продажи"
DISC = f"{NUMBER};VAG;Диск тормозной;5200"
USED_DISC = f"{NUMBER};VAG;Диск тормозной б/у;2000"
ORIGINAL = f"Диск тормозной {NUMBER} оригинал VAG", "Новый, в наличии."
ANALOG = f"Диск тормозной {NUMBER} аналог", "Новый, в наличии."
USED = f"Диск тормозной {NUMBER} б/у", "Снят с машины."


def sell(market, words, *prices, number=NUMBER, **others):
    """Listings with this title and description, each of another seller."""
    title, description = words
    ads = []
    for price in prices:
        ad_id = 8_000_000_000 + len(market.ads)
        ads.append(Ad(ad_id, title, price, f"Склад {ad_id}", description, **others))
        market.add(number, ads[-1])
    return ads


def now(batch):
    return answers_for(batch.part_list).get(part__in=batch.part_list.rows.values("part"))


def verdict_on(batch, ad):
    return next(Verdict.of_json(each) for each in now(batch).verdicts if each["id"] == ad.id)


def lowest_prices(batch):
    answer = now(batch)
    return answer.new_lowest, answer.analog_lowest, answer.used_lowest


def cards_read():
    return set(Snapshot.objects.values_list("listing", flat=True))


def test_the_other_markets_get_figures_from_the_search_alone(market):
    originals = sell(market, ORIGINAL, 5000, 5100, 5300)
    analogs = sell(market, ANALOG, 2000, 2200, 2600)
    used = sell(market, USED, 900, 1100, condition="Б/у")

    answer = now(measure(market, HEADER, DISC))

    assert (answer.lowest, answer.median, answer.sellers) == (5000, 5100, 3)
    assert (answer.new_lowest, answer.new_median, answer.new_sellers) == (5000, 5100, 3)
    assert (answer.analog_lowest, answer.analog_median, answer.analog_sellers) == (2000, 2200, 3)
    assert (answer.used_lowest, answer.used_median, answer.used_sellers) == (900, 1000, 2)
    assert (answer.analog_cheapest_listing, answer.used_cheapest_listing) == (analogs[0].id, used[0].id)
    assert cards_read() == {ad.id for ad in originals}


def test_a_part_with_only_analogs_has_their_price_and_none_of_its_own(market):
    sell(market, ANALOG, 2000, 2200)

    answer = now(measure(market, HEADER, DISC))

    assert (answer.outcome, answer.lowest, answer.analog_lowest) == ("NO_ORIGINAL", None, 2000)
    assert (answer.new_sellers, answer.used_sellers) == (0, 0)


def test_the_price_rule_holds_within_each_market(market):
    sell(market, ORIGINAL, 20000, 21000, 22000)
    placeholder, too_cheap, *_others = sell(market, ANALOG, 1, 200, 2000, 2200, 2600)

    batch = measure(market, HEADER, DISC)

    assert lowest_prices(batch) == (20000, 2000, None)
    assert [verdict_on(batch, ad).signals[-1].name for ad in (placeholder, too_cheap)] == ["placeholder", "low_price"]


@pytest.mark.parametrize("why", ["block", "mine", "rejected", "reserved", "ad id"])
def test_what_is_no_offer_counts_in_no_other_market(market, why):
    cheapest, _next = sell(market, USED, 900, 1100)
    cheapest.reserved = why == "reserved"
    batch = measure(market, HEADER, DISC)

    if why in ("block", "mine"):
        decide_on_seller(cheapest.seller, why, "dealer")
    elif why == "rejected":
        decide_on_listing(Part.objects.get(), cheapest.id, False, "dealer")
    elif why == "ad id":
        ListRow.objects.update(ad_ids=[cheapest.id])
        mark_ad_ids_stale([cheapest.id])
    validate_all()

    assert (now(batch).used_lowest, now(batch).used_sellers) == (1100, 1)


def test_a_card_read_for_another_part_takes_a_listing_out_of_the_market_that_it_contradicts(market):
    in_truth_used, gone, _true = sell(market, ORIGINAL, 4800, 4900, 5000)
    in_truth_used.condition, gone.removed = "Б/у", True
    batch = measure(market, HEADER, USED_DISC)
    assert now(batch).new_lowest == 4800

    measure(market, HEADER, DISC)

    assert now(batch).new_lowest == 5000


def test_a_parts_makers_own_part_is_not_rejected_for_being_an_analog(market):
    sell(market, ("Опора двигателя Febi 36009", "Новая, хороший аналог."), 1900, number="36009")
    sell(market, ("Опора двигателя Febi 36009", "Новая, не оригинал."), 2000, number="36009")
    sell(market, ("Опора двигателя Febi 36009", "Новая, в наличии."), 2600, number="36009")

    answer = now(measure(market, HEADER, "36009;Febi;Опора двигателя;2200"))

    assert (answer.lowest, answer.sellers) == (1900, 3)


def test_a_used_part_is_priced_against_used_ones(market):
    number = "5N0867501"
    sell(market, (f"Потолок {number} б/у", "Снят с машины."), 6000, 7000, 7500, number=number, condition="Б/у")
    sell(market, (f"Потолок {number} оригинал VAG", "Новый."), 38000, number=number)

    batch = measure(market, HEADER, f"{number};VAG;Потолок б/у;8000")

    assert (now(batch).lowest, now(batch).confidence) == (6000, "high")
    assert lowest_prices(batch) == (38000, None, 6000)


def test_the_other_side_is_in_no_market(market):
    right, left = "5G1941006", "5G1941005"
    (other,) = sell(market, (f"Фара левая {left} {right} оригинал VAG", "Новая."), 18000, number=right)
    sell(market, (f"Фара правая {right} оригинал VAG", "Новая."), 20000, 21000, number=right)

    batch = measure(market, HEADER, f"{right};VAG;Фара правая;22000")

    assert lowest_prices(batch) == (20000, None, None)
    assert verdict_on(batch, other).market is None


def test_a_chrysler_number_counts_without_its_zero_and_in_a_later_revision(market):
    for price, shown in ((3000, "4861440AA"), (3100, "04861440AB"), (3200, "4861440AC")):
        sell(market, (f"Фильтр воздушный {shown} Mopar оригинал", "Новый."), price, number="04861440AA")

    answer = now(measure(market, HEADER, "04861440AA;Chrysler;Фильтр воздушный;3300"))

    assert (answer.lowest, answer.confirmed) == (3000, 3)


def test_a_mercedes_number_is_one_part_with_and_without_its_letter(market):
    sell(market, ("Фильтр масляный A2711800109 оригинал", "Новый."), 900, number="A2711800109")
    market.add("2711800109", *market.ads.values())

    first = measure(market, HEADER, "A2711800109;Mercedes-Benz;Фильтр масляный;1000")
    second = measure(market, HEADER, "2711800109;Mercedes-Benz;Фильтр масляный;1000")

    assert now(first) == now(second)
    assert (Part.objects.count(), now(first).lowest) == (1, 900)


def test_a_short_number_is_searched_with_its_brand(market):
    sell(market, ("Куртка зимняя", "Новая."), *range(1000, 1120), number="17606")
    (disc,) = sell(market, ("Диск тормозной ABS 17606", "Новый."), 3000, number="ABS 17606")

    answer = now(measure(market, HEADER, "17606;ABS;Диск тормозной;3200"))

    assert (answer.lowest, cards_read()) == (3000, {disc.id})


def test_no_card_is_queued_when_the_site_ignores_the_query(market):
    sell(market, ("Куртка зимняя б/у", "Носили мало."), *range(1000, 1075))
    sell(market, ("Куртка зимняя", "Новая."), *range(1000, 1075))
    batch = add_numbers(HEADER, DISC)

    read_all(market)
    validate_all()

    assert not CardRequest.objects.exists()
    assert lowest_prices(batch) == (None, None, None)


def test_a_cards_own_type_of_part_outweighs_its_maker(market):
    plain = f"Диск тормозной {NUMBER}", "В наличии."
    (analog,) = sell(market, plain, 4000, part_type="Аналог", maker="VAG")
    (original,) = sell(market, plain, 5000, part_type="Оригинал")

    batch = measure(market, HEADER, DISC)

    assert (now(batch).lowest, now(batch).cheapest_listing) == (5000, original.id)
    assert (verdict_on(batch, analog).passed, verdict_on(batch, analog).market) == (False, "analog")


def test_an_offer_to_order_is_marked_and_the_next_in_stock_is_made_sure(market):
    (to_order,) = sell(market, (ORIGINAL[0], "Новый."), 4500, availability="Под заказ")
    in_stock, _dearer = sell(market, ORIGINAL, 5000, 5400, availability="В наличии")

    batch = measure(market, HEADER, DISC, cards_until_sure=True)

    assert (now(batch).lowest, now(batch).lowest_in_stock, now(batch).median_in_stock) == (4500, 5000, 5200)
    assert verdict_on(batch, to_order).is_to_order
    assert cards_read() == {to_order.id, in_stock.id}


def test_a_reserved_listing_is_no_offer_and_comes_back_as_a_new_one(market):
    cheapest, *_others = sell(market, ORIGINAL, 4500, 5000, 5400)
    batch = measure(market, HEADER, DISC)

    for reserved, lowest, change in ((True, 5000, "gone"), (False, 4500, "new")):
        cheapest.reserved = reserved
        measure_again(batch)
        finish(market)
        assert (now(batch).lowest, [each["kind"] for each in now(batch).changes]) == (lowest, [change])


@pytest.mark.parametrize("reserved", [True, False])
def test_only_the_sites_own_notice_makes_a_listing_reserved(reserved):
    ad = Ad(7_000_000_001, "Забронировано не бывает", 900, description="Товар зарезервирован будет по звонку")
    ad.reserved = reserved

    (result,) = read_page(markup.document(markup.search_body([ad], 1)), 200).items
    card = read_page(markup.document(markup.card_body(ad)), 200).card

    assert (result.is_reserved, card.is_reserved) == (reserved, reserved)


def test_a_cards_json_gives_its_advanced_parameters():
    ad = Ad(7_000_000_001, "Фара", 900, part_type="Аналог", availability="Под заказ")

    stated = read_page(markup.document(markup.card_as_json(ad)), 200).card.characteristics

    assert (stated["Тип запчасти"], stated["Доступность"]) == ("Аналог", "Под заказ")


def test_an_offer_to_find_an_analog_says_nothing_against_an_original(market):
    sell(market, (ORIGINAL[0], "Новый. Наш менеджер подберет аналог."), 5000)

    assert lowest_prices(measure(market, HEADER, DISC)) == (5000, None, None)


def test_a_feeds_own_listing_leaves_the_market_and_its_seller_is_offered(market):
    own, *rivals = sell(market, ORIGINAL, 4500, 5000, 5400)
    row = f"<Id>1</Id><AvitoId>{own.id}</AvitoId><Title>Диск тормозной</Title><OEM>{NUMBER}</OEM><Price>4500</Price>"

    batch = measure(market, f'<Ads formatVersion="3" target="Avito.ru"><Ad>{row}<Brand>VAG</Brand></Ad></Ads>')

    assert (now(batch).lowest, now(batch).own_listing) == (5000, own.id)
    assert cards_read() == {ad.id for ad in rivals}
    (seller,) = own_sellers_to_offer(batch.part_list)
    assert (seller.name, seller.listings) == (own.seller, 1)
    decide_on_seller(seller.profile, "mine", "dealer")
    assert own_sellers_to_offer(batch.part_list) == []


def test_ad_ids_mark_only_the_parts_whose_searches_show_them(market):
    (own,) = sell(market, ORIGINAL, 4500)
    market.stock("5Q0615301", good=1)
    batch = measure(market, NUMBER, "5Q0615301")
    ListRow.objects.filter(part__number="5Q0615301").update(ad_ids=[own.id])

    mark_ad_ids_stale([own.id])

    assert count_stale() == 1
    validate_all()
    assert answers(batch.part_list)[NUMBER]["outcome"] == "ONLY_OWN"
    assert [seller.name for seller in own_sellers_to_offer(batch.part_list)] == [own.seller]


def test_searches_of_other_numbers_are_not_compared(market):
    sell(market, ORIGINAL, 5000)
    batch = measure(market, HEADER, DISC)
    Search.objects.update(queries=[NUMBER, "5Q0615301"])

    measure_again(batch)
    finish(market)

    assert now(batch).compared_with is None


def test_the_model_is_asked_about_the_parts_own_market_and_numbers(sandbox, db, llm):
    market = sandbox.market
    (worn,) = sell(market, (USED[0], f"{VEILED_SIGN}."), 900, condition="Б/у")
    sell(market, ORIGINAL, 5000)
    batch = add_numbers(HEADER, USED_DISC)
    OtherNumber.objects.create(part=Part.objects.get(), number="5Q0615301", normalized="5Q0615301", kind="same")

    finish(market, llm)

    (question,) = sandbox.llm.questions
    assert (question["market"], question["same_numbers"]) == ("used", ["5Q0615301"])
    assert [each["id"] for each in question["listings"]] == [worn.id]
    assert now(batch).lowest == 900


@pytest.mark.parametrize(("row", "words", "lowest"), [(DISC, ORIGINAL, None), (USED_DISC, USED, 900)])
def test_an_old_rejection_stands_only_in_the_market_of_new_parts(market, row, words, lowest):
    (ad,) = sell(market, words, 900, condition="")
    batch = add_numbers(HEADER, row)
    AIAnswer.objects.create(part=Part.objects.get(), listing_id=ad.id, passed=False, reason="б/у")

    finish(market)

    assert now(batch).lowest == lowest


def test_pruned_figures_of_an_earlier_release_are_not_kept_for_a_part_that_is_used(market):
    sell(market, ORIGINAL, 5000)
    batch = measure(market, HEADER, DISC)
    Search.objects.update(is_pruned=True)
    Answer.objects.update(used_sellers=None)
    Part.objects.update(market="used")

    mark_stale(ListRow.objects.all())
    validate_all()

    assert not answers_for(batch.part_list).exists()


def test_an_upload_that_gives_an_ad_id_takes_the_listing_out_of_every_lists_market(market):
    own, _rival = sell(market, ORIGINAL, 4500, 5000)
    batch = measure(market, HEADER, DISC)

    add_numbers("Артикул;AvitoId", f"5Q0615301;{own.id}", into="Feed")
    validate_all()

    assert now(batch).lowest == 5000


def test_wear_in_a_photo_does_not_reject_a_used_part(sandbox, db, llm, settings, tmp_path):
    settings.AVITO_BASE_URL, settings.DATA_DIR = sandbox.site.url, tmp_path
    import_proxies(sandbox.proxies[0].line.encode())
    (worn,) = sell(sandbox.market, USED, 900, condition="Б/у", photo=WORN)

    batch = measure(sandbox.market, HEADER, USED_DISC, llm=llm, photo_limit=3)

    assert (now(batch).lowest, verdict_on(batch, worn).photo) == (900, "fine")
