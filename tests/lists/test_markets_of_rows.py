"""A row's market, its own listings and other numbers, and the queries that follow from them."""

from importlib import import_module
from urllib.request import urlopen

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from avito_parser.articles.markets import name_says_used
from avito_parser.articles.models import Article, Brand, ListRow, OtherNumber, Part, PartList, State
from avito_parser.batches.deleting import delete_list
from avito_parser.batches.merging import rekey_parts
from avito_parser.batches.other_numbers import add_other_number, remove_other_number
from avito_parser.common.errors import OperatorError
from avito_parser.console.api.schemas import ListIn
from avito_parser.console.api.uploads import submit
from avito_parser.console.deciding import decide_listing
from avito_parser.parsing.models import CardRequest, Search, Sighting
from avito_parser.sandbox.market import Market
from avito_parser.validation.current import answers_for
from avito_parser.validation.models import ListingDecision, StalePart
from tests.support.rows import Hand, add_proxies, finish, measure, read_all, upload

pytestmark = pytest.mark.django_db
NUMBER, SUCCESSOR = "1K0615301AA", "5Q0615301F"
BOTH = f"Артикул;Бренд;Состояние;Цена продажи\n{NUMBER};VAG;новый;9000\n{NUMBER};VAG;б/у;3000"


def rows(*names):
    return list(ListRow.objects.order_by("id").values_list(*names, flat=len(names) == 1))


def others():
    return list(OtherNumber.objects.order_by("id").values_list("number", "kind"))


def queries():
    return list(Search.objects.order_by("id").values_list("queries", flat=True))


def feed(*adverts):
    ads = ("".join(f"<{tag}>{text}</{tag}>" for tag, text in advert.items()) for advert in adverts)
    return f'<?xml version="1.0"?><Ads formatVersion="3">{"".join(f"<Ad>{ad}</Ad>" for ad in ads)}</Ads>'


def test_a_name_says_used_in_any_spelling_unless_it_denies_it():
    used = ["Фара б/у", "Б/У фара", "Фара (б.у.)", "Фара б\\у", "Фара бу левая", "Фара БУ", "Фара б/y", "Lamp, used"]
    new = ["Фара не б/у", "ЭБУ двигателя", "БУ двигателя", "Буфер", "Трубу", "Seal used for pump", "Фара НЕ БУ"]
    assert [name for name in used + new if name_says_used(name)] == used


def test_only_a_parts_makers_part_under_a_car_makers_number_is_an_analog():
    own = ["36009;Febi", "0986452041;Bosch", "104210-9771;Denso", "13.0460-7238.2;ATE", f"{NUMBER};VAG"]
    unlisted = [f"{SUCCESSOR};Неизвестный"]
    analogs = [f"{NUMBER};Febi", "A6422001701;Gates", "48510-0Z777;KYB", "64526901781;Nissens"]
    upload("\n".join(["Артикул;Бренд", *own, *unlisted, *analogs]))
    assert rows("part__market") == ["new"] * 6 + ["analog"] * 4


def test_a_feed_gives_conditions_analogs_ids_and_other_numbers():
    upload(
        feed(
            {"OEM": f"{NUMBER}, {SUCCESSOR}, 0986479088", "Brand": "VAG", "Condition": "Б/у", "AvitoId": 7000000001},
            {"OEM": NUMBER, "Brand": "VAG", "Condition": "Б/у", "AvitoId": 7000000002},
            {"OEM": NUMBER, "Brand": "VAG", "Condition": "Новое", "Originality": "Аналог"},
            {"OEM": "VKM97731", "Brand": "SKF", "Originality": "Аналог", "OriginalOEM": "06K109243A"},
        )
    )
    assert rows("condition", "part__market", "ad_ids") == [
        ("used", "used", [7000000001, 7000000002]),
        ("new", "analog", []),
        ("", "new", []),
    ]
    assert others() == [(SUCCESSOR, "same"), ("0986479088", "cross"), ("06K109243A", "cross")]


def test_a_number_new_and_used_is_two_parts_with_one_search_and_a_shortlist_keeps_both():
    upload(BOTH, "Stock")
    assert (Part.objects.count(), queries()) == (2, [[NUMBER]])
    before = rows("part", "condition", "own_price")
    _batch, report = upload(NUMBER, "Stock")
    assert (rows("part", "condition", "own_price"), report.added) == (before, 2)


