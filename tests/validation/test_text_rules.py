import pytest

from avito_parser.common.text import tidy_lines
from avito_parser.validation.listings_file import judge_listings, read_listings
from avito_parser.validation.rules.numbers import Number
from avito_parser.validation.rules.rulebook import Rulebook, built_in
from benchmarks.verdicts import is_held_out, score

RULES = Rulebook(built_in("words"), built_in("brands"))


def judge(title="Фара", snippet="", seller="", article="81130-33A10", brand="", others=()):
    line = {"article": article, "brand": brand, "title": title, "snippet": snippet, "seller": seller}
    return judge_listings(RULES, [line, *({**line, "title": other, "snippet": ""} for other in others)])[0]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Фара б/у",
            "Фара Б.У.",
            "Фара б\\у",
            "фара бу",
            "Фара б-у",
            "Фара (Б / У)",
            "фара б у",
            "Фара б/y",
            "Фара 6/у",
        ),
        *("Фара б. у. левая", "Бэушная фара", "Б/ушная фара", "Фара, бывшая в употреблении", "Оригинал б/у"),
        *("Кoнтpaктнaя фара", "KOHTPAKTHАЯ фара", "Продаю с разборки", "Фара восстановлена", "Снята с моей машины"),
        *("Фара как новая", "Не битая, б/у", "Без царапин, б/у", "Фара не оригинал", "Неоригинальная фара"),
        *("Качественный аналог", "Точная копия", "Новый аналог оригинальной фары", "Оригинал, восстановленный"),
        *("В отличном состоянии", "Без пробега по РФ", "Б/у, не ремонтировалась", "Б/у нет трещин", "Фapa б\u200b/у"),
    ],
)
@pytest.mark.parametrize("field", ["title", "snippet"])
def test_used_and_copied_parts_are_caught_however_it_is_written(text, field):
    assert judge(**{field: tidy_lines(text)}).passed is False


@pytest.mark.parametrize(
    "text",
    [
        *("Новая, не б/у", "Не б/у и не восстановленная", "Не аналог, не копия", "Не является копией или аналогом"),
        *("Не аналог, копия или реплика", "Не путать с б/у", "Б/у не продаём", "Никаких подделок", "Подделок нет"),
        *(
            "Остерегайтесь подделок",
            "Оригинал по цене аналога",
            "Не с разборки",
            "Не снят с машины",
            "Не китайская копия",
        ),
        *("Будет завтра, бумага и буксир в подарок", "Блок ЭБУ", "Аналогично заводской", "Разборный корпус"),
        *("В наличии новые и б/у запчасти", "Оригиналы и аналоги для иномарок", "Также есть контрактные детали"),
        *("Продаём как новые, так и б/у", "Подберём аналог по запросу", "Большой выбор б/у запчастей"),
        *("Аналоги: 8113033A11", "Модель снята с производства", "Новая, в идеальном состоянии", "Состояние: новое"),
        *("Гарантия без ограничения пробега", "Есть б/у, есть новые", "Восстановим доверие", "Fabia 6Y"),
        *("Товар со следами установки возврату не подлежит", "Защищает от царапин", "Есть аналог подешевле"),
        *("Гарантия 20000 км пробега автомобиля", "Новая. Наш магазин продаёт контрактные двигатели"),
        *("Для двигателей BGA, AMD", "Коробка с защитой от подделки", "Номер запчасти: 5512345"),
        *("Новая. Работаем с Bosch, Febi, Sachs и Masuma", "Кросс-номера: Depo 212-11T1", "Оригинал, не Depo"),
    ],
)
def test_denials_longer_words_and_a_shops_range_are_no_reason(text):
    assert judge(snippet=text).reason == ""


def test_a_rejection_names_the_rule_the_field_and_the_words():
    judged = judge(seller="Авторазборка 77")
    assert judged.details == {"rule": "used", "field": "seller", "words": "Авторазборка"}
    assert judged.reason == "stop word (used) in the seller: “Авторазборка”"


