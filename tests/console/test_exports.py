import csv
import json

import openpyxl
import pytest
from django.core.management import call_command

from avito_parser.common.errors import OperatorError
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
