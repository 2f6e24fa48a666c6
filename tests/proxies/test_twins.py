"""Importing a proxy again with another password."""

import pytest
from django.utils import timezone

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.proxies.importing import import_proxies
from avito_parser.proxies.models import Proxy

pytestmark = pytest.mark.django_db
NOW = timezone.now()
REFUSED = {"password_refused_at": NOW}


def pool():
    return list(Proxy.objects.order_by("id").values_list("port", "password"))


@pytest.mark.parametrize(
    ("old", "history", "stays"),
    [
        ("127.0.0.1:9:bob:wrong", REFUSED, False),
        ("127.0.0.1:9:bob:wrong", {"check_result": Problem(Code.CHECK_PASSWORD_REFUSED, 407)}, False),
        ("127.0.0.1:9", REFUSED, False),
        ("127.0.0.1:9:bob:other-session", {}, True),
        ("127.0.0.1:9:bob:unpaid", {**REFUSED, "last_good_at": NOW}, True),
        ("127.0.0.1:9:bob:wrong", {**REFUSED, "blocked_at": NOW}, True),
        ("127.0.0.1:9:alice:wrong", REFUSED, True),
        ("127.0.0.1:10:bob:wrong", REFUSED, True),
    ],
)
def test_only_a_twin_that_never_worked_and_was_refused_goes(old, history, stays):
    import_proxies(old.encode())
    Proxy.objects.update(**history)
    twin = Proxy.objects.get()
    report = import_proxies(b"127.0.0.1:9:bob:right")
    assert Proxy.objects.filter(pk=twin.pk).exists() == stays
    assert (f"it replaces {twin}" in " ".join(map(str, report.notes))) != stays
    assert report.added == 1


def test_untried_twins_go_with_the_password_that_others_were_refused():
    import_proxies(b"127.0.0.1:9:bob:wrong\n127.0.0.1:10:bob:wrong")
    Proxy.objects.filter(port=9).update(**REFUSED)
    import_proxies(b"127.0.0.1:9:bob:right\n127.0.0.1:10:bob:right")
    assert pool() == [(9, "right"), (10, "right")]


def test_twins_that_one_file_lists_all_stay():
    both = b"127.0.0.1:9:bob:one\n127.0.0.1:9:bob:two"
    import_proxies(both)
    Proxy.objects.update(**REFUSED)
    import_proxies(both)
    assert pool() == [(9, "one"), (9, "two")]


@pytest.mark.parametrize("was_imported_before", [False, True])
def test_the_correction_keeps_the_twins_link(was_imported_before):
    link = "http://127.0.0.1:9/change?key=k"
    import_proxies(f"127.0.0.1:9:bob:wrong[{link}]".encode())
    if was_imported_before:
        assert "stays" in str(import_proxies(b"127.0.0.1:9:bob:right").notes[0])
    Proxy.objects.filter(password="wrong").update(**REFUSED)
    import_proxies(b"127.0.0.1:9:bob:right")
    assert Proxy.objects.values_list("password", "change_link").get() == ("right", link)
