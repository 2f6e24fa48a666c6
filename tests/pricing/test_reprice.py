"""From approvals to the dealer's file and back, by the command and by the API."""

import base64
import io
import random
from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db.models.functions import Now
from django.test import Client

from avito_parser.articles.lists import find_list
from avito_parser.common.errors import OperatorError
from avito_parser.console.api.tokens import issue
from avito_parser.console.models import Token
from avito_parser.pricing.approvals import approve_price, pin
from avito_parser.pricing.models import Approval, Repricing, WrittenPrice
from avito_parser.reports.rows import report_rows
from tests.lists.test_current_answers import offer
from tests.support.rows import measure, upload

pytestmark = pytest.mark.django_db
HEADER = "Артикул;Бренд;Закупка;Цена продажи;AvitoId"
FILTER = "1K0615301;VAG;700;1000;7000000001"
DISC = "5Q0615301;VAG;1500;2000,50;"


def table(*lines, encoding="utf-8"):
    return "\r\n".join([HEADER, *lines, ""]).encode(encoding)


def approved(data, *prices):
    upload(data, into="Stock")
    stock = find_list("Stock")
    for row, price in zip(report_rows(stock).order_by("id"), prices, strict=True):
        approve_price(stock, row, price, "dealer")
    return stock


@pytest.fixture
def run(tmp_path):
    def reprice(data, *flags, output="out.csv"):
        (tmp_path / "in.csv").write_bytes(data)
        report = io.StringIO()
        arguments = [str(tmp_path / "in.csv"), "--list", "Stock", "--output", str(tmp_path / output), *flags]
        call_command("reprice", *arguments, stdout=report)
        return (tmp_path / output).read_bytes(), report.getvalue()

    return reprice


def test_prices_are_written_recorded_once_and_put_back(run):
    data = table(FILTER, DISC)
    stock = approved(data, 950, 2100)

    output, _report = run(data)
    assert output == data.replace(b";1000;", b";950;").replace(b"2000,50", b"2100,00")
    assert run(data)[0] == run(output)[0] == output
    record = WrittenPrice.objects.order_by("id").values_list("old_price", "new_price", "baseline", "approved_by")
    assert list(record) == [(1000, 950, 1000, "dealer"), (2000.5, 2100, 2000.5, "dealer")]
    assert stock.rows.order_by("id")[0].own_price == 1000

    first = Repricing.objects.get()
    for _twice in range(2):
        assert run(output, "--put-back", str(first.pk))[0] == data
    assert first.undoings.get().prices.count() == 2
    assert run(data)[0] == data


def test_only_what_was_written_and_still_stands_is_put_back(run):
    twin = "5Q0615301;VAG;1500;2100,00;"
    approved(table(FILTER, DISC), 950, 2100)
    output, _report = run(table(FILTER, DISC, twin))

    back, report = run(output.replace(b";950;", b";960;"), "--put-back", str(Repricing.objects.get().pk))

    assert back == table(FILTER.replace(";1000;", ";960;"), DISC, twin)
    assert "line 2: 1K0615301: its price is no longer the one that was written" in report


def test_a_newer_file_is_matched_by_ad_id_or_else_by_part(run):
    approved(table(FILTER, DISC, "OC90;Mahle;1;300;", "OC90;Knecht Other;1;300;"), 950, 2100, 310, 320)
    rows = {
        "1K0615301AA;VAG;700;1000;7000000001": "1K0615301AA;VAG;700;950;7000000001",
        "1K0 615 301;Volkswagen;700;1000;": "1K0 615 301;Volkswagen;700;950;",
        "1K0615301;VAG;700;1010;": "no longer the one",
        "1K0615301;Bosch;700;1000;": "not in the list",
        "5Q0615301;VAG;700;1000;7000000001": "different parts",
        "5Q0615301;VAG;700;=A1;": "formula",
        "OC90;;1;300;": "cannot be matched surely",
    }

    output, report = run(table(*rows))

    assert output == table(*(after if ";" in after else row for row, after in rows.items()))
    for line, (told, reason) in enumerate(zip(report.splitlines(), list(rows.values())[2:], strict=False), start=4):
        assert told.startswith(f"line {line}:")
        assert reason in told
    assert "Rows left alone: 5." in report


def test_a_price_is_not_written_once_its_cost_has_risen(run):
    approved(table(FILTER, DISC), 950, 2100)
    newer = table(FILTER.replace(";700;", ";980;"), DISC.replace(";1500;", ";1400;"))
    only_the_disc = newer.replace(b"2000,50", b"2100,00")

    output, report = run(newer)
    assert output == only_the_disc
    assert "line 2: 1K0615301: its cost has risen" in report

    upload(newer, into="Stock")
    output, report = run(table(FILTER, DISC))
    assert output == table(FILTER, DISC).replace(b"2000,50", b"2100,00")
    assert "line 2: 1K0615301: its approval has lapsed" in report


