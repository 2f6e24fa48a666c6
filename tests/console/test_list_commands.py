import io
import json
import zipfile

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from avito_parser.articles.models import Batch, PartList
from avito_parser.batches.watches import set_watch
from avito_parser.common.errors import OperatorError
from avito_parser.reports.exports import WRITERS
from avito_parser.validation.models import StopWord
from tests.support.rows import finish, measure, validate_all

A, B = "1K0615301", "5Q0615301"


def run(*arguments):
    """Standard output and standard error."""
    out, err = io.StringIO(), io.StringIO()
    call_command(*arguments, stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


@pytest.fixture
def put(db, tmp_path):
    def import_text(text, *flags):
        (file := tmp_path / "week.csv").write_text(text)
        return run("import_articles", file, *flags)

    return import_text


def test_an_upload_updates_the_list_of_its_name_and_keeps_the_columns_that_it_lacks(put):
    assert "Made the list “Stock”" in put(f"Артикул;Закупка\n{A};100\n{B};200", "--list=Stock")[1]
    assert "Updated the list “Stock”" in put(f"Артикул;Остаток\n{B};3", "--list= stock ")[1]
    assert list(PartList.objects.get().rows.values_list("number", "cost", "stock")) == [(B, 200, 3)]


def test_without_a_name_each_upload_is_a_new_list(put):
    put(A)
    put(A)
    assert {each.name for each in PartList.objects.all()} == {"week.csv", "week.csv (2)"}


def test_an_option_stays_until_it_is_given_again(put):
    flags = ["--cards=sure", "--priority=5", "--photos", "--ai-budget=2", "--shop-days=7", "--search-url=/kazan?q=1"]
    put(A, "--list=Stock", *flags, "--condition=used", "--cross-numbers")
    chosen = PartList.objects.get().options
    assert [name for name, value in chosen.items() if not value] == ["card_limit", "least_price"]
    put(A, "--list=Stock")
    assert Batch.objects.last().options == chosen
    flags = ["--cards=all", "--priority=0", "--photos=0", "--ai-budget=none", "--shop-days=none", "--search-url="]
    put(A, "--list=Stock", *flags, "--condition=none", "--no-cross-numbers")
    assert PartList.objects.get().options == PartList().options


def test_a_list_is_updated_though_nothing_is_left_to_measure(market, put):
    measure(market, A, into="Stock")
    out, err = put(f"Артикул;Закупка\n{A};150\n1,00097E+11;1", "--list=Stock", "--skip-processed")
    assert "line 2: skipped" in out
    assert "No part is left to measure" in err
    assert (PartList.objects.get().rows.get().cost, Batch.objects.count()) == (150, 1)
    put(f"{A}\n{B}", "--list=Stock", "--skip-processed")
    assert Batch.objects.last().articles.get().number == B


@pytest.mark.parametrize(
    ("text", "flag"), [("???", "--replace"), ("Артикул\nИтого", "--replace"), (B, "--columns=brand=X"), (B, "--list= ")]
)
def test_a_bad_upload_leaves_the_list_as_it_was(put, text, flag):
    put(A, "--list=Stock")
    with pytest.raises(OperatorError):
        put(text, "--list=Stock", "--priority=9", flag)
    assert list(PartList.objects.values_list("rows__number", "priority", "batches__cancelled_at")) == [(A, 0, None)]


@pytest.mark.parametrize("kind", WRITERS)
def test_a_list_is_exported_in_every_format(market, tmp_path, kind):
    market.stock(A, good=3)
    measure(market, A, B, into="Stock")
    whole, chosen = tmp_path / "whole", tmp_path / "chosen"
    assert run("export", "--list=Stock", f"--format={kind}", f"--output={whole}") == (
        "",
        f"Wrote the list “Stock” to {whole}.\n",
    )
    run("export", "--list=Stock", f"--format={kind}", f"--output={chosen}", f"--filter=q={B}")
    assert A in text_of(whole)
    assert A not in text_of(chosen)


def text_of(path):
    if not zipfile.is_zipfile(path):
        return path.read_text()
    return str([list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(path.read_bytes()))])


def test_export_and_status_tell_of_parts_left_to_judge(market, tmp_path):
    market.stock(A, good=3)[0].title += " квакозябра"
    measure(market, A, into="Stock")
    StopWord.objects.create(text="квакозябра")
    export = ["export", "--list=Stock", "--format=json", f"--output={tmp_path / 'out'}"]
    assert "Parts left to judge: 1" in run(*export)[1]
    assert "Left to judge 1" in run("status")[0]
    validate_all()
    assert "to judge" not in run(*export)[1]
    assert json.loads(run("status", "--json")[0])["judging_left"] == 0
    assert json.loads((tmp_path / "out").read_text())["articles"][0]["figures"]["passed"] == 2


@pytest.mark.parametrize("command", [["export", "--format=json", "--output=-"], ["measure_again"]])
def test_a_list_is_named_rightly_and_not_beside_a_batch(put, command):
    put(A, "--list=Stock")
    with pytest.raises(CommandError, match="not allowed with"):
        run(*command, "--list=Stock", "--batch=1")
    with pytest.raises(OperatorError, match=r"no list “Stok”\. The lists: “Stock”"):
        run(*command, "--list=Stok")


def test_a_list_is_measured_again_as_it_is_now(market, put):
    market.stock(A, good=3)
    measure(market, A, into="Stock")
    measure(market, A, B, into="Stock")
    for flags, numbers in (([], [A, B]), (["--cards-only"], [A]), ([f"--filter=q={B}"], [B])):
        run("measure_again", "--list=Stock", *flags)
        assert [each.number for each in Batch.objects.last().articles.order_by("id")] == numbers
        finish(market)
    for flag in ("--judge-only", "--rest", "--filter=q=nothing"):
        with pytest.raises(OperatorError):
            run("measure_again", "--list=Stock", flag)


def test_lists_are_shown_and_deleted(market, put):
    assert run("lists")[0] == ""
    set_watch(measure(market, A, into="Stock").part_list, 7)
    put(B, "--list=Wanted")
    assert run("lists")[0].splitlines() == [
        f"Wanted: rows 1, answered 0, batch {Batch.objects.last().pk} is open",
        "Stock: rows 1, answered 1, watched every 7 days",
    ]
    run("delete_list", "stock", "--yes")
    assert [each["name"] for each in json.loads(run("lists", "--json")[0])] == ["Wanted"]
    assert Batch.objects.get().part_list.name == "Wanted"
