"""Each file is built twice, with the old prices and with the new, and the rewritten one must equal the second."""

import io
import random
import zipfile
from decimal import Decimal

import pytest
import xlsxwriter

from avito_parser.articles.importing import PriceList
from avito_parser.common.brands import BrandList
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.archives import pack
from avito_parser.common.tables.reading import read_rows
from avito_parser.common.tables.report import ImportReport
from avito_parser.pricing.files import PriceFile, texts
from tests.support.workbooks import as_csv, as_ods, as_xls, as_xlsx

HEADER = ["Артикул", "Наименование", "Закупка", "Розница"]
TABLE = [HEADER, ["06A115561B", "Фильтр масляный", 500, 900], ["A0009934302", "Ремень приводной", 700, 1500]]
ENCODINGS = [("utf-8", ""), ("cp1251", ""), *((name, "\ufeff") for name in ("utf-8", "utf-16-le", "utf-16-be"))]
SPELLINGS = ["{}", "{},00", "{}.00", "{} руб.", " {} ", "{},00 р."]
FIELDS = [
    "<Price>{}</Price>",
    "<Price >\n {}.00\n</Price >",
    "<Price><![CDATA[{} руб.]]></Price>",
    '<Price rate="7 > 5"><!-- было 777 -->{}&#32;</Price>',
]
NOISE = [
    "<!-- <Price>{}</Price> -->",
    "<Delivery><Price>{}</Price></Delivery>",
    "<Description><![CDATA[Новая деталь </Ad><Price>{}</Price>]]></Description>",
    "<Своё>&lt;Price&gt;{} &amp; &#8381;</Своё>",
]
SHEET = "xl/worksheets/sheet1.xml"


def opened(data):
    return PriceFile(data, PriceList(ImportReport(), BrandList([])))


def rewritten(data, prices):
    """`prices` are by the row's order."""
    file = opened(data)
    rows = list(file.rows())
    return file.with_prices({rows[index].place: price for index, price in prices.items()})


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def random_prices(seed):
    chance = random.Random(seed)
    old = [chance.randrange(1, 10 ** chance.randint(2, 6)) for _ in range(12)]
    changes = {index: chance.randrange(1, 10**5) for index in chance.sample(range(12), 7)}
    return old, changes, [changes.get(index, price) for index, price in enumerate(old)]


def random_table(seed, old, prices):
    chance = random.Random(seed)
    separator, end = chance.choice(";,\t"), chance.choice(["\n", "\r\n", "\r"])

    def cell(text):
        must_quote = any(mark in text for mark in (separator, '"', end)) or chance.random() < 0.3
        return '"{}"'.format(text.replace('"', '""')) if must_quote else text

    lines = [separator.join(HEADER)]
    for index, (before, price) in enumerate(zip(old, prices, strict=True)):
        name = chance.choice([f"Фильтр масляный {before}", f'Ремень "{before}"{end}приводной{separator} новый'])
        cells = [f"06A11556{index % 9}B", name, str(before), chance.choice(SPELLINGS).format(price)]
        lines += [separator.join(map(cell, cells)), *[""] * chance.randrange(2)]
    encoding, bom = chance.choice(ENCODINGS)
    return (bom + end.join(lines)).encode(encoding)


def random_feed(seed, old, prices):
    chance = random.Random(seed)
    end = chance.choice(["", "\n", "\r\n"])
    ads = []
    for index, (before, price) in enumerate(zip(old, prices, strict=True)):
        fields = [f"<Id>{before}</Id>", f"<OEM>06A11556{index % 9}B</OEM>", "<Title>Фильтр масляный</Title>"]
        fields += [chance.choice(FIELDS).format(price), *(each.format(before) for each in chance.sample(NOISE, 2))]
        chance.shuffle(fields)
        ads.append(f"<Ad>{end.join(fields)}</Ad><!-- <Ad></Ad> -->")
    encoding, bom = chance.choice(ENCODINGS)
    return f'{bom}{end}<?xml version="1.0" encoding="{encoding}"?><Ads>{end.join(ads)}</Ads>{end}'.encode(encoding)


def feed(*fields):
    ads = "".join(f"<Ad><Id>1</Id><OEM>06A115561B</OEM>{field}</Ad>" for field in fields)
    return f"<Ads>{ads}</Ads>".encode()


def workbook(old, prices, inline=False):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": inline}) as book:
        book.add_worksheet("Инструкция").write(0, 0, "Не меняйте столбцы")
        sheet, style = book.add_worksheet("Детали"), book.add_format({"num_format": "#,##0.00"})
        sheet.write_row(1, 1, [*HEADER, "Заметка", "Прочее"])
        for line, (before, price) in enumerate(zip(old, prices, strict=True), start=2):
            sheet.write_row(line, 1, [f"06A11556{line % 9}B", "Фильтр масляный", before])
            sheet.write(line, 4, price if line % 2 else f"{price} руб.", style)
            sheet.write_row(line, 5, [f"{before} руб.", f"=E{line + 1}*2"])
    return file.getvalue()


