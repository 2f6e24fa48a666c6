"""The dealer's own cells in the `pricelist` export."""

import io

import openpyxl
import pytest

from avito_parser.articles.models import Batch
from avito_parser.reports.exports.price_list import write_price_list
from tests.console.test_api import client_of
from tests.support.rows import upload
from tests.support.workbooks import as_xlsx

pytestmark = pytest.mark.django_db


def handed_back(batch):
    file = io.BytesIO()
    write_price_list(file, batch)
    return openpyxl.load_workbook(file).active


def test_a_stray_cell_in_the_last_column_leaves_our_columns_beside_the_table():
    header, part = ["Артикул", "Цена"], ["OC90", 450]
    usual = handed_back(upload(as_xlsx([header, part]))[0])
    stray = handed_back(upload(as_xlsx([header, [*part, *[None] * 16381, "x"]]))[0])
    assert usual.max_column > 10
    assert list(stray.iter_rows(max_col=usual.max_column, values_only=True)) == list(usual.values)
    assert stray["XFD2"].value == "x"


def test_figures_sent_through_the_api_come_back_as_numbers(admin_user):
    part = {"number": "0451103316", "cost": 1.234, "own_price": 2400, "stock": 3}
    client_of(admin_user).post("/api/batches", {"numbers": [part]}, content_type="application/json")
    cells = dict(zip(*handed_back(Batch.objects.get()).values, strict=True))
    assert cells.items() >= part.items()
    assert "row" not in cells
