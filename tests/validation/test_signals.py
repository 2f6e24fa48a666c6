import pytest

from avito_parser.common.markets import Market
from avito_parser.reports.reasons import explain, signal_in_words
from avito_parser.validation.rules import signals
from avito_parser.validation.rules.rulebook import Rulebook, built_in
from avito_parser.validation.rules.target import Wanted
from avito_parser.validation.rules.values import Offer, Signal
from benchmarks.answers import read_searches, report_rules

RULES = Rulebook(built_in("words"), built_in("brands"))
NUMBER = "81130-33A10"
TITLE = f"Фара {NUMBER}"
ORIGINAL = "Новая, оригинал."
PART = Wanted(NUMBER)
FEBI = Wanted("36009", "Febi")


def assess(title=TITLE, description="", wanted=PART, others=(), **fields):
    offer = Offer(0, title, description, **fields)
    rest = [Offer(1, *other) if isinstance(other, tuple) else Offer(1, other) for other in others]
    return RULES.assess(offer, RULES.learn(wanted, [offer, *rest]))


def outcome(*listing, **fields):
    details = assess(*listing, **fields).details
    return details.get("rule") or details.get("doubt") or "confirmed"


def test_every_signal_is_kept_with_its_words():
    judged = assess(f"{TITLE} Depo б/у", "Есть царапина.")
    assert judged.signals[:3] == (
        Signal("used", "title", "б/у"),
        Signal("hint", "description", "царапина"),
        Signal("brand", "title", "Depo"),
    )
    assert (judged.passed, judged.market) == (False, None)


@pytest.mark.parametrize("rule", signals.RULES, ids=lambda rule: rule.name)
def test_every_signal_can_be_put_in_words(rule):
    assert "_" not in signal_in_words(Signal(rule.name, "title", "слово"))


@pytest.mark.parametrize("wanted", Market)
@pytest.mark.parametrize(
    ("title", "description", "market"),
    [
        (TITLE, ORIGINAL, Market.NEW),
        (f"{TITLE} аналог", "", Market.ANALOG),
        ("Фара Depo 212-11T1R", f"Кросс-номера: {NUMBER}, 81130-33A20, 81130-33A30", Market.ANALOG),
        (f"Фара ST-{NUMBER}", "", Market.ANALOG),
        (f"{TITLE} б/у", "Оригинал. Есть царапины и скол.", Market.USED),
        ("Фара Koito, контрактная", f"Артикул: {NUMBER}", Market.USED),
        (TITLE, "Восстановленная.", Market.USED),
    ],
)
def test_a_listing_is_confirmed_in_its_market_and_rejected_in_the_others(title, description, market, wanted):
    judged = assess(title, description, Wanted(NUMBER, market=wanted))
    assert (judged.market, judged.is_evident) == (market, True)
    assert (judged.passed, judged.confirmed) == (market is wanted, market is wanted)
    assert "_" not in explain(judged.reason, judged.details)


@pytest.mark.parametrize("wanted", Market)
@pytest.mark.parametrize("sign", ["оригинал", "аналог", "б/у"])
@pytest.mark.parametrize(
    ("title", "fields", "rule"),
    [
        (f"Фара правая {NUMBER}", {"is_reserved": True}, "reserved"),
        (f"Фара левая 81170-33A10 {NUMBER}", {}, "other_side"),
        (f"Комплект фар {NUMBER}", {}, "kit"),
        ("Фара 81170-06D20 81150-06D20", {}, None),
    ],
)
def test_what_is_not_this_part_on_sale_is_in_no_market(title, fields, rule, sign, wanted):
    judged = assess(title, sign, Wanted(NUMBER, name="Фара правая", market=wanted), **fields)
    assert (judged.passed, judged.market, judged.is_evident) == (False, None, False)
    assert (rule or "number") in [signal.name for signal in judged.signals]


@pytest.mark.parametrize(
    ("title", "description", "expected"),
    [
        (TITLE, "", "no_sign"),
        ("Фара б/у", "", "no_number"),
        (TITLE, "Новая, в коробке.", "other_market"),
        (f"{TITLE} б/у", "Нерабочая, на запчасти.", "maybe_broken"),
    ],
)
def test_the_used_market_takes_evidence_too(title, description, expected):
    assert outcome(title, description, Wanted(NUMBER, market=Market.USED)) == expected


