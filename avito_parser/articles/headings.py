"""What a column's heading says that it holds, and how surely."""

import re
from functools import lru_cache
from typing import NamedTuple

FOREIGN_MONEY = re.compile(
    r"[$€£¥₸₴]|(?<![^\W\d_])(?:usd|euro?|cny|rmb|jpy|aed|byn|kzt|uah|gbp|pln|долл\w*|евро|юан[ьея]\w*|тенге|грн"
    r"|у\. ?е|уе|бел\w*\.? ?руб\w*)(?![^\W\d_])",
    re.IGNORECASE,
)
ROUBLES = re.compile(r"₽|руб|\bru[br]\b", re.IGNORECASE)
_LONGEST = 90
_PRICE = r"(?:цен(?!тр)|price|стоим|прайс)"
_CODE = r"(?:номер|\bном\b|\bкод|\bарт|code|number|\bn[or]?\b|\bid\b)"
_RETAIL = r"(?:розн|retail|продаж|реализ|\b[рм]рц|\brrp|рекоменд)"
# What a list counts or holds besides the parts that are ready to sell.
_NOT_STOCK = (
    r"короб|\bкор\b|ящик|пачк|в компл|в набор|пал+ет|поддон|в блок|фасов|отверст|\bотв\b|болт|шпил|зуб|\bребе?р|шлиц"
    r"|контакт|цилиндр|на (?:авто|а м|маш|ось)|pack|\bbox|carton|\bset\b|hole|bolt|teeth|\bper\b"
)
_NOT_AT_HAND = r"в пути|резерв|ожида|продан|\bмин\b|миним|неснижаем|начальн|\bбрак|\bдней|transit|reserved|\bmin\b"
_COUNT = r"\bкол ?во|колич|\bкол\b|\bк во|\bqty|quantity"
_MEASURE = (
    r"ширин|высот|длин|толщин|глубин|диаметр|радиус|размер|профил|вылет|сверловк|индекс|нагрузк|емкост|мощност|\bток\b"
    r"|напряжен|пробег|\bмм\b|width|height|length|diameter|\bsize|\bpcd|\bdia\b|\bmm\b"
)
_TARIFF = r"предоплат|отсрочк|тариф|безнал|наличн|партнер|\bvip\b|\bвип\b|prepa[iy]|tariff"
# The "№ 1" at the end of "Бренд № 1".
_ORDINAL = re.compile(r"(?<=\w)\W*[№#] ?\d\d?$")


def _both(one: str, other: str) -> str:
    """A pattern for a heading that has both, in any order."""
    return rf"^(?=.*(?:{one}))(?=.*(?:{other}))"


class Meaning(NamedTuple):
    """What a heading says that its column holds. The more particular the heading, the greater its weight."""

    # One of the roles; "currency"; "tariff" for terms of sale, which may head a price;
    # "other" for what we know and do not need; "" if the values must tell.
    role: str
    weight: float = 0