def test_pinned_and_lapsed_parts_are_reported_and_a_filter_narrows(run):
    data = table(FILTER, DISC)
    stock = approved(data, 950, 2100)
    assert run(data, "--filter", "q=1K0")[0] == data.replace(b";1000;", b";950;")

    pin(stock, stock.rows.order_by("id")[0].part_id)
    Approval.objects.update(created_at=Now() - timedelta(days=8))
    output, report = run(data)

    assert output == data
    assert report.startswith("line 2: 1K0615301: its part is pinned\nline 3: 5Q0615301: its approval has lapsed")


def test_a_chosen_encoding_stays(run):
    data = table(FILTER, encoding="cp1251")
    approved(data, 950)
    assert run(data, "--encoding", "cp1251")[0] == data.replace(b";1000;", b";950;")
    with pytest.raises(OperatorError, match="cannot be written back"):
        run(data, "--encoding", "utf-8")


def test_a_refusal_leaves_no_file_approval_or_record(run, tmp_path, market):
    offer(market, 1100, 1150, 1200)
    measure(market, HEADER, FILTER, into="Stock")
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    for data, output, reason in [
        (table(FILTER), "link.csv", "never written over"),
        (table(FILTER), "absent/out.csv", "Cannot write"),
        ("Артикул;Закупка\n1K0615301;700".encode(), "out.csv", "never overwritten"),
    ]:
        with pytest.raises(OperatorError, match=reason):
            run(data, "--approve-all", output=output)
    assert {path.name for path in tmp_path.glob("*.csv*")} == {"in.csv", "link.csv"}
    assert (Approval.objects.count(), Repricing.objects.count()) == (0, 0)


def test_approving_all_passes_no_guard_and_changes_only_prices(run, market):
    chance = random.Random(25)
    rows = []
    for index in range(16):
        number = f"1K06153{index:02}"
        own = chance.randrange(1000, 9000)
        cost = chance.choice(["", int(own * chance.uniform(0.5, 0.85))])
        lowest = int(own * chance.uniform(0.6, 1.5))
        offer(market, lowest, lowest + 30, lowest + 60, number=number)
        rows.append([number, "VAG", str(cost), str(own), ""])
    lines = [";".join(row) for row in rows]
    measure(market, HEADER, *lines, into="Stock")

    output, _report = run(table(*lines), "--approve-all")

    approvals = dict(Approval.objects.values_list("part__number", "price"))
    assert len(approvals) > 8
    for number, _brand, cost, own, _ad in rows:
        price = approvals.get(number, int(own))
        assert 0.85 * int(own) <= price <= 1.15 * int(own)
        assert price >= int(cost or 0)
    assert output == table(*(";".join([*row[:3], str(approvals.get(row[0], row[3])), ""]) for row in rows))


def client_of(user):
    return Client(headers={"Authorization": f"Bearer {issue(Token(user=user))}"})


def test_the_api_goes_from_an_approval_to_a_file_and_back(admin_user):
    data = table(FILTER, DISC)
    upload(data, into="Stock")
    api = client_of(admin_user)
    base = f"/api/lists/{find_list('Stock').pk}"
    first, second = (row["part_id"] for row in api.get(f"{base}/prices").json()["prices"])

    def approve(**body):
        return api.post(f"{base}/approvals", body, "application/json")

    def send(route, content, **fields):
        return api.post(f"{base}/{route}", {"file": SimpleUploadedFile("stock.csv", content), **fields})

    assert approve(part_id=first, price=950).json() == approve(part_id=second, price=5).json() == {"approved": 1}
    assert (approve().status_code, approve(filter="").json()) == (422, {"approved": 0})
    assert api.delete(f"{base}/approvals/{second}").status_code == api.put(f"{base}/pins/{second}").status_code == 204
    assert api.put(f"{base}/pins/{10**30}").status_code == 404
    one, other = api.get(f"{base}/prices").json()["prices"]
    assert (one["own_price"], one["approval"]["price"], other["approval"], other["pinned"]) == (1000, 950, None, True)

    output = send("reprice", data).getvalue()
    report = send("reprice", data, report="true").json()
    assert output == base64.b64decode(report["file"]) == data.replace(b";1000;", b";950;")
    assert [each["line"] for each in report["left_alone"]] == [3]
    assert [each["written"] for each in api.get(f"{base}/repricings").json()["repricings"]] == [1]
    route = f"repricings/{report['repricing_id']}"
    assert api.get(f"{base}/{route}").json()["prices"][0]["new_price"] == 950
    assert send(f"{route}/put-back", output).getvalue() == data

    viewer = User.objects.create_user("viewer")
    viewer.user_permissions.add(Permission.objects.get(codename="view_batch"))
    api = client_of(viewer)
    assert api.get(f"{base}/prices").status_code == 200
    assert approve(filter="").status_code == send("reprice", data).status_code == 403