@pytest.mark.parametrize(
    ("title", "description", "fields", "expected"),
    [
        ("Опора Febi 36009", "Качественный аналог.", {}, "confirmed"),
        ("Опора 36009 Febi, не оригинал", "", {}, "confirmed"),
        ("Опора Febi 36009", "", {"part_type": "Аналог"}, "confirmed"),
        ("Опора 36009 аналог", "", {"brand": "Febi"}, "confirmed"),
        ("Опора 36009 аналог", "", {}, "no_claim"),
        ("Опора Febi 36009", "Копия.", {}, "not_original"),
        ("Опора Stellox, аналог Febi 36009", "", {}, "brand"),
    ],
)
def test_a_parts_makers_own_part_may_be_called_an_analog(title, description, fields, expected):
    assert outcome(title, description, FEBI, **fields) == expected


def test_an_analogs_row_does_not_make_its_brand_the_numbers_owner():
    wanted = Wanted(NUMBER, "Depo", market=Market.ANALOG)
    assert outcome(f"{TITLE} Depo", "", wanted) == outcome(f"{TITLE} TYC", "", wanted) == "confirmed"
    assert outcome(TITLE, "Бренд: Toyota.", wanted) == "other_market"


@pytest.mark.parametrize(
    ("name", "title", "expected"),
    [
        ("Фара правая", "Фара лев.", "other_side"),
        ("Фара RH", "Фара левая", "other_side"),
        ("Суппорт передний", "Суппорт задний", "other_side"),
        ("Фара правая", "Фара правая, левый руль", "confirmed"),
        ("Фара правая", "Фара левая/правая", "confirmed"),
        ("Суппорт задний", "Суппорт, передний привод", "confirmed"),
        ("Фара", "Фара левая", "confirmed"),
    ],
)
def test_sides_are_told_apart(name, title, expected):
    assert outcome(f"{title} {NUMBER}", ORIGINAL, Wanted(NUMBER, name=name)) == expected


@pytest.mark.parametrize(("witnesses", "expected"), [(1, "maybe_other_thing"), (2, "other_side")])
def test_the_side_is_learnt_from_listings_that_give_one_number(witnesses, expected):
    others = [f"Фара правая {NUMBER}"] * witnesses
    assert outcome(f"Фара левая 81170-33A10 {NUMBER}", ORIGINAL, others=others) == expected
    assert outcome("Фара левая", f"{ORIGINAL} Есть правая {NUMBER}.", others=others) == expected


@pytest.mark.parametrize(
    ("number", "written", "is_it"),
    [
        *(("04861440AA", each, True) for each in ("4861440AA", "04861440AB", "4861440AC")),
        ("4861440AB", "04861440AA", True),
        ("04861440AA", "04861441AA", False),
        ("A1674210901", "А167421090107", True),
        ("A1674210901", "A167421090180", False),
        *((NUMBER, each, True) for each in ("8113033A10OEM", "81130-33A10-OE")),
        ("4773060280", "4773060280Toyota", True),
        ("1K0615301AA", "1K0615301AA_VAG", True),
        ("1K0615301", "1K0615301AA", False),
    ],
)
def test_a_makers_spellings_count_as_the_number(number, written, is_it):
    assert assess(f"Ролик {written}", ORIGINAL, Wanted(number)).confirmed is is_it


def test_a_same_number_counts_as_the_number_and_a_cross_number_for_analogs():
    wanted = Wanted(NUMBER, same_numbers=("81145-06D20",), cross_numbers=("ZX4471", "2121175"))
    assert outcome("Фара 81145-06D20", ORIGINAL, wanted) == "confirmed"
    for title in ("Фара ZX4471", "Фара Depo 212-1175"):
        judged = assess(title, ORIGINAL, wanted)
        assert (judged.passed, judged.market, judged.is_evident) == (False, Market.ANALOG, True)


