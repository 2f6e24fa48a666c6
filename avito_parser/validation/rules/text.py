"""A listing's text as sentences of comparable words."""

import re
import tomllib
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache, wraps
from importlib.resources import files
from typing import Any, NamedTuple, TypeVar

# Sellers, and Avito itself, swap letters for their look-alikes. Both alphabets are folded into one, so that
# "кoнтpaкт" and "Меrсеdеs" each equal their plain spelling.
_LOOK_ALIKES = str.maketrans("aeopcyxkmthbëёöüäαορκй", "аеорсухкмтнвееоuааоркй")
# Digits and Latin letters that stand for Russian ones, but only inside a Russian word: "ра3бор".
_INSIDE_RUSSIAN = str.maketrans("0u36nr", "оизбпг")
_RUSSIAN_ONLY = re.compile("[бгджзийлпфцчшщъыьэюя]")
# "Б/у", "б. у", "6/у", "b/u". These, and slang such as "бэушный", are all read as the one word SECOND_HAND.
_SECOND_HAND = r"(?:[бБ] ?[/\\.|_-]? ?[уУyY]|6[/\\][уУyY]|[bB][/\\][uUyYуУ])"
_SLANG = re.compile(r"б[эе]?у(шн|шк|х)\w*|б[эе]у")
_WORD = re.compile(rf"(?P<used>{_SECOND_HAND})(?:-?шн\w+)?(?![^\W_])|[^\W_]+\*?")
# A full stop ends a sentence unless it stands in an abbreviation (б. у., ориг. номер) or a code (09.D982.11).
_SENTENCE_END = re.compile(r"(?<!\b[бБ])(?!(?<=[оО]риг)\. ?[нНкКаА](?:ом|од|рт))\.(?:\s+|$|(?=[А-ЯЁ][а-яё]))|[!?•\n]+")
_CLAUSE_END = re.compile(r"[,;:()—–]| - ")
# An asterisk, or the point where a word runs into a number, into "Оригинал" or "Новый", or a number into a word.
_GLUE = re.compile(
    r"""\* | (?=[\dAАOОНH])(?<=[^\W\d_][a-zа-я]{3})(?=[AА]?\d{3}|[ОO][рp]иг|Orig|[НH][оo]в)
      | (?<=\d{3})(?=[^\W\d_]{4}|[А-я][а-я]{2})""",
    re.VERBOSE,
)
SECOND_HAND = "бу"
Answer = TypeVar("Answer")


class Word(NamedTuple):
    """A word of a sentence: its key, which is its folded spelling, and where its characters stand."""

    key: str
    start: int
    end: int


class Sentence:
    """A text as a row of words. The methods take the words' indexes, and an `end` is the index after the last word."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words: list[Word] = []
        for found in _WORD.finditer(text):
            key = SECOND_HAND if found["used"] else fold(found[0])
            self.words.append(Word(key, found.start(), found.end()))
        self.keys = [word.key for word in self.words]
        self.joined = " ".join(self.keys)
        # What has been worked out about it, by whoever asked.
        self.known: dict[object, Any] = {}

    def quote(self, start: int, end: int) -> str:
        """These words as they are written."""
        return self.text[self.words[start].start : self.words[end - 1].end]

    def quote_word(self, index: int) -> str:
        return self.quote(index, index + 1)

    def text_from(self, index: int) -> str:
        return self.text[self.words[index].start :]

    def places_of(self, keys: frozenset[str]) -> list[int]:
        """The indexes of the words that are among these."""
        if keys.isdisjoint(self.keys):
            return []
        return [index for index, key in enumerate(self.keys) if key in keys]

    def gap(self, index: int) -> str:
        """What stands between this word and the one before."""
        return self.text[self.words[index - 1].end : self.words[index].start]

    def clause_before(self, index: int) -> list[str]:
        """The keys before this word, back to a comma or the like."""
        start = index
        while start > 0 and not _CLAUSE_END.search(self.gap(start)):
            start -= 1
        return self.keys[start:index]

    def clause_after(self, index: int) -> list[str]:
        """The keys from this word on, up to a comma or the like. Empty if one stands right before it."""
        end = index
        while end < len(self.keys) and not _CLAUSE_END.search(self.gap(end)):
            end += 1
        return self.keys[index:end]


def once_a_sentence(ask: Callable[[Sentence], Answer]) -> Callable[[Sentence], Answer]:
    """Keeps the answer with the sentence, for a question that many rules ask."""

    @wraps(ask)
    def remembered(sentence: Sentence) -> Answer:
        if ask not in sentence.known:
            sentence.known[ask] = ask(sentence)
        return sentence.known[ask]

    return remembered


# A shop ends each of its listings with the same sentences.
sentence_of = lru_cache(maxsize=8000)(Sentence)


@lru_cache(maxsize=2000)
def sentences(text: str) -> list[Sentence]:
    """The text's sentences, without those that have no words."""
    plain = unicodedata.normalize("NFKC", text.replace("*", " "))
    pieces = _SENTENCE_END.split(plain)
    return [sentence for sentence in map(sentence_of, pieces) if sentence.words]


@lru_cache(maxsize=50_000)
def fold(word: str) -> str:
    """The word's key: the one spelling that all its disguises come to."""
    key = word.lower().translate(_LOOK_ALIKES)
    # A word of which a third is digits is a code, and keeps them.
    if _RUSSIAN_ONLY.search(key) and sum(map(str.isdigit, key)) * 3 < len(key):
        key = key.translate(_INSIDE_RUSSIAN)
    if _SLANG.fullmatch(key):
        return SECOND_HAND
    return key


@lru_cache(maxsize=1000)
def folded(words: str) -> frozenset[str]:
    """The keys of these words, which have spaces between them."""
    return frozenset(map(fold, words.split()))


@lru_cache(maxsize=4000)
def unglued(text: str) -> str:
    """The text with a space where words or numbers are run together: "4773060280Toyota", "НовыйОригинал"."""
    return _GLUE.sub(" ", text)


@cache
def lists_in(name: str) -> dict[str, str]:
    """The lists of words in one of the files in `data/`, by their names."""
    path = files(__package__) / "data" / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def cues(name: str) -> frozenset[str]:
    """The keys of one list in `data/cues.toml`."""
    return folded(lists_in("cues")[name])