def test_a_file_with_no_condition_keeps_the_market_until_what_gave_it_changes():
    upload(f"Артикул;Состояние\n{NUMBER};б/у", "Stock")
    upload(f"Артикул;Наименование;Цена\n{NUMBER};Диск;500", "Stock")
    assert rows("part__market") == ["used"]
    upload(f"Артикул;Наименование\n{NUMBER};Диск б/у", "Stock")
    upload(f"Артикул;Наименование\n{NUMBER};Диск\n{NUMBER};Диск б/у", "Stock")
    assert rows("part__market") == ["new", "used"]


def test_the_lists_option_is_for_rows_that_do_not_say_and_can_be_taken_back(tmp_path):
    path = tmp_path / "stock.csv"
    path.write_text(f"Артикул;Наименование\n{NUMBER};Диск\n{SUCCESSOR};Диск б/у")
    for option, markets in [("used", ["used", "used"]), ("none", ["new", "used"])]:
        call_command("import_articles", str(path), "--list", "Stock", "--condition", option)
        assert rows("part__market") == markets


def test_the_api_takes_conditions_ids_and_other_numbers():
    part = {"number": NUMBER, "condition": "new", "ad_ids": [7000000001, 7000000002], "cross_numbers": ["Febi 36009"]}
    given = ListIn(name="Stock", numbers=[part, SUCCESSOR], condition="used", searches_cross_numbers=True)
    submit(given, PartList(name="Stock"), "")
    assert rows("part__market", "ad_ids") == [("new", [7000000001, 7000000002]), ("used", [])]
    assert queries() == [[NUMBER, "Febi 36009"], [SUCCESSOR]]


def test_own_listings_are_kept_by_a_file_without_their_column_and_never_read_from_a_rivals():
    address = "https://www.avito.ru/moskva/zapchasti/disk_700000000"
    upload(f"Артикул;Ссылка конкурента;Ссылка\n{NUMBER};{address}9;{address}1", "Stock")
    upload(NUMBER, "Stock")
    assert rows("ad_ids") == [[7000000001]]
    upload(f"Артикул;Номер объявления на Авито\n{NUMBER};", "Stock")
    assert rows("ad_ids") == [[]]


def test_a_listing_is_no_rival_while_a_list_calls_it_the_dealers_own():
    market = Market()
    own, *rivals = sorted(market.stock(NUMBER, good=4), key=lambda ad: ad.price)
    rivals_list = measure(market, NUMBER, into="Rivals").part_list

    def lowest():
        finish(market)
        return answers_for(rivals_list).get(part__number=NUMBER).lowest

    upload(f"Артикул;ID объявления\n{SUCCESSOR};{own.id}", "Feed")
    assert lowest() == rivals[0].price > own.price
    delete_list(PartList.objects.get(name="Feed"))
    assert lowest() == own.price


def test_both_spellings_in_a_file_are_searched_for_one_part():
    upload("Артикул\n6422001701\nA6422001701\nA 642 200 17 01")
    upload("A6422001701")
    assert Part.objects.count() == 1
    assert [[each.replace(" ", "") for each in search] for search in queries()] == [
        ["6422001701", "A6422001701"],
        ["A6422001701", "6422001701"],
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"Артикул;Бренд;Замена;Кросс-номера\n{NUMBER};VAG;{SUCCESSOR};Febi 36009, 0 986 479 088",
        "Бренд № 1;Артикул № 1;Бренд № 2;Артикул № 2\n"
        f"VAG;{NUMBER};Audi;{SUCCESSOR}\nVAG;{NUMBER};Febi;36009\nVAG;{NUMBER};Bosch;0 986 479 088",
    ],
)
def test_cross_numbers_are_searched_only_if_the_list_asks(text):
    upload(text)
    upload(text, searches_cross_numbers=True)
    assert others() == [(SUCCESSOR, "same"), ("36009", "cross"), ("0 986 479 088", "cross")]
    assert queries() == [[NUMBER, SUCCESSOR], [NUMBER, SUCCESSOR, "Febi 36009", "0 986 479 088"]]


def test_the_preview_shows_the_market_and_counts_other_numbers_pages(admin_client):
    def preview(text):
        return admin_client.post(reverse("upload"), {"file": SimpleUploadedFile("a.csv", text.encode())})

    plain = preview(f"Артикул;Наименование\n{NUMBER};Диск б/у")
    more = preview(f"Артикул;Наименование;Замена;Кроссы\n{NUMBER};Диск;{SUCCESSOR}, 5Q0615301G;0986479088")
    assert [row.entry.market for row in plain.context["sample"]] == ["used"]
    assert more.context["others"] == {"same": 2, "cross": 1}
    assert more.context["estimate"].pages == plain.context["estimate"].pages + 2


