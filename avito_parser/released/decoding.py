"""Released helpers of `common.tables.decoding` that the product no longer needs."""

import codecs

from charset_normalizer import from_bytes
from charset_normalizer.utils import identify_sig_or_bom


def marked_encoding(data: bytes) -> str | None:
    return {"utf_8": "utf-8-sig", "utf_16": "utf-16", "utf_32": "utf-32"}.get(identify_sig_or_bom(data)[0] or "")


def is_mostly_utf8(data: bytes, tolerance: float = 0.1) -> bool:
    text = data.decode(errors="replace")
    return text.count("\ufffd") <= (len(text) - len(text.encode("ascii", errors="ignore"))) * tolerance


def cyrillic_encoding(data: bytes) -> str:
    best = from_bytes(data, cp_isolation=["cp1251", "cp866", "koi8_r"], threshold=100).best()
    return codecs.lookup(best.encoding).name if best and data else "cp1251"
