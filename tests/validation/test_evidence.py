import random

import pytest

from avito_parser.reports.reasons import explain
from avito_parser.validation.rules.rulebook import Rulebook, built_in
from avito_parser.validation.rules.target import Wanted
from avito_parser.validation.rules.values import Offer

RULES = Rulebook(built_in("words"), built_in("brands"))
NUMBER = "48510-33A10"
TITLE = f"Амортизатор {NUMBER}"
ORIGINAL = "Новая оригинальная деталь, в наличии."
BOILERPLATE = (
    "Наш магазин работает с 2009 года. Мы продаём оригинальные запчасти и аналоги для иномарок.\n"
    "В ассортименте Bosch, Febi, Sachs и Masuma. На складе компании контрактные двигатели и коробки.\n"
    "Товар со следами установки возврату не подлежит. При износе опоры меняйте её вместе со стойкой.\n"
    "Есть аналог подешевле, спрашивайте.\nКросс-номера:\nKYB 339110\nSAT ST-48510-33A10\n48510-33A20\n48510-80510"
)


def assess(title=TITLE, description="", number=NUMBER, given_brand="", others=(), **fields):
    offer = Offer(0, title, description, **fields)
    return RULES.assess(offer, RULES.learn(Wanted(number, given_brand, ""), [offer, *others]))


def key(judged):
    return next(judged.details[name] for name in ("rule", "doubt", "evidence") if name in judged.details)


@pytest.mark.parametrize(
    "number",
    [
        "1K0615301",
        "02E300063",
        "A0004201234",
        "0986452041",
        "W712/75",
        "31306",
        "09.D982.11",
        "OC90",
        "GDB1550",
        "2012",
    ],
)
def test_an_own_number_and_a_claim_confirm_whatever_the_format(number):
    judged = assess(f"Фильтр масляный {number}", ORIGINAL, number)
    assert (judged.passed, judged.confirmed, judged.reason) == (True, True, "")
    assert judged.details == {"evidence": "called_original", "field": "description", "words": "оригинальная"}


@pytest.mark.parametrize(
    ("title", "description", "evidence"),
    [
        (f"{TITLE} оригинал", "", "called_original"),
        (f"{TITLE} (ориг.)", "", "called_original"),
        (TITLE, "100% оригинал, не аналог!", "called_original"),
        (TITLE, "Оригинал, в заводской упаковке.", "called_original"),
        (TITLE, "Новый, оригинал. Покупал для себя, не пригодился.", "called_original"),
        (f"{TITLE} Toyota Camry 2011-2017", "Оригинал.", "called_original"),
        (f"{TITLE} Toyota Camry с 2011", "Оригинал.", "called_original"),
        ("Амортизатор Camry", f"Новый оригинал, артикул {NUMBER}.", "called_original"),
        ("Амортизатор Camry", f"Оригинал.\nНомер запчасти\n{NUMBER}", "called_original"),
        ("Амортизатор Camry", f"Оригинальный амортизатор {NUMBER}, новый.", "called_original"),
        ("Амортизатор", f"Бренд: Toyota, артикул: {NUMBER}, амортизатор.", "own_brand"),
        ("Амортизатор", f"Номер и производитель: {NUMBER} Lexus. Новый.", "own_brand"),
        ("Амортизатор Camry", f"Продаём новый оригинальный амортизатор.\nOEM: {NUMBER}", "called_original"),
        (f"{TITLE} 48510-06530 48510-06531", "Оригинал, также есть опоры.", "called_original"),
        (TITLE, "Производитель\nToyota", "own_brand"),
        (f"{TITLE} Toyota/Lexus", "", "own_brand"),
        (f"{NUMBER} Toyota амортизатор", "", "own_brand"),
        (f"Амортизатор Toyota {NUMBER}", "Новый.", "own_brand"),
        (TITLE, f"{ORIGINAL}\n{BOILERPLATE}", "called_original"),
    ],
)
def test_evidence_about_the_item_confirms(title, description, evidence):
    judged = assess(title, description)
    assert (judged.confirmed, key(judged)) == (True, evidence)
    assert explain("", {"evidence": evidence}) != evidence


