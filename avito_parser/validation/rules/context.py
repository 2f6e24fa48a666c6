"""Whether words in a sentence are said of the part on sale: not denied, and not about the shop's whole range."""

import re
from itertools import pairwise

from avito_parser.validation.rules.text import SECOND_HAND, Sentence, cues, folded, once_a_sentence

_DENIALS = folded("не ни без нет никаких никакой никакого not no")
# Words that a denial reaches across: "не является копией", "не путать с б/у", "не б/у и не с разборки".
_BRIDGES = folded(
    "с со из от на по под в и или а это является являются путать путайте сравнивать продаем продаю торгуем работаем "
    "занимаемся используем бывает был была было были какой какая какое то там нибудь дешевый дешевая дешевые дешевыми "
    "дешевой китайский китайская китайские китайскими китайской китай ограничения ограничений учета имеет имеют "
    "аналог аналогов аналогом копия копий копией реплика подделка подделок контракт бу сколов царапин трещин дефектов"
)
_COMPARISONS = folded(
    "отличие отличии лучше дешевле дороже надежнее вместо остерегайтесь опасайтесь цене чем избегайте"
)
_REFUSALS = folded("продаем продаю торгуем предлагаем предлагать работаем занимаемся держим возим ставим бывает")
_NEW = folded("новый новая новое новые новых новую нового новой новым новыми new")
_NOT_QUITE = folded("как почти практически состояние состоянии не считай из на")
_ORIGINAL = folded(
    "оригинал оригиналы оригиналов оригинала оригинальные оригинальных оригинальная оригинальный original"
)
_ALTERNATIVES = folded("аналог аналоги неоригинал бу")
_JOINS = folded("и или либо так")
_OF_THE_RANGE = folded(
    "также тоже ассортимент ассортименте выбор любые другие других "
    "имеются выкуп выкупаем купим покупаем скупка принимаем примем запросу желании желанию если"
)
_SERVICE = re.compile(r"подбер|подбир|подобрат|подбор|предлож[иу]|найд[еу]|найти|привез(?:ем|ет|у|ти)$|закаж|заказать")
_RANGE_PHRASES = re.compile(r"\bтак же\b|\bесть (и|в наличии|варианты?)\b|\bв наличии есть\b|\bу нас есть\b")
_FILED_AS_NEW = re.compile(r"\(нов(?:ый|ая|ое)\)|Состояние(?: товара)?: [Нн]ов(?:ый|ая|ое)\b")
_SHOP, _ALL = cues("shop"), folded("все весь вся")
_OF_ONE_PART = folded("номер код артикул название наименование состояние тип вид")
_NE, _NET, _AS, _SO = map(folded, ("не", "нет", "как", "так"))


def is_denied(sentence: Sentence, start: int, end: int) -> bool:
    if _DENIALS.isdisjoint(sentence.keys) and _COMPARISONS.isdisjoint(sentence.keys):
        return False
    before = sentence.clause_before(start)
    if _COMPARISONS.intersection(before[-4:]):
        return True
    # In "не аналог, копия или реплика" the denial crosses commas; in "не битый, б/у" it does not.
    if _BRIDGES.issuperset(before) and _JOINS.intersection([*before, *sentence.keys[end : end + 1]]):
        before = sentence.keys[:start]
    while before and before[-1] in _BRIDGES:
        before = before[:-1]
    if before and before[-1] in _DENIALS:
        return True
    after = sentence.clause_after(end)[:5]
    refused = any(word in _NE and verb in _REFUSALS for word, verb in pairwise(after))
    return refused or (
        0 < len(after) <= 3 and after[-1] in _NET and _BRIDGES.union(folded("у нас")).issuperset(after[:-1])
    )


def is_one_of_a_choice(sentence: Sentence, start: int, end: int, of_origin: bool) -> bool:
    """As in "новые и б/у" or "оригинал / аналог". A used original is no choice, so there only "новый" counts."""
    if sentence.keys[start] in _AS and _SO.intersection(sentence.keys[end:]):
        return True
    opposites = _NEW | _ORIGINAL if of_origin else _NEW
    for index, key in enumerate(sentence.keys):
        if key in opposites and not start <= index < end and abs(index - start) <= 6:
            low, high = (index + 1, start) if index < start else (end, index)
            marks = "".join(sentence.gap(each) for each in range(low, high + 1))
            is_list = "," in marks and key.endswith(("ые", "ых", "ы"))
            joined = _JOINS.intersection(sentence.keys[low:high]) or ("/" in marks and high - low <= 1)
            if (is_list or joined) and not _follows_qualifier(sentence, index):
                return True
    return False


def is_a_service(sentence: Sentence, start: int) -> bool:
    """As in "менеджер подберёт аналог": what the seller can get is not what is on sale."""
    clause = [*sentence.clause_before(start), *sentence.clause_after(start + 1)[:2]]
    return any(map(_SERVICE.match, clause))


def is_about_the_range(sentence: Sentence, start: int) -> bool:
    return is_a_service(sentence, start) or bool(
        _OF_THE_RANGE.intersection(sentence.keys[: start + 6]) or _RANGE_PHRASES.search(sentence.joined)
    )


def is_shop_talk(sentence: Sentence) -> bool:
    """ "Номер запчасти" is one part's, though it is spelt like the plural."""
    if _SHOP.isdisjoint(sentence.keys):
        return sentence.keys[0] in _ALL
    words = (key for before, key in pairwise(["", *sentence.keys]) if before not in _OF_ONE_PART)
    return not _SHOP.isdisjoint(words) or sentence.keys[0] in _ALL


@once_a_sentence
def before_shop_talk(sentence: Sentence) -> Sentence | None:
    """All of it that may be about one item: "Новый оригинал" in "Новый оригинал, забирать в нашем магазине"."""
    if not is_shop_talk(sentence):
        return sentence
    first_clause = len(sentence.clause_after(1)) + 1
    opening = Sentence(sentence.quote(0, first_clause))
    is_of_many = any(key.endswith(("ые", "ых")) for key in opening.keys)
    is_a_choice = not _ALTERNATIVES.isdisjoint(sentence.keys[first_clause : first_clause + 1])
    return None if is_of_many or is_a_choice or is_shop_talk(opening) else opening


@once_a_sentence
def says_new(sentence: Sentence) -> bool:
    places = sentence.places_of(_NEW)
    return bool(places) and any(not _follows_qualifier(sentence, index) for index in places)


def is_filed_as_new(description: str) -> bool:
    """Dismantlers sell some new parts too, and their stock programs mark which."""
    return bool(_FILED_AS_NEW.search(description))


def says_original(sentence: Sentence) -> bool:
    return bool(_ORIGINAL.intersection(sentence.keys))


def says_second_hand(sentence: Sentence) -> bool:
    return SECOND_HAND in sentence.keys


def _follows_qualifier(sentence: Sentence, index: int) -> bool:
    """ "Как новая" is not new. "Состояние: новое" is, and so is the first half of "как новые, так и б/у"."""
    before = sentence.keys[index - 1] if index else ""
    if before in folded("состояние состоянии"):
        return sentence.keys[index] in folded("нового новой")
    return before in _NOT_QUITE and not _SO.intersection(sentence.keys[index:])