@pytest.mark.parametrize("build", [random_table, random_feed])
def test_every_byte_but_the_prices_stays(build):
    for seed in range(60):
        old, changes, new = random_prices(seed)
        assert rewritten(build(seed, old, old), changes) == build(seed, old, new), seed


@pytest.mark.parametrize("seed", range(2))
def test_every_other_cell_and_member_of_a_workbook_stays(seed):
    old, changes, new = random_prices(seed)
    data = workbook(old, old, inline=bool(seed))
    output = rewritten(data, changes)
    assert list(read_rows(output)) == list(read_rows(workbook(old, new)))
    before, after = members(data), members(output)
    assert list(before) == list(after)
    [sheet] = [name for name in before if before[name] != after[name] and name != "xl/workbook.xml"]
    pairs = zip(before[sheet].split(b"<c "), after[sheet].split(b"<c "), strict=True)
    differing = [cell for original, cell in pairs if cell != original]
    assert len(differing) == len(changes)
    assert all(cell.startswith(b'r="E') and b' s="1"' in cell for cell in differing)


@pytest.mark.parametrize("calculation", [b"", b'<calcPr fullCalcOnLoad="0"/>'])
def test_a_workbook_with_odd_names_is_recalculated(calculation):
    parts = members(workbook([900, 800], [900, 800]))
    parts["xl/SharedStrings.xml"] = parts.pop("xl/sharedStrings.xml")
    parts["xl/worksheets/Sheet2.xml"] = parts.pop("xl/worksheets/sheet2.xml")
    parts["xl/workbook.xml"] = parts["xl/workbook.xml"].partition(b"<calcPr")[0] + calculation + b"</workbook>"
    output = rewritten(pack(parts), {0: 950})
    assert members(output)["xl/workbook.xml"].endswith(b'</sheets><calcPr fullCalcOnLoad="1"/></workbook>')


@pytest.mark.parametrize(
    ("old", "price", "new"),
    [
        ("1 500,50 руб.", 12390, "12 390,00 руб."),
        ("1&#160;500", 2000, "2&#160;000"),
        ("1,500.00", 990, "990.00"),
        ("1,500,000", 990000, "990000"),
        ("1500", Decimal("1499.50"), "1499.50"),
    ],
)
def test_a_new_price_is_spelled_as_the_old(old, price, new):
    assert rewritten(feed(f"<Price>{old}</Price>"), {0: price}) == feed(f"<Price>{new}</Price>")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (feed("<Price>900</Price>", "<Price>9</Price><Price>900</Price>"), "several prices"),
        (feed("<Price>900</Price>", '<Price currency="USD">900</Price>'), "roubles"),
        (feed("<Price>900</Price>", "<Price>9<!-- -->00</Price>"), "safely"),
        (feed("<Price>900</Price>", "<Price/>"), "no price"),
        (as_csv([*TABLE, ["1K0615301AA", "Диск", 5, "20 $"]]), "roubles"),
        (as_csv([*TABLE, ["1K0615301AA", "Диск", 5, "=C4*2"]]), "formula"),
        (as_csv([*TABLE, ["1K0615301AA", "Диск", "передний", 500, 900]]), "more cells"),
        (as_csv([*TABLE, ["1,23E+11", "Диск", 500, 900]]), "ruined"),
    ],
    ids=range(8),
)
def test_a_doubtful_price_is_left_alone(data, reason):
    first, *_others, last = opened(data).rows()
    assert not first.obstacle
    assert reason in last.obstacle
    with pytest.raises(OperatorError, match="Nothing was written"):
        rewritten(data, {-1: 100})


def test_a_cell_that_a_formula_fills_is_left_alone():
    parts = members(as_xlsx([*TABLE, ["1K0615301AA", "Диск", 500, 800]]))
    parts[SHEET] = parts[SHEET].replace(b"<v>900</v>", b'<f t="array" ref="D2:D3">C2:C3*2</f><v>900</v>')
    assert [row.obstacle for row in opened(pack(parts)).rows()] == ["the price is a formula"] * 2 + [""]


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (lambda: as_xls(TABLE), "save it as xlsx"),
        (lambda: as_ods(TABLE), "save it as xlsx"),
        (lambda: pack({"list.csv": as_csv(TABLE)}), "Unpack"),
        (lambda: b'<?xml version="1.0"?><Workbook/>', "save it as xlsx"),
        (lambda: pack(members(as_xlsx(TABLE)) | {"_xmlsignatures/sig1.xml": b""}), "signed"),
        (lambda: as_csv([row[:3] for row in TABLE]), "never overwritten"),
        (lambda: feed("<Price>900</Price>")[:-3], "broken"),
    ],
)
def test_a_file_that_cannot_be_written_back_is_refused(build, reason):
    with pytest.raises(OperatorError, match=reason):
        opened(build())


@pytest.mark.parametrize("slip", ["951", "950;1", "950\n1K0615301AA"])
def test_nothing_is_written_if_the_output_reads_otherwise(monkeypatch, slip):
    monkeypatch.setattr(texts, "respell", lambda *_given: slip)
    file = opened(as_csv(TABLE))
    with pytest.raises(OperatorError, match="Nothing was written"):
        file.with_prices({next(file.rows()).place: 950})
