import csv
import io
import json

import openpyxl
import pytest
from django.core.management import call_command

from avito_parser.articles.models import Part
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables import writing
from avito_parser.validation.verdicts import Verdict
from tests.support.rows import add_items, add_numbers, measure, read_all

FORMULA = '=HYPERLINK("http://127.0.0.1", "0986452041")'


@pytest.fixture
def export(tmp_path):
    def write(kind, *flags):
        call_command("export", f"--format={kind}", f"--output={tmp_path / f'out.{kind}'}", *flags)
        return tmp_path / f"out.{kind}"

    return write


def test_site_text_and_part_numbers_stay_text(market, export):
    market.stock("0986452041", good=1)[0].title = FORMULA
    measure(market, "0986452041")
    cells = [cell for sheet in openpyxl.load_workbook(export("xlsx")) for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if cell.value in (FORMULA, "0986452041")} == {"s"}
    assert FORMULA in [cell.value for cell in cells]
    text = export("csv").read_text()
    assert text.startswith("\ufeff")
    assert next(csv.DictReader(text[1:].splitlines()))["title"] == f"'{FORMULA}"


def csv_of(text):
    return "".join(writing.csv_pieces(writing.Sheet("", [writing.Column("id"), writing.Column("title")], [[1, text]])))


@pytest.mark.parametrize("formula", ["=1+1", "+1+1", "-1+1", "@SUM(1)", "- СУММ(1)", "- cmd|x!A1"])
def test_no_way_of_splitting_a_csv_finds_a_formula(formula):
    for start in ("", "x;", "x\t", "x\n", "x\r", "x\r\n", 'x";', "x,y;", ";;", "x;\t"):
        for padding in ("", "  ", "\xa0", '"', ' "" '):
            for delimiter in ",;\t":
                rows = csv.reader(io.StringIO(csv_of(start + padding + formula), newline=""), delimiter=delimiter)
                assert not [cell for row in rows for cell in row if cell.lstrip(' \xa0"').startswith(tuple("=+-@"))]


@pytest.mark.parametrize(
    "text", ["Диск; новый", "11320-30032", "2+2=4, a@b.ru", '"Bosch" - оригинал', "Есть:\n- диск, 2 шт.\n- колодки", ""]
)
def test_ordinary_text_is_not_changed_in_a_csv(text):
    assert list(csv.reader(io.StringIO(csv_of(text), newline="")))[1] == ["1", text]


def test_the_newest_batch_is_exported_unless_told_and_in_any_state(market, export):
    (ad,) = market.stock("0986452041", good=1)
    items = add_items(ad.id)
    read_all(market)
    add_numbers("02E300063")
    (article,) = json.loads(export("json").read_text())["articles"]
    assert (article["number"], article["state"], article["listings"]) == ("02E300063", "NEW", [])
    (item,) = json.loads(export("json", f"--batch={items.pk}").read_text())["items"]
    assert (item["id"], item["title"], item["price"], item["passed"]) == (ad.id, ad.title, ad.price, None)


def test_a_missing_batch_or_folder_is_named(db, export):
    with pytest.raises(OperatorError, match="no batch 99"):
        export("json", "--batch=99")
    add_numbers("02E300063")
    with pytest.raises(OperatorError, match="Cannot write /no/such/file"):
        export("json", "--output=/no/such/file")


def sheets(path):
    book = openpyxl.load_workbook(path)
    tables = {sheet.title: list(sheet.values) for sheet in book}
    return {name: [dict(zip(rows[0], row, strict=True)) for row in rows[1:]] for name, rows in tables.items()}


def test_the_workbook_and_json_agree_on_a_half_finished_batch(market, export):
    market.stock("0986452041", good=3, used=1)
    batch = measure(market, "0986452041", "1,00097E+11")
    part = Part.objects.create(number="02E300063", number_key="02E300063")
    batch.articles.create(part=part, number="02E300063", normalized="02E300063")
    book = sheets(export("xlsx"))
    done, waiting = book["Summary"]
    assert (done["Found"], done["Passed"], waiting["Found"], waiting["Lowest price, ₽"]) == (4, 3, None, None)
    cheapest = min(book["Passed"], key=lambda row: row["Price, ₽"])
    assert (done["Lowest price, ₽"], done["Cheapest offer"]) == (cheapest["Price, ₽"], cheapest["Link"])
    (rejected,) = book["Rejected and undecided"]
    assert rejected["Reason"]
    assert [row["Value"] for row in book["Refused input"]] == ["1,00097E+11"]
    figures = [article["figures"] for article in json.loads(export("json").read_text())["articles"]]
    assert [(each["found"], each["cheapest_url"]) for each in figures] == [(4, cheapest["Link"]), (None, None)]


def test_undecided_and_removed_listings_are_not_lost(market, export):
    ads = market.stock("0986452041", good=3)
    ads[1].removed = True
    answer = measure(market, "0986452041").articles.get().answer
    answer.verdicts[0] = Verdict(id=ads[0].id).as_json()
    answer.save()
    book = sheets(export("xlsx"))
    assert len(book["Passed"]) == 1
    assert {row["Verdict"] for row in book["Rejected and undecided"]} == {"undecided", "removed"}


def test_a_batch_of_ids_keeps_to_the_limits_of_a_sheet(market, export, monkeypatch):
    monkeypatch.setattr(writing, "SHEET_ROWS", 3)
    monkeypatch.setattr(writing, "SHEET_LINKS", 1)
    add_items(*(ad.id for ad in market.stock("0986452041", good=3)))
    path = export("xlsx")
    assert [len(rows) for rows in sheets(path).values()] == [2, 1, 0]
    assert sum(bool(cell.hyperlink) for row in openpyxl.load_workbook(path)["Listings"] for cell in row) == 1


def test_a_workbooks_later_links_are_plain_addresses(market, export, monkeypatch):
    monkeypatch.setattr(writing, "WORKBOOK_LINKS", 4)
    market.stock("0986452041", good=3, used=3)
    measure(market, "0986452041")
    cells = [cell for sheet in openpyxl.load_workbook(export("xlsx")) for row in sheet for cell in row]
    addresses = [cell for cell in cells if str(cell.value).startswith("http")]
    assert len(addresses) > 6
    assert sum(bool(cell.hyperlink) for cell in addresses) == 4


def test_every_sheet_of_the_demo_is_marked(db, export, settings):
    settings.DEMO = True
    add_numbers("02E300063")
    assert all("made up" in sheet["A1"].value for sheet in openpyxl.load_workbook(export("xlsx")))
    assert len(openpyxl.load_workbook(export("xlsx", "--language=ru")).worksheets) == 6


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_the_page_streams_what_the_command_writes(market, export, admin_client, kind):
    market.stock("0986452041", good=2)
    batch = measure(market, "0986452041")
    response = admin_client.get(f"/batches/{batch.pk}/export.{kind}")
    assert response.streaming
    assert response.getvalue() == export(kind).read_bytes()
