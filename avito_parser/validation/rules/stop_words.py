import re
from collections.abc import Iterable

from avito_parser.validation.rules.values import PASSED, Judgement, Offer, rejection

_LOOK_ALIKES = str.maketrans("aeopcyxkmthbё", "аеорсухкмтнве")


def _fold(text: str) -> str:
    return f" {' '.join(re.findall(r'[^_]+', re.sub('[^0-9a-zа-яё]', '_', text.lower()))).translate(_LOOK_ALIKES)} "


def judge_text(offer: Offer, stop_words: Iterable[str]) -> Judgement:
    texts = {field: _fold(getattr(offer, field)) for field in ("title", "description", "seller")}
    for word in stop_words:
        for field, text in texts.items():
            if _fold(word) in text:
                return rejection("stop_word", f"stop word “{word}” in the {field}", field=field, words=word)
    return PASSED
