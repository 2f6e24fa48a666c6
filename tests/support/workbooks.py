"""One table in each format that a price list comes in."""

import io
from xml.sax.saxutils import escape

import xlsxwriter
import xlwt

from avito_parser.common.tables.archives import pack


def as_csv(rows):
    return "\r\n".join(";".join(map(str, row)) for row in rows).encode("cp1251")


def as_xlsx(rows, formats=None):
    """`formats` are number formats by column."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet, styles = (
            book.add_worksheet(),
            {at: book.add_format({"num_format": code}) for at, code in (formats or {}).items()},
        )
        for line, row in enumerate(rows):
            for index, value in enumerate(row):
                sheet.write(line, index, value, styles.get(index))
    return file.getvalue()


def as_xls(rows, formats=None):
    """A sheet holds 65,536 rows, so a longer list goes on under the same header."""
    book, file = xlwt.Workbook(), io.BytesIO()
    styles = {at: xlwt.easyxf(num_format_str=code) for at, code in (formats or {}).items()}
    for start in range(1, len(rows), 60_000):
        sheet = book.add_sheet(f"List {start}")
        for line, row in enumerate([rows[0], *rows[start : start + 60_000]]):
            for index, value in enumerate(row):
                sheet.write(line, index, value, styles.get(index, xlwt.Style.default_style))
    book.save(file)
    return file.getvalue()


def as_ods(rows, raw=""):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}><text:p>{escape(str(value))}</text:p></table:table-cell>"

    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="List">{body}{raw}</table:table></office:spreadsheet>'
        "</office:body></office:document-content>"
    )
    return pack(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<m/>",
            "content.xml": content,
        }
    )


def as_feed(rows):
    """The first row names the tags."""
    adverts = (
        "".join(f"<{tag}>{escape(str(value))}</{tag}>" for tag, value in zip(rows[0], row, strict=True))
        for row in rows[1:]
    )
    return f'<?xml version="1.0"?>\n<Ads>{"".join(f"<Ad>{each}</Ad>" for each in adverts)}</Ads>'.encode()