@pytest.mark.parametrize(
    ("description", "fields", "expected"),
    [
        (ORIGINAL, {"part_type": "Аналог", "brand": "Toyota"}, "filed_as_analog"),
        ("", {"part_type": "Оригинал"}, "confirmed"),
        ("Аналог дешевле на треть.", {"part_type": "Оригинал", "brand": "Koito"}, "confirmed"),
        ("", {"part_type": "Оригинал", "brand": "Depo"}, "maybe_copy"),
        ("", {"part_type": "Оригинал", "condition": "Б/у"}, "condition"),
    ],
)
def test_the_parts_type_outweighs_its_maker_and_the_text(description, fields, expected):
    assert outcome(TITLE, description, **fields) == expected


@pytest.mark.parametrize(
    ("text", "availability", "is_to_order"),
    [
        ("", "Под заказ", True),
        ("Под заказ, 14 дней.", "", True),
        ("Нет в наличии, под заказ.", "", True),
        ("Под заказ, 14 дней.", "В наличии", False),
        ("В наличии и под заказ.", "", False),
    ],
)
def test_an_offer_to_order_is_marked(text, availability, is_to_order):
    judged = assess(TITLE, f"{ORIGINAL} {text}", availability=availability)
    assert (judged.confirmed, judged.is_to_order) == (True, is_to_order)


@pytest.mark.parametrize(
    "text",
    [
        *("Оригинал. Менеджер подберет аналог.", "Оригинал, подберём аналог", "Оригинал. Поможем найти аналог."),
        *("Оригинал, наш менеджер предложит аналог", "Оригинал. Аналог подберу по VIN."),
        *("original", "ORIG.", "Opигинaл", "100%оригинал", "НовыйОригинал", "Новое/Ориг", "оригинал*", "оригенал"),
        *("Toyota Genuine Parts", "Оригинал, забирать в нашем магазине"),
    ],
)
def test_a_claim_counts_however_it_is_written(text):
    assert outcome(TITLE, text) == outcome(f"{TITLE} {text}") == "confirmed"


@pytest.mark.parametrize(
    ("title", "confirmed"),
    [
        (f"Фара Toyota {NUMBER}", True),
        (f"Фара {NUMBER} Toyota правая", True),
        (f"Фара Toyota {NUMBER} Camry", False),
        (f"Фара для Toyota {NUMBER}", False),
    ],
)
def test_the_make_beside_the_number_needs_no_snippet(title, confirmed):
    assert assess(title).confirmed is confirmed


@pytest.mark.parametrize(
    ("number", "listing", "others"),
    [
        ("339110", ("Амортизатор Toyota Camry", "Амортизатор KYB 339110."), ["Стойка 339110 Toyota Camry"] * 3),
        ("339110", ("Амортизатор KYB 339110", ""), ["Стойка 339110 Toyota Camry"] * 3),
        ("ZX4471", ("Опора Toyota", "Бренд: Zorvex, артикул: ZX4471."), ["Опора ZX4471 Toyota Camry"] * 3),
        ("24012801541", ("Диск", "Бренд: ATE, артикул: 24012801541."), ["Диск ATE 24012801541"]),
    ],
)
def test_a_parts_makers_number_is_known_without_its_brand(number, listing, others):
    assert outcome(*listing, Wanted(number), others) == "confirmed"


def test_a_brands_inner_capital_does_not_split_it():
    assert outcome(f"{TITLE} JapanParts", ORIGINAL) == "brand"


def test_a_repair_kit_may_be_the_part_itself():
    others = ["Ремкомплект КПП 462005510", "Подшипник КПП 462005510", "Подшипник 462005510"]
    assert outcome("Ремонтный комплект КПП LuK 462005510", "", Wanted("462005510"), others) == "confirmed"
    kit = "Ремкомплект суппорта 04478-60080"
    assert outcome(kit, ORIGINAL, Wanted("04478-60080"), ["Ремкомплект суппорта"]) == "confirmed"
    assert outcome(kit, ORIGINAL, Wanted("04478-60080"), ["Суппорт"] * 2) == "maybe_kit"
    assert outcome(f"Ремкомплект фары {NUMBER}", ORIGINAL, others=[TITLE] * 2) == "kit"


def test_the_real_searches_are_scored_on_target_in_all_markets(samples):
    assert report_rules(read_searches(samples / "searches.jsonl"))
