"""Finding further part numbers in a listing."""

import json

import pytest

from avito_parser.common.part_numbers import number_key
from avito_parser.validation.rules.mentions import MOST_IN_A_LISTING, numbers_named
from avito_parser.validation.rules.numbers import number_of
from avito_parser.validation.rules.values import Offer


def named(description="", searched="45510-42230", **fields):
    return list(numbers_named([Offer(1, description=description, **fields)], number_of(searched)).values())


@pytest.mark.parametrize(
    "written",
    [
        *("04465-33471", "90915-10003", "455100R030", "58101-2SA00", "D1060-JD00A", "45022-S5A-J00", "45022TR0A01"),
        *("A1674210901", "A 099 500 71 00", "A9064200020", "A 906 420 00 20", "5Q0 615 301 F", "06H121026DD"),
        *("34 11 6 860 907", "51757363731", "68191349AC", "7G91-1125-BA", "6g912c375fa", "410607115R", "8200768913"),
        *("MN102843", "4605A730", "GJ6A-33-28Z", "LR007055"),
    ],
)
def test_a_car_makers_number_needs_no_label(written):
    assert named(f"Подходит вместо {written}, в наличии.") == [written.upper().replace(" ", "")]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Вместо А2215002603 и МR977461", ["A2215002603", "MR977461"]),
        ("A1674210901, 1674210901, а 167 421 09 01", ["A1674210901"]),
        ("Вместо 4551042040 тоже", ["4551042040"]),
        ("OEM: 167 421 09 01", ["1674210901"]),
        ("Кросс-номера: Df2059bs; 1379965. Двигатель OM6029 тоже", ["DF2059BS", "1379965"]),
        ("Бренд: Febest, артикул: 1682463MF, ступица", ["1682463MF"]),
        ("Brembo артикул P85075", ["P85075"]),
        ("5Q0 615 301 в наличии, пробег 4WD 150 000", ["5Q0615301"]),
        ("45510-42230, 4551042230", []),
    ],
)
def test_spellings_labels_and_kindred_numbers(text, found):
    assert named(text) == found


@pytest.mark.parametrize("label", ["", "Звоните ", "Номер запчасти: ", "OEM: 45510-42230, "])
@pytest.mark.parametrize(
    "phone",
    [
        *("9161234567", "89161234567", "+79161234567", "+7 916 123 45 67", "8-916-123-45-67", "8 (495) 123-45-67"),
        *("4951234567", "8121234567", "3432123456", "8001234567", "916 123 45 67", "916-123-45-67", "91612-34567"),
        *("123-45-67", "а 916 123 45 67", "8 90312-34567", "+375291234567", "т89161234567", "8.916.123.45.67"),
        *("916 1234567", "8(916) 1234567", "8495 123-4567"),
    ],
)
def test_a_phone_number_is_never_kept(label, phone):
    assert named(label + phone, title=label + phone, number=phone) == []


@pytest.mark.parametrize(
    "text",
    [
        *("VIN WDB2110561A123456", "OEM: JTEBU29J605012345", "Номер детали: NZE121-3012345", "Замена 2006-2013"),
        *("15000-20000", "Цена 12350-14750", "Аналог 1250000 руб", "Аналог 353x175x190", "Замена 12.05.2024"),
        *("Двигатель OM602DE29LA, B5254T5, M276.820, 2GRFSE", "Кузов W463.341, GRS191", "Артикул: A104-100014"),
        *("Другие объявления: 4065574233, 4371506054, 7379994484", "Смотрите 7379994484", "ИНН 7701234567"),
        *("Штрихкод: 2000000409924", "Внутренний номер запчасти: vb5109", "Кросс-номера: 01V300041...", "2006-2013"),
    ],
)
def test_other_codes_are_no_part_numbers(text):
    assert named(text) == []


def test_a_title_may_give_ten_bare_digits_but_not_in_pieces():
    assert named(title="Радиатор 1674210901 2005-2012-18") == ["1674210901"]


def test_a_huge_cross_list_adds_few_and_car_makers_numbers_first():
    found = named("Кроссы: " + ", ".join(f"HNQ{5000 + each}GQ" for each in range(300)) + ", 45510-0E020")
    assert len(found) == MOST_IN_A_LISTING
    assert found[0] == "45510-0E020"


def test_the_real_searches_name_numbers_that_the_real_list_lacks(samples):
    listed = set(map(number_key, (samples / "part_numbers.txt").read_text().splitlines()))
    found = set()
    for listing in map(json.loads, (samples / "searches.jsonl").read_text().splitlines()):
        found.update(named(listing["snippet"] or "", listing["article"], title=listing["title"]))
    assert len({key for key in map(number_key, found) if len(key) == 10} - listed) >= 72