@pytest.mark.parametrize(
    ("listing", "rule"),
    [
        ({"title": "Фара Depo на Camry"}, "brand"),
        ({"title": "Фара Bosch для Toyota", "brand": "Toyota"}, "brand"),
        ({"title": "Фара 81130-33A10 SАТ"}, "brand"),
        ({"snippet": "Отправка сегодня. Гарантия. Доставка. Производитель: Febest."}, "brand"),
        ({"snippet": "Новая фара, бренд Zorvex, в коробке."}, "brand"),
        ({"title": "Фара ST-81130-33A10"}, "number"),
        ({"title": "Фара 81170-06D20"}, "number"),
        ({"title": "Фара 81130-06D20"}, None),
        ({"title": "Фара 81145-06D20 оригинал"}, None),
        ({"snippet": "Номер запчасти: 81145-06D20."}, None),
        ({"snippet": "Бренд: Toyotalexus. В наличии."}, None),
        ({"snippet": "Производитель: Koito."}, None),
        ({"snippet": "Фара Camry (новый).", "seller": "Авторазборка 77"}, None),
        ({"snippet": "Новая фара.", "seller": "Авторазборка 77"}, "used"),
        ({"title": "Фара Koito 2124471, оригинал"}, "brand"),
        ({"snippet": "Бренд: Toyota, артикул: ZX4471, фара. 81130-33A10"}, "number"),
        ({"snippet": "Марка: Toyota. Год: 2012. Кузов: XV50."}, "donor"),
        ({"title": "Фара с Toyota Camry"}, "donor"),
        ({"snippet": "Артикул: TG-81130-33A10. Фара."}, "number"),
        ({"snippet": "Номер и производитель: 8113033A10 Zorvex. В наличии."}, "brand"),
        ({"snippet": "Номер и производитель: 8113033A10 Land Rover. В наличии."}, None),
        ({"snippet": "Если ищете копию, вам не к нам."}, None),
        ({"title": "Фара Koito, оригинал Toyota"}, None),
        ({"title": "Фара 81130 33a10 Camry XV50 2011-2014 2AR-FE"}, None),
        ({"title": "Фара 81130-33A00", "snippet": "Замены: 81130-33A00, 8113033A10"}, None),
        ({"snippet": "Номер запчасти: 81130-33990, 81130-33A10."}, None),
        ({"snippet": "Артикул: 5512345. Назовите его при звонке."}, None),
        ({"article": "2118200361", "title": "Фара Mercedes А 211 820 03 61"}, None),
        ({"article": "A2118200361", "title": "Фара 2118200361"}, None),
        ({"article": "1K0615301", "title": "Диск 1K0615301AA"}, None),
        ({"article": "0986452041", "title": "Фильтр Bosch"}, None),
        ({"article": "0986452041", "title": "Фильтр Mann W71275"}, "brand"),
        ({"article": "W71275", "title": "Фильтр Mann", "brand": "MANN-FILTER"}, None),
        ({"article": "31306", "title": "Опора Febi", "others": ["Опора Febi 31306", "31306 febi"]}, None),
        ({"article": "31306", "title": "Опора Stellox", "others": ["Опора Febi 31306", "31306 febi"]}, "brand"),
        ({"article": "31306", "title": "Опора Stellox"}, None),
    ],
)
def test_brands_and_numbers(listing, rule):
    assert judge(**listing).details.get("rule") == rule


@pytest.mark.parametrize(
    ("text", "shown"), [("n 45510 02050,", True), ("145510-02050", False), ("ST4551002050", False)]
)
def test_a_number_is_shown_only_as_itself(text, shown):
    assert Number("45510-02050").is_shown(text) is shown


def test_the_rules_keep_their_figures_on_the_held_out_real_listings(samples):
    lines = [line for line in read_listings((samples / "listings.jsonl").read_bytes()) if is_held_out(line)]
    result = score(lines, judge_listings(RULES, lines))
    assert result.caught / result.bad >= 0.8
    assert result.wronged / result.clean <= 0.03
