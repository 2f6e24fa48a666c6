"""The Prices tab: from a suggestion to the dealer's own file."""

import re
from datetime import timedelta
from pathlib import Path

import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models.functions import Now
from playwright.sync_api import expect

from avito_parser.articles.models import Brand, Part, PartList
from avito_parser.batches.deleting import clear_data, delete_list
from avito_parser.batches.merging import rekey_parts
from avito_parser.common.figures import whole
from avito_parser.console.roles import READ_ONLY
from avito_parser.pricing.approvals import pin, valid_approvals
from avito_parser.pricing.models import Approval, Pin, Repricing, WrittenPrice
from tests.lists.test_current_answers import HEADER, offer
from tests.support.browsing import browse
from tests.support.rows import finish, measure, upload

DEAR, CHEAP, OTHER = "1K0615301", "5Q0615301", "8K0615301"
ROWS = (HEADER, f"{DEAR};VAG;700;1100", f"{CHEAP};VAG;1200;1900")


def feed(*prices):
    ads = "".join(
        f"<Ad><Id>{number}</Id><Title>Фильтр масляный</Title><OEM>{number}</OEM><Brand>VAG</Brand>"
        f"<!-- своё --><Price>{price}</Price></Ad>\r\n"
        for number, price in zip((DEAR, CHEAP, OTHER), prices, strict=True)
    )
    return f'<?xml version="1.0" encoding="utf-8"?>\r\n<Ads formatVersion="3" target="Avito.ru">{ads}</Ads>'.encode()


@pytest.fixture
def cheapest(market):
    """The cheapest rival of the part that the dealer has overpriced."""
    ads = offer(market, 1010, 1150, 1200, number=DEAR)
    offer(market, 2010, 2100, 2200, number=CHEAP)
    offer(market, 3010, 3150, 3200, number=OTHER)
    return ads[0]


@pytest.fixture
def stock(market, cheapest):
    return measure(market, *ROWS, into="Stock").part_list


def tab(part_list, rest=""):
    return f"/lists/{part_list.pk}/prices/{rest}"


def approved(part_list):
    return dict(valid_approvals(part_list).values_list("part__number", "price"))


def shown(client, part_list):
    return {each.row.number: each for each in client.get(tab(part_list)).context["proposals"]}


def decide(client, part_list, seen, action="approve", **others):
    form = {"own_price": seen.own_price_seen, "suggestion": seen.suggestion_seen, "price": seen.suggestion_seen}
    return client.post(tab(part_list, f"decide/{seen.row.part_id}/"), form | {"action": action} | others, follow=True)


def approve_all(client, part_list, query="", seen=None):
    seen = seen or client.get(tab(part_list, query)).context["totals"].fingerprint
    return client.post(tab(part_list, f"decide/{query}"), {"action": "approve", "seen": seen}, follow=True)


def write(client, part_list, data, route="write/", name="prices.csv"):
    return client.post(tab(part_list, route), {"file": SimpleUploadedFile(name, data)}, follow=True)


def downloaded(client, page):
    return client.get(f"{page.request['PATH_INFO']}?download=1").getvalue()


def test_raises_and_cuts_are_shown_and_approved_by_group(admin_client, stock):
    rows = shown(admin_client, stock)
    dear = rows[DEAR]
    assert dear.price == 999
    assert (dear.margin_before, dear.margin_after, dear.rank_after) == (400, dear.price - 700, 1)
    totals = admin_client.get(tab(stock)).context["totals"]
    assert (totals.cuts.money, totals.raises.money) == (1100 - dear.price, rows[CHEAP].price - 1900)

    for query in ("?show=nonsense", "?sort=nonsense"):
        approve_all(admin_client, stock, query)
    assert approved(stock) == {}
    approve_all(admin_client, stock, "?show=raises")
    assert approved(stock) == {CHEAP: rows[CHEAP].price}
    approve_all(admin_client, stock)
    admin_client.post(tab(stock, f"decide/?q={CHEAP}"), {"action": "withdraw"})
    assert approved(stock) == {DEAR: dear.price}


def test_what_has_moved_since_the_page_was_drawn_is_not_approved(admin_client, market, stock, cheapest):
    rows = shown(admin_client, stock)
    seen = admin_client.get(tab(stock)).context["totals"].fingerprint
    cheapest.price = 980
    measure(market, *ROWS[:2], f"{CHEAP};VAG;1200;1950", into="Stock")
    pages = [decide(admin_client, stock, each) for each in rows.values()]
    pages.append(approve_all(admin_client, stock, seen=seen))
    assert all("Nothing was approved" in page.text for page in pages)
    assert not Approval.objects.exists()


def test_a_typed_price_is_checked_and_outlives_approving_all(admin_client, stock):
    rows = shown(admin_client, stock)
    for nonsense in ("", "0", "-5", "1e3", "999,5", "²", "9" * 10):
        assert "whole number" in decide(admin_client, stock, rows[DEAR], price=nonsense).text
    for price, warning in (("650", "below your cost"), ("701", "below the floor"), ("10 000", "far from your price")):
        assert warning in decide(admin_client, stock, rows[DEAR], price=price).text
    assert approved(stock) == {}

    decide(admin_client, stock, rows[DEAR], price="650", is_warned="1")
    decide(admin_client, stock, rows[CHEAP], "pin")
    approve_all(admin_client, stock)
    assert "is pinned" in decide(admin_client, stock, rows[CHEAP]).text
    assert approved(stock) == {DEAR: 650}