def test_a_search_goes_through_its_queries_though_its_worker_dies_after_every_page():
    market = Market()
    shared = market.stock(NUMBER, good=60)
    market.add(SUCCESSOR, *shared)
    market.stock(SUCCESSOR, good=45)
    upload(f"Артикул;Замена\n{NUMBER};5Q0615301G, {SUCCESSOR}")
    add_proxies()
    loaded = []
    while Article.objects.get().state != State.CATALOG_PARSED:
        hand = Hand(market)
        task = hand.take().task
        loaded.append((task.query, task.next_page))
        hand.meet(hand.true_page())
        hand.leave()
    assert loaded == [(NUMBER, 1), (NUMBER, 2), ("5Q0615301G", 1), (SUCCESSOR, 1), (SUCCESSOR, 2), (SUCCESSOR, 3)]
    assert Search.objects.values_list("found", "is_whole").get() == (Sighting.objects.count(), True) == (105, True)


def test_a_short_number_is_searched_with_its_brand():
    upload("Артикул;Бренд\n17606;ABS\n17606;Febi\nOC 90;Knecht\n1234567;Ford")
    upload("OC 90")
    assert queries() == [["ABS 17606"], ["Febi 17606"], ["Knecht OC 90"], ["1234567"], ["Knecht OC 90"]]


def test_listings_that_only_hold_a_short_number_inside_another_get_no_cards():
    market = Market()
    market.add("ABS 17606", *market.stock("881760655", good=300))
    measure(market, "Артикул;Бренд", "17606;ABS")
    assert list(Sighting.objects.values_list("off_query", flat=True)) == [True] * 100
    assert (Article.objects.get().state, CardRequest.objects.count()) == (State.REJECTED, 0)


def test_true_results_of_a_short_number_are_read_to_the_end():
    market = Market()
    market.add("ABS 17606", *market.stock("17606", good=120))
    upload("Артикул;Бренд\n17606;ABS")
    read_all(market)
    assert Search.objects.values_list("found", "is_whole").get() == (120, True)


def test_the_stand_in_site_finds_a_short_number_after_its_brand(sandbox):
    [ad] = sandbox.market.stock("17606", good=1)
    with urlopen(f"{sandbox.site.url}/all?q=ABS+17606") as reply:
        assert str(ad.id) in reply.read().decode()


def test_the_dealer_adds_and_removes_other_numbers():
    upload(NUMBER)
    part = Part.objects.get()
    StalePart.objects.all().delete()
    for kind in ("cross", "same"):
        add_other_number(part, SUCCESSOR, kind)
    assert others() == [(SUCCESSOR, "same")]
    for bad in (NUMBER.lower(), "", "слова"):
        with pytest.raises(OperatorError):
            add_other_number(part, bad, "same")
    remove_other_number(part, SUCCESSOR.lower())
    assert (others(), StalePart.objects.count()) == ([], 3)


def test_a_decision_needs_the_market_of_a_number_that_stands_in_two():
    market = Market()
    [ad] = market.stock(NUMBER, good=1)
    upload(BOTH)
    finish(market)
    with pytest.raises(OperatorError, match="several markets: new, used"):
        decide_listing(ad.id, NUMBER, "VAG", "reject", "test")
    call_command("decide", "--listing", str(ad.id), "--number", NUMBER, "--market", "used", "reject")
    assert ListingDecision.objects.get().part.market == "used"


def test_merging_keeps_markets_apart_and_other_numbers_once():
    lines = [f"1234567;{brand};{condition};7654321" for brand in ("Alpha", "Beta") for condition in ("новый", "б/у")]
    upload("\n".join(["Артикул;Бренд;Состояние;Замена", *lines]))
    Brand.objects.create(names="Alpha/Beta")
    assert rekey_parts() == 2
    assert sorted(OtherNumber.objects.values_list("part__market", flat=True)) == ["new", "used"]


def test_an_upgrade_moves_stored_parts_to_their_markets(monkeypatch):
    # A later migration removes this field.
    monkeypatch.setattr(PartList, "repeat_parts", None, raising=False)
    stored = [(NUMBER, "VAG", "Диск б/у"), (NUMBER, "Febi", "Диск"), (SUCCESSOR, "VAG", "Диск")]
    first, second = PartList.objects.create(name="a"), PartList.objects.create(name="b")
    for number, brand, name in stored:
        part = Part.objects.create(number=number, number_key=number, brand=brand, brand_key=brand.lower(), name=name)
        first.rows.create(part=part, number=number, name=name)
    second.rows.create(part=part, number=number, name="Диск б/у")
    import_module("avito_parser.articles.migrations.0015_markets_of_parts").place_parts(apps, None)
    assert rows("part__market", "condition") == [("used", "used"), ("analog", ""), ("new", ""), ("used", "used")]
