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
_ENCRYPTED = 0x1
# A workbook's markup is many times its text, and is read as a stream.
_MOST_MARKUP = 3 * MAX_UNPACKED_BYTES
_LISTS = (".csv", ".txt", ".tsv", ".xml", ".xls", ".xlsx", ".xlsm", ".xlsb", ".ods")
_WORKBOOK_PARTS = {"[content_types].xml", "mimetype", "xl/workbook.xml", "content.xml"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


def packed_lists(data: bytes, sharers: int = 1) -> dict[str, bytes] | None:
    """An archive's lists by name, or None for a workbook, which is a zip archive too.

    The limit on the unpacked size is divided among `sharers` files.
    """
    try:
        # Russian Windows names its members in cp866.
        with zipfile.ZipFile(io.BytesIO(data), metadata_encoding="cp866") as archive:
            members = archive.infolist()
            if any(member.filename.lower() in _WORKBOOK_PARTS for member in members):
                _check_unpacked_size(members, _MOST_MARKUP // sharers)
                return None
            _check_unpacked_size(members, MAX_UNPACKED_BYTES // sharers)
            lists = [member for member in members if _is_a_list(member.filename)]
            if not 0 < len(lists) <= _MOST_LISTS:
                raise OperatorError(_("An archive must hold from 1 to %d lists or workbooks.") % _MOST_LISTS)
            if any(member.flag_bits & _ENCRYPTED for member in lists):
                raise OperatorError(_("This archive has a password. Unpack it first."))
            return {one_line(member.filename): _read(archive, member) for member in lists}
    except _DAMAGE as error:
        raise damaged() from error


def _check_unpacked_size(members: list[zipfile.ZipInfo], limit: int) -> None:
    if sum(member.file_size for member in members) > limit:
        raise OperatorError(_("The file unpacks to over %d MB. Split it.") % (limit >> 20))


def _is_a_list(name: str) -> bool:
    return name.lower().endswith(_LISTS) and not name.startswith("__MACOSX/")


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Asked for no size, the library would unpack all that there is before it looks at the size declared.
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def pack(lists: Mapping[str, bytes]) -> bytes:
    """A zip archive of these files."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in lists.items():
            archive.writestr(name, data)
    return file.getvalue()
