"""The encoding of an upload, told to the user or chosen by them."""

from avito_parser.common.tables.decoding import detect_encoding
from avito_parser.common.tables.reading import _OLD_OR_LOCKED_EXCEL, _ZIP

ENCODINGS = ("utf-8", "cp1251", "cp866", "koi8-r", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def recode(data: bytes, chosen: str | None) -> tuple[bytes, str]:
    """The bytes to import, and the name of the file's encoding. A workbook has none."""
    if data.startswith((_ZIP, _OLD_OR_LOCKED_EXCEL)):
        return data, ""
    if chosen:
        return data.decode(chosen, errors="replace").removeprefix("\ufeff").encode("utf-8-sig"), chosen
    return data, detect_encoding(data).removesuffix("-sig")