@pytest.mark.parametrize("cost", ["950", ""])
def test_a_typed_price_has_the_floor_that_holds_a_suggestion(admin_client, market, cheapest, cost):
    part_list = measure(market, HEADER, f"{DEAR};VAG;{cost};1201").part_list
    seen = shown(admin_client, part_list)[DEAR]
    assert seen.row.held_by == ("margin" if cost else "baseline")
    warning = decide(admin_client, part_list, seen, price=seen.price - 1).context["warning"]
    assert f"{whole(seen.price)} ₽" in warning


def test_an_approval_lapses_with_time_or_with_the_own_price(admin_client, market, stock):
    approve_all(admin_client, stock)
    measure(market, *ROWS[:2], f"{CHEAP};VAG;1200;1950", into="Stock")
    assert list(approved(stock)) == [DEAR]
    Approval.objects.update(created_at=Now() - timedelta(days=7, minutes=1))
    assert approved(stock) == {}
    approve_all(admin_client, stock)
    assert set(approved(stock)) == {DEAR, CHEAP}


def test_a_reader_only_looks(client, django_user_model, stock):
    reader = django_user_model.objects.create_user("reader", is_staff=True)
    reader.groups.add(Group.objects.get(name=READ_ONLY))
    client.force_login(reader)
    page = client.get(tab(stock))
    assert DEAR in page.text and "prices/write/" not in page.text and 'value="approve"' not in page.text
    for route in ("decide/", f"decide/{stock.rows.first().part_id}/", "write/", "1/put-back/"):
        assert client.post(tab(stock, route), {"action": "pin"}).status_code == 403


def test_a_file_is_written_once_and_its_old_prices_come_back(admin_client, stock):
    approve_all(admin_client, stock)
    price = approved(stock)[DEAR]
    assert "never overwritten" in write(admin_client, stock, f"Артикул;Закупка\n{DEAR};700".encode()).text
    newer = "\n".join(ROWS).replace("1900", "1800").encode()
    write(admin_client, stock, newer)
    page = write(admin_client, stock, newer)
    repriced = downloaded(admin_client, page)
    assert repriced == newer.replace(b"1100", b"%d" % price)
    assert "Rows left alone" in page.text and CHEAP in page.text

    repricing = Repricing.objects.get()
    part_page = admin_client.get(f"/parts/{DEAR}/VAG/")
    assert [point["written"] for point in part_page.context["history"]] == [None, price]
    assert tab(stock, f"{repricing.pk}/") in part_page.text
    assert downloaded(admin_client, write(admin_client, stock, repriced, f"{repricing.pk}/put-back/")) == newer
    assert "is gone" in admin_client.get(tab(stock, f"written/{'0' * 32}/"), follow=True).text


@pytest.mark.parametrize("delete", [delete_list, lambda _list: clear_data(batches=True, proxies=False)])
def test_the_record_goes_with_its_list(admin_client, stock, delete, transactional_db):
    approve_all(admin_client, stock)
    write(admin_client, stock, "\n".join(ROWS).encode())
    pin(stock, stock.rows.first().part_id)
    models = (Approval, Pin, Repricing, WrittenPrice)
    assert all(model.objects.exists() for model in models)
    delete(stock)
    assert not any(model.objects.exists() for model in models)


def test_merged_parts_keep_one_pin_and_one_approval(db):
    upload(f"{HEADER}\n{DEAR};Alfaparts;700;1100\n{DEAR};Betaparts;700;1100")
    part_list = PartList.objects.get()
    for part in Part.objects.all():
        pin(part_list, part.pk)
        Approval.objects.create(part_list=part_list, part=part, price=1000, own_price=1100, most_cost=1000)
    Brand.objects.create(names="Alfaparts/Betaparts")
    assert rekey_parts() == 1
    assert Pin.objects.get().part == Approval.objects.get().part == Part.objects.get()


def test_from_a_feed_to_a_repriced_feed_and_a_second_round(live_server, admin_client, market, cheapest):
    first = feed(1100, 1900, 3100)
    part_list = upload(first, into="Feed")[0].part_list
    finish(market)

    def walk(page):
        page.goto(f"/lists/{part_list.pk}/")
        page.get_by_role("link", name="Prices", exact=True).click()
        page.get_by_role("row", name=re.compile(OTHER)).get_by_role("button", name="Pin").click()
        page.get_by_role("row", name=re.compile(DEAR)).get_by_role("button", name="Approve").click()
        page.get_by_role("button", name="Approve all: 1").click()
        expect(page.get_by_text("Approved in the whole list: 2.")).to_be_visible()
        page.get_by_label("Your current file").set_input_files({"name": "feed.xml", "mimeType": "", "buffer": first})
        page.get_by_role("button", name="Write the prices").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the file").click()
        assert download.value.suggested_filename == "feed.xml"
        page.get_by_role("link", name="See what was written").click()
        page.get_by_role("link", name=DEAR).click()
        expect(page.get_by_text("Prices written to your files")).to_be_visible()
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(tab(part_list))
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        return Path(download.value.path()).read_bytes()

    second = browse(live_server.url, admin_client, walk, width=1280)
    assert second == feed(999, 1989, 3100)

    cheapest.price = 990
    upload(second, into="Feed")
    finish(market)
    approve_all(admin_client, part_list)
    third = downloaded(admin_client, write(admin_client, part_list, second, name="feed.xml"))
    assert third == feed(980, 1989, 3100)