@pytest.mark.parametrize(
    ("title", "description", "doubt"),
    [
        (TITLE, "", "no_claim"),
        (TITLE, "Ещё походит, отдам недорого.", "no_claim"),
        (f"Амортизатор для Toyota {NUMBER}", "Новый.", "no_claim"),
        (f"Амортизатор Toyota Camry {NUMBER}", "Новый.", "no_claim"),
        (TITLE, f"Оригинальный номер: {NUMBER}.", "no_claim"),
        (TITLE, "Все запчасти новые и оригинальные.", "no_claim"),
        (TITLE, "Продаём только оригинал.", "no_claim"),
        (TITLE, "Оригинальные запчасти от дилера.", "no_claim"),
        (TITLE, "Оригинал или замена, на выбор.", "no_claim"),
        (TITLE, "Есть оригинал, он дороже.", "no_claim"),
        (TITLE, "Встаёт вместо оригинальной стойки.", "no_claim"),
        (TITLE, f"Новый.\n{BOILERPLATE}", "no_claim"),
        ("Амортизатор", ORIGINAL, "no_number"),
        ("Амортизатор", f"{ORIGINAL} Кросс-номера: {NUMBER}.", "no_number"),
        ("Амортизатор", f"{ORIGINAL}\nЗамены:\n48510-06530\n{NUMBER}", "no_number"),
        ("Амортизатор", f"{ORIGINAL} 48510-06530, 48510-06531, {NUMBER}.", "no_number"),
        ("Амортизатор", f"Производитель: Toyota. Оригинальный номер: {NUMBER}.", "no_claim"),
        (f"Амортизатор вместо {NUMBER}", ORIGINAL, "no_number"),
        ("Амортизатор", f"Ориг. номер: {NUMBER}.", "no_claim"),
        (f"{TITLE}-SX", ORIGINAL, "no_number"),
        ("Амортизатор 48510-06530", ORIGINAL, "no_number"),
        (f"{TITLE} Camry 2014", "Оригинал.", "maybe_used"),
        (TITLE, "Оригинал, исправен.", "maybe_used"),
        (TITLE, "Оригинал. У нас бывают новые запчасти. Есть царапина.", "maybe_used"),
        (f"{TITLE} KYB", ORIGINAL, "maybe_copy"),
        (TITLE, "Новый оригинал, Китай.", "maybe_copy"),
        (f"{TITLE} на все модели", ORIGINAL, "unsure_price"),
    ],
)
def test_a_listing_without_evidence_or_with_a_weak_sign_is_unconfirmed(title, description, doubt):
    judged = assess(title, description)
    assert (judged.passed, judged.confirmed, judged.reason, key(judged)) == (True, False, "", doubt)
    assert explain("", {"doubt": doubt}) != doubt


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"brand": "Toyota"}, "own_brand"),
        ({"brand": "Оригинал"}, "called_original"),
        ({"brand": "OEM"}, "no_claim"),
        ({"brand": ""}, "no_claim"),
        ({"brand": "Febest"}, "brand"),
        ({"brand": "Zorvex", "title": "Амортизатор оригинал"}, "maybe_copy"),
        ({"brand": "Toyota", "condition": "Б/у"}, "condition"),
        ({"brand": "Toyota", "price_is_from": True}, "unsure_price"),
        ({"brand": "Toyota", "description": "Контрактные запчасти из Европы."}, "maybe_used"),
        ({"brand": "Toyota", "description": f"Новый.\n{BOILERPLATE}"}, "own_brand"),
    ],
)
def test_a_cards_fields(fields, expected):
    card = Offer(0, **{"title": "Амортизатор", "number": NUMBER, "condition": "Новое", **fields})
    assert key(RULES.assess(card, RULES.learn(Wanted(NUMBER, "", ""), []))) == expected


@pytest.mark.parametrize(("price", "confirmed"), [(9500, True), (5000, False), (None, False)])
def test_a_make_that_is_merely_named_counts_at_the_originals_price(price, confirmed):
    plain = Offer(1, TITLE, ORIGINAL, price=10_000)
    assert assess(f"Амортизатор Toyota Camry {NUMBER}", price=price, others=[plain]).confirmed is confirmed


@pytest.mark.parametrize(
    ("number", "brand", "title", "confirmed"),
    [
        ("09.D982.11", "", "Диск тормозной Brembo 09D98211 для BMW", True),
        ("0986452041", "", "Фильтр Bosch 0 986 452 041", True),
        ("31306", "", "Опора Febi 31306", True),
        ("31306", "Febi", "Опора Stellox 31306", False),
        ("ZX4471", "Zorvex", "Опора Zorvex ZX4471", True),
        ("34116860907", "", "Диск тормозной Brembo 34116860907", False),
        ("31423305", "", "Диск Brembo для Volvo 31423305", False),
        ("2118200361", "", "Фара A 211 820 03 61 Mercedes-Benz", True),
        ("4710700887", "", "Форсунка Bosch A4710700887 оригинал", False),
        (NUMBER, "Toyota", f"{TITLE} Hyundai", False),
    ],
)
def test_the_original_is_the_product_of_whoever_owns_the_number(number, brand, title, confirmed):
    assert assess(title, number=number, given_brand=brand).confirmed is confirmed


def test_what_is_learnt_ignores_the_listings_order():
    titles = [TITLE, f"Стойка {NUMBER} Toyota", f"Опора {NUMBER} Kia", f"Стойка передняя {NUMBER}", "Диван"]
    offers = [Offer(index, title, ORIGINAL, price=1000 + index) for index, title in enumerate(titles)]
    target = RULES.learn(Wanted(NUMBER, "", ""), offers)
    for seed in range(10):
        assert RULES.learn(Wanted(NUMBER, "", ""), random.Random(seed).sample(offers, len(offers))) == target


@pytest.mark.parametrize("text", ["", " ", "...", "ß ﬁ İ", "Бренд:", "Производитель", "с", "+", "1", "*"])
@pytest.mark.parametrize("number", ["", "1", NUMBER])
def test_odd_text_is_judged_without_failing(text, number):
    offer = Offer(0, f"{text} {number}", text, text, 1, number=text, brand=text, condition=text, price_unit=text)
    assert RULES.assess(offer, RULES.learn(Wanted(number, text, text), [offer])).passed is not None