# A role, a weight, and a pattern for the heading's words.
# The first that matches decides, so the particular stands before the general.
_MEANINGS = [
    (re.compile(pattern), Meaning(role, weight))
    for role, weight, pattern in [
        ("name", 2.5, r"ценовая группа.*номенклатур"),
        ("other", 0, r"\bп п\b|\bпп\b|строки|\brow\b|\bline\b|штрих|\bean|bar ?code|gtin|вэд|\bгтд|\bинн\b|телеф"),
        (
            "other",
            0,
            r"ценов|(?:тип|вид) цен|наценк|^сумм|^итог|^total|общая стоим|стоимость (?:остат|достав)|стран[аы]",
        ),
        (
            "other",
            0,
            r"country|^дата|^ндс|^ставка|^скидка|стар\w+ цен|old price|\bед(?: изм\w*)?$(?<!за ед)(?<!цена ед)",
        ),
        ("currency", 1, r"^валюта|^currency"),
        ("other", 0, _both(rf"{_COUNT}|остат(?:ок|ки)|налич(?!н)|склад|stock", _NOT_AT_HAND) + rf"(?!.*{_PRICE})"),
        ("other", 0, r"остат\w+ (?:в )?(?:руб|сумм)"),
        ("stock", 3, r"остат(?:ок|ки)|налич(?!н)"),
        ("cost", 4, r"себест|закуп|\bcost\b|purchase|\bbuy"),
        ("cost", 4, _both(_PRICE, r"приход|вход|поставщ|поступл|покуп|ваша|клиент|со скидк|your|\bnet")),
        ("cost", 3, r"(?:\b|цена|кр|мелко?|крупно?)опт(?:ов|\b)|дилер|wholesale|dealer"),
        ("own_price", 3, rf"{_RETAIL}|" + _both(_PRICE, r"\bown|sale|sell|наша|моя|своя|авито|сайт|магазин|\bmy\b")),
        ("cost", 1, _both(_PRICE, r"базов|\bbase|без ндс|\blist")),
        ("cost", 2, rf"{_PRICE}|^(?:руб|rub|rur|usd|eur)\w*$"),
        ("number", 0.4, r"кросс|аналог|замен|cross|analog"),
        ("other", 0, r"кратн|\bмин\b|миним|\bmin\b|парти[яи]|упак|\bуп\b|заказ(?!н)|срок|\bвес\b|объем|масса|weight"),
        ("other", 0, r"фото|ссылк|\burl|image|ячейк|\bгод|\bvin\b|кузов|двигател|модел|model|марка (?:авто|а м|тс)"),
        ("other", 0, _both(_CODE, r"групп|категор|\bкод бренд|brand id")),
        ("number", 0.8, _both(_CODE, r"внутр|склад|\bнаш|\b1 ?[сc]\b|учет|stock|internal|по базе")),
        ("number", 1.5, _both(_CODE, r"поставщ|supplier|\bдоп")),
        ("number", 4, _both(rf"{_CODE}|\bpart\b|катал", r"произв|изгот|завод|manufact|\bmfr|maker") + r"|\bmpn\b"),
        ("number", 3.4, r"part ?(?:n[ou]|code)|парт ?н|\bp ?n\b|(?:номер|код) ?(?:детал|запч|з ч)|vendor ?code"),
        ("number", 2, r"\boem?\b|\bоем?\b|ориг|original"),
        ("number", 3.2, r"артик|\bарт\b|arti[ck]|\bart\b"),
        ("number", 3, r"катал|\bкат\b|катном|catalog|\bcat\b|чертеж|обозначение"),
        ("number", 1.8, r"номер|\bnumbers?\b|\bsku\b"),
        ("number", 1.2, r"\bкод|\bcode\b|^parts?$"),
        ("number", 0.8, r"\bid\b|идентиф"),
        ("brand", 3, r"бр[еэ]нд|brand|произв|\bпр ль|изгот|manufact|фирма|vendor|producer|maker|\bтм\b|торг\w* марк"),
        ("brand", 2, r"\bмарка|\bmake\b"),
        ("other", 0, _both(rf"{_COUNT}|\bшт\b", _NOT_STOCK)),
        ("stock", 1.5, r"^склад$"),
        ("stock", 2, rf"{_COUNT}|\bост\b|stock|склад|warehouse|доступн|свободн|^шт$"),
        ("tariff", 1, _TARIFF),
        ("", 0, r"групп|категор|раздел|group|categor"),
        ("name", 3, r"наим|назван|\bname\b|title"),
        ("name", 2.5, r"номенкл|товар|детал|запчаст|\bтмц|product|\bitem"),
        ("name", 2, r"описан|descr"),
        ("name", 1, r"примен"),
        ("other", 0, _MEASURE),
        ("other", 0, r"примеч|коммент|comment|\bnote|поставщик|supplier|\bавто\b|автомоб|состояни|город|адрес"),
    ]
]
# How Russian is spelled in Latin letters. Longer spellings stand first.
_SPELLINGS = (
    "shch=щ sch=щ zh=ж kh=х ts=ц tz=ц ch=ч sh=ш yu=ю ya=я ja=я a=а b=б c=ц d=д e=е f=ф g=г h=х i=и j=й k=к l=л "
    "m=м n=н o=о p=п r=р s=с t=т u=у v=в w=в y=ы z=з"
)
_SOUNDS = dict(pair.split("=") for pair in _SPELLINGS.split())
# The letters that look alike in the two alphabets.
_TO_CYRILLIC = str.maketrans("abekmhopctyx", "авекмнорстух")
_TO_LATIN = str.maketrans("авекмнорстух", "abekmhopctyx")
# Where words run together: "ЦенаОпт", "Склад2".
_MISSING_SPACE = re.compile(r"(?<=[a-zа-яё])(?=[A-ZА-ЯЁ])|(?<=[^\W\d])(?=\d)")


@lru_cache(4096)
def meaning_of(heading: str) -> Meaning:
    if len(heading) > _LONGEST:
        return Meaning("")
    if heading.strip(" .") in ("№", "#", "N"):
        # A row counter as a rule, but the values may show otherwise.
        return Meaning("number", 0.5)
    # "Бренд № 1" is a brand, though "№" alone would make it a number.
    words = words_of(_ORDINAL.sub("", heading))
    for reading in _readings(words):
        for pattern, meaning in _MEANINGS:
            if pattern.search(reading):
                return meaning
    return Meaning("")


def words_of(heading: str) -> str:
    """The heading's words in lower case, with one space between them and no punctuation."""
    spaced = _MISSING_SPACE.sub(" ", heading.replace("№", " номер "))
    lower = spaced.casefold().replace("ё", "е")
    return " ".join(re.findall(r"[^\W_]+", lower))


def _readings(words: str) -> list[str]:
    """The ways to read a heading: as typed, then with Latin letters as Russian sounds."""
    mended = " ".join(map(_in_one_alphabet, words.split()))
    sounded = re.sub("|".join(_SOUNDS), lambda letters: _SOUNDS[letters[0]], mended)
    is_transliterated = re.search(r"\b(?:opt|rozn|zakup|kod|nomer|proizv)", mended)
    if is_transliterated:
        # Both at once, since the other half may be English, as in "price opt".
        return [f"{sounded} {mended}"]
    return [mended, sounded]


def _in_one_alphabet(word: str) -> str:
    """A word that mixes look-alike letters, in the alphabet that most of its letters are from."""
    cyrillic = len(re.findall("[а-я]", word))
    latin = len(re.findall("[a-z]", word))
    if not cyrillic or not latin:
        return word
    if cyrillic > latin:
        return word.translate(_TO_CYRILLIC)
    return word.translate(_TO_LATIN)
