import pytest

from avito_parser.validation.listings_file import judge_listings
from avito_parser.validation.rules.rulebook import Rulebook, built_in
from avito_parser.validation.rules.target import Wanted
from avito_parser.validation.rules.values import Offer

RULES = Rulebook(built_in("words"), built_in("brands"))
NUMBER = "1K0615301"
ORIGINAL = "Новая оригинальная деталь, в наличии."


def learn(name="", titles=()):
    offers = [Offer(index, f"{title} {NUMBER}", ORIGINAL) for index, title in enumerate(titles)]
    return RULES.learn(Wanted(NUMBER, "", name), offers)


def outcome(target, title, description=ORIGINAL, **fields):
    details = RULES.assess(Offer(99, title, description, **fields), target).details
    return details.get("rule") or details.get("doubt") or "confirmed"


@pytest.mark.parametrize(
    ("name", "titles", "kind", "is_set"),
    [
        ("Тормозной диск передний", [], "диск тормозной", False),
        ("", ["Диск тормозной", "Тормозной диск VAG", "Диск"], "диск тормозной", False),
        ("Запчасть", ["Подшипник ступицы"], "подшипник ступицы", False),
        ("Позиция 17", [], "", False),
        ("BRAKE DISC", [], "диск", False),
        ("Диск торм. пер.", ["Диск тормозной"], "диск тормозной", False),
        ("Прокл. ГБЦ", [], "прокладка", False),
        ("PAD KIT, DISC BRAKE", [], "колодка", True),
        ("Колодки тормозные", [], "колодки тормозные", True),
        ("Кольца поршневые", [], "кольца поршневые", True),
        ("", ["Комплект цепи ГРМ", "Комплект цепи ГРМ"], "цепь", True),
        ("", ["Кольца поршневые"], "кольца поршневые", True),
        ("", [], "", False),
    ],
)
def test_the_kind_of_thing_is_learnt(name, titles, kind, is_set):
    target = learn(name, titles)
    assert (target.kind, target.is_set) == (kind, is_set)


@pytest.mark.parametrize("target", [learn("Диск тормозной"), learn(titles=["Диск тормозной"] * 2), learn("Brake disc")])
@pytest.mark.parametrize(
    "title",
    [
        *("Диван угловой", "Продам диван", "Угловой диван с подушками", "Куртка зимняя", "Колодки тормозные"),
        *("Тормозные колодки VW Golf", "Колодки дисковые", "Колодки для дисков 312 мм", "Комплект колодок"),
    ],
)
def test_another_thing_is_rejected(target, title):
    assert outcome(target, title, f"Новое, в наличии. {NUMBER}") == "other_thing"


@pytest.mark.parametrize(
    ("name", "title"),
    [
        *(("Насос водяной", "Помпа"), ("Амортизатор", "Стойка передняя"), ("Рулевой механизм", "Рейка рулевая")),
        *(("Цепь ГРМ", "Цепочка"), ("Ступица", "Подшипник ступицы"), ("Oil filter", "Масляный фильтр")),
        *(("ШРУС", "Граната"), ("Датчик кислорода", "Лямбда-зонд"), ("Диск тормозной", "Тойота Камри диск")),
    ],
)
def test_another_name_for_the_part_is_the_part(name, title):
    assert outcome(learn(name), f"{title} {NUMBER}") == "confirmed"
    assert outcome(learn(name), title) == "no_number"


@pytest.mark.parametrize(
    ("name", "title"),
    [("Камера", "Линза камеры"), ("Термостат", "Термостатик"), ("Ступица", "Железка Toyota"), ("Фара", "Камри 40")],
)
def test_an_unsure_name_is_not_rejected(name, title):
    assert outcome(learn(name), title) in ("maybe_other_thing", "no_number")


def test_words_with_a_synonym_in_common_are_only_doubted():
    assert outcome(learn("Крыло"), "Расширитель") == "maybe_other_thing"


def test_one_listings_word_rejects_no_other_part():
    target = learn(titles=["Диск тормозной"])
    assert [outcome(target, title) for title in ("Колодки", "Комплект дисков")] == ["maybe_other_thing", "maybe_kit"]


