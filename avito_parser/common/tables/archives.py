"""The lists in a zip archive."""

import io
import zipfile
import zlib
from collections.abc import Mapping

from django.utils.translation import gettext as _

from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.rows import MAX_UNPACKED_BYTES
from avito_parser.common.tables.workbook import damaged
from avito_parser.common.text import one_line

ZIP = b"PK\x03\x04"
_MOST_LISTS = 50
# A workbook's markup is many times its text, and is read as a stream.
_MOST_MARKUP = 3 * MAX_UNPACKED_BYTES
_LISTS = (".csv", ".txt", ".tsv", ".xml", ".xls", ".xlsx", ".xlsm", ".xlsb", ".ods")
_WORKBOOK_PARTS = {"[content_types].xml", "mimetype", "xl/workbook.xml", "content.xml"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


def packed_lists(data: bytes, sharers: int = 1) -> dict[str, bytes] | None:
    """By name. None for a workbook, which is a zip archive too. The limit is divided among `sharers`."""
    try:
        # Russian Windows names its members in cp866.
        with zipfile.ZipFile(io.BytesIO(data), metadata_encoding="cp866") as archive:
            members = archive.infolist()
            is_workbook = any(member.filename.lower() in _WORKBOOK_PARTS for member in members)
            room = (_MOST_MARKUP if is_workbook else MAX_UNPACKED_BYTES) // sharers
            if sum(member.file_size for member in members) > room:
                raise OperatorError(_("The file unpacks to over %d MB. Split it.") % (room >> 20))
            if is_workbook:
                return None
            lists = [each for each in members if _is_a_list(each.filename)]
            if not 0 < len(lists) <= _MOST_LISTS:
                raise OperatorError(_("An archive must hold from 1 to %d lists or workbooks.") % _MOST_LISTS)
            if any(member.flag_bits & 1 for member in lists):
                raise OperatorError(_("This archive has a password. Unpack it first."))
            return {one_line(member.filename): _read(archive, member) for member in lists}
    except _DAMAGE as error:
        raise damaged() from error


def _is_a_list(name: str) -> bool:
    return name.lower().endswith(_LISTS) and not name.startswith("__MACOSX/")


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Asked for no size, the library would unpack all that there is before it looks at the size declared.
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def pack(lists: Mapping[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in lists.items():
            archive.writestr(name, data)
    return file.getvalue()