def test_a_listing_that_owns_the_number_under_another_name_is_only_doubted():
    target = learn(titles=["Фильтр масляный"] * 3 + ["Помпа"])
    assert outcome(target, f"Помпа {NUMBER} / 7E0 145 980") == "maybe_other_thing"


@pytest.mark.parametrize(
    ("name", "title", "fields", "expected"),
    [
        ("Цепь ГРМ", "Комплект цепи ГРМ", {}, "kit"),
        ("Цепь ГРМ", "Цепь ГРМ, к-т", {}, "kit"),
        ("Цепь ГРМ", "Цепь с натяжителем", {}, "maybe_kit"),
        ("Суппорт", "Ремкомплект суппорта", {}, "kit"),
        ("Диск тормозной", "Диски и колодки", {}, "kit"),
        ("Диск тормозной", "Диск тормозной", {"price_unit": "за комплект"}, "kit"),
        ("Диск тормозной", "Диски тормозные", {}, "maybe_kit"),
        ("Диск тормозной", "Диск тормозной", {"description": f"{ORIGINAL} Цена за пару."}, "maybe_kit"),
        ("Диск тормозной", "Диски тормозные", {"description": f"{ORIGINAL} Цена за штуку."}, "confirmed"),
        ("Свеча зажигания", "Свечи, комплект 4 шт", {"price_unit": "за 4 шт.", "pieces": 4}, "confirmed"),
        ("Бампер передний", "Бампер передний в сборе", {}, "kit"),
        ("Амортизатор", "Амортизатор в сборе", {}, "maybe_kit"),
        ("Ремень", "Ремень генератора и насоса", {}, "confirmed"),
        ("Бампер в сборе", "Бампер передний в сборе", {}, "confirmed"),
        ("Рейка рулевая", "Рейка в сборе с тягами", {}, "confirmed"),
        ("Колодка тормозная", "Комплект колодок", {"price_unit": "за комплект"}, "confirmed"),
        ("Кольца поршневые", "Комплект колец", {}, "confirmed"),
        ("Комплект ГРМ", "Комплект цепи ГРМ с натяжителем", {}, "confirmed"),
        ("Комплект ГРМ", "Комплект ГРМ: ремень и ролик", {}, "confirmed"),
        ("Комплект сцепления", "Корзина и диск сцепления", {}, "confirmed"),
        ("", "Комплект цепи ГРМ", {}, "maybe_kit"),
    ],
)
def test_a_kit_is_rejected_only_where_the_number_means_one_piece(name, title, fields, expected):
    assert outcome(learn(name), f"{title} {NUMBER}", **fields) == expected


@pytest.mark.parametrize(("price", "expected"), [(4800, "confirmed"), (9600, "maybe_kit")])
def test_a_plural_is_one_piece_at_the_price_of_one(price, expected):
    target = RULES.learn(Wanted(NUMBER, "", ""), [Offer(0, f"Диск {NUMBER}", ORIGINAL, price=5000)])
    assert outcome(target, f"Диски {NUMBER}", price=price) == expected


def test_kits_that_carry_a_pieces_number_do_not_make_it_a_set():
    assert learn(titles=["Цепь ГРМ"] * 2 + ["Комплект цепи ГРМ"] * 2).is_single
    assert not learn(titles=["Комплект цепи ГРМ"]).is_set


def test_every_objection_is_listed():
    found = RULES.assess(Offer(0, "Комплект колодок Febi б/у"), learn("Диск тормозной")).signals
    assert [each.name for each in found] == ["used", "brand", "other_thing", "kit", "maybe_copy"]


def test_a_line_of_a_listings_file_may_name_the_part():
    line = {"article": NUMBER, "brand": "", "name": "Диск тормозной", "title": "Диван", "snippet": "", "seller": ""}
    assert judge_listings(RULES, [line])[0].reason == "another kind of thing in the title: “Диван”"


def test_a_kit_is_only_doubted_where_the_catalogues_disagree_on_what_the_number_is():
    labelled = f"Бренд: VAG, артикул: {NUMBER}."
    target = RULES.learn(
        Wanted(NUMBER, "", ""), [Offer(1, "Подшипник", labelled), Offer(2, "Комплект подшипников", labelled)]
    )
    assert outcome(target, f"Комплект подшипников {NUMBER}") == "maybe_kit"
